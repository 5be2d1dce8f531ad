from django.contrib import admin
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from plumbing.admin_pages import MetadataAdmin
from vault.models import AuditRow, Consent


@admin.register(Consent)
class ConsentAdmin(MetadataAdmin[Consent]):
    list_display = [
        "id",
        "owner",
        "mission_id",
        "recipient",
        "mode",
        "wording_version",
        "created_at",
        "expires_at",
        "revoked_at",
    ]
    list_select_related = ["owner"]
    list_filter = ["mode"]
    ordering = ["-created_at"]


@admin.register(AuditRow)
class AuditRowAdmin(MetadataAdmin[AuditRow]):
    list_display = ["at", "person", "job", "tool", "outcome", "records"]
    list_select_related = ["receipt__owner"]
    list_filter = ["outcome"]
    ordering = ["-at"]

    @admin.display(description=gettext_lazy("Person"))
    def person(self, row: AuditRow) -> str:
        return str(row.receipt.owner)

    @admin.display(description=gettext_lazy("Job"))
    def job(self, row: AuditRow) -> str:
        return str(row.receipt.job_id or _("none"))

    @admin.display(description=gettext_lazy("Records"))
    def records(self, row: AuditRow) -> int:
        return len(row.record_ids)
