from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mcp_tokens import tokens
from mcp_tokens.models import Token
from plumbing.admin_pages import MetadataAdmin, audit


@admin.register(Token)
class TokenAdmin(MetadataAdmin[Token]):
    list_display = [
        "id",
        "owner",
        "mission_id",
        "job_id",
        "allowed_tools",
        "bytes_sent",
        "expires_at",
        "consumed_at",
    ]
    list_select_related = ["owner"]
    search_fields = ["=owner__username"]
    ordering = ["-created_at"]
    actions = ["revoke"]

    @admin.action(description=gettext_lazy("Revoke the selected tokens"), permissions=["operate"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Token]) -> None:
        audit(request, chosen, "Revoked.")
        self.message_user(request, _("Revoked: %(count)s.") % {"count": tokens.consume(chosen)})
