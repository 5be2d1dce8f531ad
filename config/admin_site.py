from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import path
from django.utils.translation import gettext_lazy


class AdminSite(admin.AdminSite):
    site_header = site_title = gettext_lazy("Nightbrief operations")
    index_title = gettext_lazy("Overview")
    index_template = "admin/overview.html"

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Also for the admins of other packages, such as the one for groups."""
        from plumbing.admin_pages import EditingAdmin

        bases = (admin_class, EditingAdmin) if admin_class else (EditingAdmin,)
        super().register(model_or_iterable, type(bases[0].__name__, bases, {}), **options)

    def get_urls(self) -> list[Any]:
        from operations import admin_views  # the site is made before the models are loaded

        return [
            path("money/", self.admin_view(admin_views.money), name="money"),
            path("money/ledger.csv", self.admin_view(admin_views.ledger), name="ledger_csv"),
            path("attention/", self.admin_view(admin_views.needs_attention), name="attention"),
            *super().get_urls(),
        ]

    def get_log_entries(self, request: HttpRequest) -> Any:
        """A recent action links to its row, and a remedy can touch one that staff may not open."""
        from django.contrib.contenttypes.models import ContentType

        from plumbing.admin_pages import may_open

        closed = [model for model in self._registry if not may_open(request, model)]
        kinds = ContentType.objects.get_for_models(*closed).values()
        return super().get_log_entries(request).exclude(content_type__in=kinds)

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        from operations import admin_views

        return super().index(request, admin_views.overview())
