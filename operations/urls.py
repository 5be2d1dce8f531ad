from django.urls import path

from operations import first_run, views

urlpatterns = [
    path("setup/<slug:secret>/", views.join, name="setup"),
    path("invite/<slug:secret>/", views.join, name="invite"),
    path("accounts/data/", views.download_data, name="download_data"),
    path("accounts/delete/", views.delete_account, name="delete_account"),
    path("first-run/", first_run.page, name="first_run"),
    path("privacy/", views.privacy, name="privacy"),
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.metrics, name="metrics"),
]
