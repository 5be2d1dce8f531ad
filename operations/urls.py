from django.urls import path

from operations import views

urlpatterns = [
    path("setup/<slug:secret>/", views.join, name="setup"),
    path("invite/<slug:secret>/", views.join, name="invite"),
    path("accounts/data/", views.download_data, name="download_data"),
    path("accounts/delete/", views.delete_account, name="delete_account"),
    path("privacy/", views.privacy, name="privacy"),
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.metrics, name="metrics"),
]
