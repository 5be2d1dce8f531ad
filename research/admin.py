from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from plumbing.admin_pages import FixedRowsAdmin, MetadataAdmin, audit
from plumbing.errors import Refusal
from research.jobs import catalogue, lifecycle, recovery
from research.models import LIVE, FileStore, Job, ProviderSettings
from research.providers.registry import PROVIDERS


class ProviderFilter(admin.SimpleListFilter):
    """The default filter would read every job to find the choices."""

    title, parameter_name = gettext_lazy("provider"), "provider"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(id, id) for id in PROVIDERS]

    def queryset(self, request: HttpRequest, jobs: QuerySet[Job]) -> QuerySet[Job]:
        return jobs.filter(provider_id=self.value()) if self.value() in PROVIDERS else jobs


@admin.register(Job)
class JobAdmin(MetadataAdmin[Job]):
    list_display = [
        "id",
        "owner",
        "provider_id",
        "kind",
        "state",
        "price",
        "created_at",
        "error_code",
    ]
    fields = [
        *("id", "owner", "provider_id", "kind", "state", "price", "created_at", "error_code"),
        *(
            "explanation",
            "model",
            "mission_id",
            "is_private",
            "is_charged",
            "pending_call",
            "due_at",
        ),
        *("submitted_at", "polled_at", "finished_at", "erased_at", "usage"),
    ]
    list_select_related = ["owner"]
    list_filter = ["state", ProviderFilter, "kind", "created_at"]
    search_fields = ["=owner__username", "=id"]
    ordering = ["-created_at", "-id"]
    actions = ["cancel", "parse_again"]

    @admin.display(description=gettext_lazy("explanation"))
    def explanation(self, job: Job) -> str:
        return job.explanation

    @admin.display(description=gettext_lazy("is private"))
    def is_private(self, job: Job) -> bool:
        return job.is_private

    @admin.display(description=gettext_lazy("is charged"))
    def is_charged(self, job: Job) -> bool:
        return job.is_charged

    @admin.action(
        description=gettext_lazy("Cancel and refund the selected jobs"), permissions=["operate"]
    )
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        live = list(jobs.filter(state__in=LIVE))
        for job in live:
            with transaction.atomic():
                lifecycle.cancel_job(job, by=Job.Canceller.OPERATOR)
                audit(request, [job], "Cancelled.")
        self.message_user(request, _("Cancelled: %(count)s.") % {"count": len(live)})

    @admin.action(
        description=gettext_lazy("Parse the stored replies again"), permissions=["operate"]
    )
    def parse_again(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            try:
                recovery.parse_again(job)
                audit(request, [job], "Parsed the reply again.")
                self.message_user(request, _("%(job)s: the report is stored.") % {"job": job})
            except Refusal as refusal:
                self.message_user(request, f"{job}: {refusal}", messages.WARNING)


@admin.register(ProviderSettings)
class ProviderSettingsAdmin(FixedRowsAdmin[ProviderSettings]):
    list_display = [
        "id",
        "configured",
        "health",
        "price",
        "model",
        "failures_in_a_row",
        "last_success_at",
        "last_failure_at",
    ]
    readonly_fields = ["id", "configured", "health"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ProviderSettings]:
        return super().get_queryset(request).filter(pk__in=ProviderSettings.of_all()).order_by("pk")

    @admin.display(boolean=True, description=gettext_lazy("configured"))
    def configured(self, row: ProviderSettings) -> bool:
        return catalogue.is_configured(PROVIDERS[row.pk])

    @admin.display(description=gettext_lazy("health"))
    def health(self, row: ProviderSettings) -> str:
        return row.shown_health


admin.site.register(FileStore, list_display=["label", "name"])
