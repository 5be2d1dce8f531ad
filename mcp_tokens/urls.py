from django.urls import path

from mcp_tokens import views

urlpatterns = [
    path("", views.mission_tokens, name="mission_tokens"),
    path("<uuid:token_id>/revoke/", views.revoke, name="revoke_mission_token"),
]
