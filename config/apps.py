from django.contrib import admin
from django.contrib.admin import apps
from django.utils.translation import gettext_lazy

from config import admin_names

# django-q2's pages let an operator name any callable, and allauth's link any sign-in to any person.
UNSAFE_APPS = {"django_q", "account", "socialaccount"}
UNUSED_MODELS = {"axes.AccessLog", "axes.AccessFailureLog"}


class AdminConfig(apps.AdminConfig):
    default_site = "config.admin_site.AdminSite"

    def ready(self) -> None:
        super().ready()
        self.apps.get_app_config("axes").verbose_name = gettext_lazy("Failed sign-ins")  # type: ignore[union-attr]
        for model in list(admin.site._registry):
            if model._meta.app_label in UNSAFE_APPS or model._meta.label in UNUSED_MODELS:
                admin.site.unregister(model)
            else:
                admin_names.translate(model)
