from django.urls import path

from assistants import views

urlpatterns = [path("accounts/connect/", views.connect, name="connect")]
