from django.urls import path

from notices import views

urlpatterns = [
    path("", views.notifications, name="notifications"),
    path("<uuid:channel_id>/", views.edit, name="edit_channel"),
    path("<uuid:channel_id>/test/", views.test, name="test_channel"),
    path("<uuid:channel_id>/switch-on/", views.switch_on, name="switch_on_channel"),
    path("<uuid:channel_id>/remove/", views.remove, name="remove_channel"),
]
