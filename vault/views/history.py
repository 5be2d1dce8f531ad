"""The pages for earlier versions, removed notes and undoing an import."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from language.translation import grouped
from plumbing.errors import Refusal
from vault import removals, showing, undoing, versions
from vault.models import Import, Record, RemovedNote, Version
from vault.views.decorators import changes_notes

_STALE = gettext_noop("This form is incomplete. Reload its page, and try again.")


def listed(request: SignedIn, among: QuerySet[Version], body: str) -> dict[str, Any]:
    """For `_versions.html`: a page of versions, each with the lines that `body` lacks."""
    page = Paginator(among, 10).get_page(request.GET.get("page"))
    lines, rows = set(body.splitlines()) if page else set(), []
    for version in page:
        content = versions.read(version)
        lost = " ".join(line for line in content.body.splitlines() if line not in lines)
        rows.append((version, content.title, lost.strip()[:300]))
    return {"page": page, "versions": rows}


def version(request: SignedIn, version_id: UUID) -> HttpResponse:
    version = Version.access(request.user, version_id)
    content = versions.read(version)
    context = {"version": version, "content": content, "body": showing.as_html(content.body)}
    return render(request, "vault/version.html", context)


@require_POST
@changes_notes
def restore(request: SignedIn, version_id: UUID) -> HttpResponse:
    if versions.restore(request.user, version_id):
        messages.success(
            request, _("Restored. The text that it replaced is now an earlier version.")
        )
    else:
        messages.info(request, _("The note already holds this version. Nothing was changed."))
    return redirect("record", Version.access(request.user, version_id).record_id)


@require_POST
def delete_versions(request: SignedIn, record_id: UUID) -> HttpResponse:
    record = Record.access(request.user, record_id)
    try:
        shown = int(request.POST.get("shown", ""))
    except ValueError:
        raise Refusal(_(_STALE)) from None
    versions.delete_all(record, shown=shown)
    messages.success(request, _("The earlier versions are deleted."))
    return redirect(record)


def removed(request: SignedIn) -> HttpResponse:
    mine = RemovedNote.objects.filter(owner=request.user)
    newest = mine.select_related("collection").order_by("-created_at", "pk")
    page = Paginator(newest, 30).get_page(request.GET.get("page"))
    together = mine.filter(created_at__in={each.created_at for each in page})
    sizes = dict(together.values_list("created_at").annotate(Count("pk")))
    rows = [
        {
            "note": each,
            "title": each.content.title,
            "group": (each.created_at, sizes[each.created_at]),
        }
        for each in page
        if each.created_at in sizes
    ]
    return render(request, "vault/removed.html", {"page": page, "rows": rows})


def removed_note(request: SignedIn, record_id: UUID) -> HttpResponse:
    if record := Record.objects.filter(owner=request.user, pk=record_id).first():
        return redirect(record)
    note = RemovedNote.access(request.user, record_id)
    content, earlier = note.content, note.versions.order_by("-created_at", "pk")
    context = {"note": note, "content": content, "body": showing.as_html(content.body)}
    context |= listed(request, earlier, content.body)
    return render(request, "vault/removed_note.html", context)


@require_POST
@changes_notes
def restore_removed(request: SignedIn) -> HttpResponse:
    if count := removals.restore(request.user.pk, _chosen(request)):
        done = ngettext("%(count)s note is restored.", "%(count)s notes are restored.", count)
        messages.success(request, done % {"count": grouped(count)})
    else:
        messages.info(request, _("That was already restored or deleted. Nothing was changed."))
    return redirect("removed")


@require_POST
def delete_removed(request: SignedIn) -> HttpResponse:
    if count := removals.delete(request.user.pk, _chosen(request)):
        done = ngettext("%(count)s note is deleted.", "%(count)s notes are deleted.", count)
        messages.success(request, done % {"count": grouped(count)})
    else:
        messages.info(request, _("That was already restored or deleted. Nothing was changed."))
    return redirect("removed")


@require_POST
@changes_notes
def undo_import(request: SignedIn, import_id: UUID) -> HttpResponse:
    job = Import.access(request.user, import_id, defer=["sealed_data"])
    if not undoing.undo(job):
        messages.info(request, _("Nothing of this import is left to undo. Nothing was changed."))
    return redirect(job)


def _chosen(request: SignedIn) -> QuerySet[RemovedNote]:
    """The notes that were removed at one time, or one of them."""
    try:
        at = datetime.fromisoformat(request.POST.get("at", ""))
        one = {"pk": UUID(request.POST["note"])} if "note" in request.POST else {}
    except ValueError:
        raise Refusal(_(_STALE)) from None
    return RemovedNote.objects.filter(created_at=at, **one)
