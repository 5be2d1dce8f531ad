from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts import tokens
from accounts.forms import StaffSignInForm
from accounts.models import ApiToken, CommandEntry, Site
from plumbing.admin_pages import FixedRowsAdmin, MetadataAdmin, audit

admin.site.login_form = StaffSignInForm


@admin.register(Site)
class SiteAdmin(FixedRowsAdmin[Site]):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:accounts_site_change", Site.get().pk)


@admin.register(ApiToken)
class ApiTokenAdmin(MetadataAdmin[ApiToken]):
    list_display = ["id", "owner", "reads_private", "created_at", "last_used_at", "revoked_at"]
    list_select_related = ["owner"]
    search_fields = ["=owner__username"]
    ordering = ["-created_at"]
    actions = ["revoke"]

    @admin.action(description=_("Revoke the selected tokens"), permissions=["operate"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[ApiToken]) -> None:
        audit(request, chosen, "Revoked.")
        count = tokens.revoke_api_tokens(chosen)
        self.message_user(request, _("Revoked: %(count)s.") % {"count": count})


@admin.register(LogEntry)
class LogEntryAdmin(MetadataAdmin[LogEntry]):
    list_display = ["action_time", "user", "content_type", "object_repr", "what"]
    list_select_related = ["user", "content_type"]

    @admin.display(description=_("what"))
    def what(self, entry: LogEntry) -> str:
        return entry.get_change_message() or entry.get_action_flag_display()


@admin.register(CommandEntry)
class CommandEntryAdmin(MetadataAdmin[CommandEntry]):
    list_display = ["at", "login", "command", "person", "what"]
    list_select_related = ["person"]
