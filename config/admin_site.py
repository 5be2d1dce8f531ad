from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import path


class AdminSite(admin.AdminSite):
    site_header = site_title = "Nightbrief operations"
    index_title = "Overview"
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

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        from operations import admin_views

        return super().index(request, admin_views.overview())
