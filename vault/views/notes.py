"""The vault's pages: records, collections, the profile and imports."""

from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.middleware import SignedIn
from filetext.scans import to_show
from language import excerpts, models
from plumbing import disk, once
from plumbing.downloads import zip_download
from plumbing.errors import NotFound, Refusal
from plumbing.forms import bound
from vault import (
    browsing,
    importing,
    pictures,
    places,
    profile,
    records,
    showing,
    undoing,
    versions,
    withholding,
)
from vault.forms import CollectionForm, ImportForm, ProfileForm, RecordForm
from vault.models import Collection, Import, Record, RemovedNote
from vault.views import history
from vault.views.decorators import changes_notes


def notes(request: SignedIn) -> HttpResponse:
    query, kind = request.GET.get("q", "").strip()[:500], request.GET.get("kind")
    among = Record.objects.filter(owner=request.user)
    collection = None
    if collection_id := request.GET.get("collection"):
        collection = Collection.access(request.user, collection_id)
        among = among.filter(collection=collection)
    if kind in Record.Kind.values:
        among = among.filter(kind=kind)
    newest = among.order_by("-date" if kind == Record.Kind.JOURNAL else "-updated_at", "pk")
    ids: Any = (
        browsing.search(request.user, query, among)
        if query
        else newest.values_list("pk", flat=True)
    )
    page = Paginator(ids, 30).get_page(request.GET.get("page"))
    found = Record.objects.select_related("collection").in_bulk(list(page))
    texts = [(found[pk], records.read(found[pk])) for pk in page if pk in found]
    screen = withholding.Screen.of(request.user.pk)
    context = {
        "page": page,
        "kept_back": [each for each in found.values() if screen.originals(each)],
        "rows": [(r, text.title, excerpts.snippet(text.body, query)) for r, text in texts],
        "collections": records.collections_of(request.user),
        "collection": collection,
        "renaming": collection and CollectionForm(initial={"name": collection.name}),
        "kinds": Record.Kind.choices,
        "by_meaning": models.ready(),
        "is_behind": query and among.filter(is_embedded=False).exists(),
    }
    return render(request, "vault/notes.html", context)


def record(request: SignedIn, record_id: UUID) -> HttpResponse:
    try:
        record = Record.access(request.user, record_id)
    except NotFound:  # reports and receipts link here long after a deletion
        if RemovedNote.objects.filter(owner=request.user, pk=record_id).exists():
            return redirect("removed_note", record_id)
        return render(request, "vault/no_record.html", status=NotFound.status)
    text, at = records.read(record), request.GET.get("at", "")
    spans = places.spans_in(text.body, at)
    context = {"record": record, "text": text, "body": showing.as_html(text.body, spans)}
    scans, quotes = pictures.of(record), [text.body[start:end] for start, end in spans]
    context |= {"scans": scans, "shown": to_show(scans, quotes, request.GET.get("scan", ""))}
    context["originals"] = withholding.originals_of(record)
    context |= history.listed(request, versions.earlier(record), text.body)
    return render(request, "vault/record.html", context | {"has_moved": at and not spans})


@changes_notes
def edit(request: SignedIn, record_id: UUID | None = None) -> HttpResponse:
    record = Record.access(request.user, record_id) if record_id else Record(owner=request.user)
    if record.kind == Record.Kind.PROFILE:
        return redirect("profile")
    initial: dict[str, Any] = {
        name: getattr(record, name) for name in ("kind", "date", "never_share")
    }
    if record_id:
        initial |= vars(records.read(record)) | {"collection": record.collection.name}
    form = RecordForm(*bound(request), initial=initial)
    if form.is_valid():

        def save(id: UUID) -> Record:
            record.pk, was_marked = id, record.never_share
            records.save(record, **form.cleaned_data)
            if was_marked and not record.never_share:
                withholding.set_mark(record, never_share=False)
            return record

        with form.attempt():
            return redirect(save(record_id) if record_id else once.make(request, Record, save))
    context = {
        "form": form,
        "is_new": not record_id,
        "collections": records.collections_of(request.user),
    }
    return render(request, "vault/edit.html", context)


@require_POST
def mark(request: SignedIn, record_id: UUID) -> HttpResponse:
    record = Record.access(request.user, record_id)
    withholding.set_mark(record, never_share=request.POST.get("never_share") != "no")
    return redirect(record)


@require_POST
def allow_copy(request: SignedIn, record_id: UUID) -> HttpResponse:
    record = Record.access(request.user, record_id)
    withholding.allow_copy(record)
    return redirect(record)


@require_POST
@changes_notes
def delete(request: SignedIn, record_id: UUID) -> HttpResponse:
    records.delete(Record.access(request.user, record_id))
    messages.success(request, _("The record is deleted."))
    return redirect("notes")


@require_POST
def rename_collection(request: SignedIn, collection_id: UUID) -> HttpResponse:
    collection = Collection.access(request.user, collection_id)
    form = CollectionForm(request.POST, initial={"name": collection.name})
    if form.is_valid():
        with form.attempt():
            records.rename(collection, form.cleaned_data["name"])
            return redirect("notes")
    return render(request, "vault/rename.html", {"form": form}, status=Refusal.status)


@require_POST
@changes_notes
def delete_collection(request: SignedIn, collection_id: UUID) -> HttpResponse:
    records.delete(Collection.access(request.user, collection_id))
    messages.success(request, _("The collection and its records are deleted."))
    return redirect("notes")


@changes_notes
def edit_profile(request: SignedIn) -> HttpResponse:
    form = ProfileForm(*bound(request), initial=profile.answers(request.user))
    if form.is_valid():
        profile.save_answers(request.user, form.cleaned_data)
        messages.success(request, _("Your profile is saved."))
        return redirect("profile")
    home = profile.collection_of(request.user)
    context = {"form": form, "collection_name": home.name if home else profile.COLLECTION}
    return render(request, "vault/profile.html", context)


def new_import(request: SignedIn) -> HttpResponse:
    form = ImportForm(*bound(request))
    if form.is_valid():
        data = form.cleaned_data
        with form.attempt():
            job = importing.queue_import(
                request.user,
                data["collection"],
                data["uploads"],
                once.id_for(request),
                replace=data["replace"],
            )
            return redirect("import", job.pk)
    recent = Import.objects.filter(owner=request.user).exclude(created=0, updated=0)
    recent = recent.select_related("collection").defer("sealed_data", "replaced", "added_beside")
    context = {
        "form": form,
        "collections": records.collections_of(request.user),
        "page": Paginator(recent.order_by("-created_at"), 10).get_page(request.GET.get("page")),
        "undo_days": undoing.DAYS,
    }
    return render(request, "vault/new_import.html", context)


def import_progress(request: SignedIn, import_id: UUID) -> HttpResponse:
    job = Import.access(request.user, import_id, defer=["sealed_data"])
    if request.htmx and not job.is_live:
        return HttpResponseClientRefresh()
    context: dict[str, Any] = {
        "import": job,
        "full_disk": job.is_live and disk.is_full() and _(disk.FULL),
    }
    context["can_undo"] = not job.is_live and undoing.pending(job).exists()
    if job.undone_at:
        staying = job.changes.filter(stays=True, removed=None).values_list("record", flat=True)
        context["staying"] = importing.titled(job, [str(id) for id in staying])
    elif not job.is_live:
        context["replaced"] = importing.titled(job, job.replaced)
        context["added_beside"] = importing.titled(job, job.added_beside)
    return render(request, "vault/import.html", context)


def export(request: SignedIn) -> HttpResponseBase:
    return zip_download("notes.zip", partial(browsing.export, request.user))
