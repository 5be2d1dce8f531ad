from django.urls import path

from mcp_tokens import views

urlpatterns = [
    path("<uuid:token_id>/revoke/", views.revoke, name="revoke_mission_token"),
]
