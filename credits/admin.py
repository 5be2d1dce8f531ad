from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from credits.exports import ledger_csv
from credits.models import Account, Entry
from plumbing.admin_pages import MetadataAdmin


@admin.register(Account)
class AccountAdmin(MetadataAdmin[Account]):
    list_display = ["user", "granted", "available", "held", "spent"]
    list_select_related = ["user"]
    search_fields = ["user__username"]
    ordering = ["user__username"]


@admin.register(Entry)
class EntryAdmin(MetadataAdmin[Entry]):
    list_display = ["created_at", "account", "kind", "amount", "job_id", "note", "actor"]
    list_select_related = ["account__user", "actor"]
    list_filter = ["kind", "created_at"]
    search_fields = ["=account__user__username", "=job_id"]
    actions = ["download"]

    @admin.action(description=_("Download as CSV"))
    def download(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse:
        return ledger_csv(entries)
