from django.contrib import admin
from django.contrib.admin import apps

# django-q2's pages let an operator name any callable, and allauth's link any sign-in to any person.
UNSAFE_APPS = {"django_q", "account", "socialaccount"}


class AdminConfig(apps.AdminConfig):
    default_site = "config.admin_site.AdminSite"

    def ready(self) -> None:
        super().ready()
        admin.site.unregister([m for m in admin.site._registry if m._meta.app_label in UNSAFE_APPS])
