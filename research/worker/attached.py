"""A job's attachments as documents for the engine, read as an import of notes reads them."""

import threading
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import filetype
from django.utils.translation import gettext as _

from filetext.pages import Page, Unreadable
from filetext.pool import CLOSED
from language.translation import grouped
from research.engine.documents import Document
from research.engine.steps import Journal, Result, Step, StepKind
from research.models import Attachment, Job
from vault import readers
from vault.readers import pdf

MAX_DOCUMENTS, MAX_CHARACTERS = 50, 400_000  # in one attachment, and in one document


@dataclass(frozen=True)
class Opened(Result):
    pages: tuple[Page, ...] = ()
    problems: tuple[str, ...] = ()


def read(job: Job, journal: Journal) -> tuple[tuple[Document, ...], tuple[str, ...]]:
    """The documents, and a sentence on whatever could not be read."""
    documents: list[Document] = []
    problems: list[str] = []
    for id in job.order.attachment_ids:
        file = Attachment.objects.filter(owner=job.owner_id, pk=id).first()
        if file:
            journal.say(_("Reading an attachment"), file.name)
        [opened] = journal.run([Step(StepKind.ATTACHMENT, str(id), Opened, _work(file))])
        documents += [
            Document(p, job.created_at, is_own=True, is_attached=True) for p in opened.pages
        ]
        problems += filter(None, [opened.failure, *opened.problems])
    return tuple(documents), tuple(problems)


def _work(file: Attachment | None) -> partial[Opened]:
    """It is unsealed here, since a step's thread has no database."""
    return partial(_open, *((file.name, file.data, bool(file.mime)) if file else ("", b"", False)))


def _open(name: str, data: bytes, is_sniffed: bool, stop: threading.Event) -> Opened:
    if not data:
        return Opened(_("An attachment has been removed since, so it was not read."))
    path = f"attachment.{filetype.guess_extension(data)}" if is_sniffed else name.lstrip(".")

    def go_on() -> None:
        if stop.is_set():
            raise Unreadable(CLOSED)

    try:
        batch = readers.open_uploads([(path, data)])
        batch.on_scan = go_on
        found = list(islice(chain.from_iterable(batch), MAX_DOCUMENTS + 1))
    except readers.ImportRefused as refusal:
        return Opened(
            _("The attachment %(name)s was not read. %(refusal)s")
            % {"name": name, "refusal": refusal}
        )
    notes = [each for each in found[:MAX_DOCUMENTS] if isinstance(each, readers.Note)]
    causes = [each.cause for each in found if isinstance(each, readers.Skipped)]
    pages = []
    for note in notes:
        if note.never_share:
            causes.append(
                _("“%(title)s” is marked never-share, so it was left out.") % {"title": note.title}
            )
            continue
        text, starts = pdf.without_page_marks(note.body)
        title = name if len(notes) == 1 else f"{name}: {note.title}"
        is_cut = len(text) > MAX_CHARACTERS
        text = text[:MAX_CHARACTERS]
        pages.append(Page("", title, text, page_starts=starts, is_cut=is_cut, scans=note.scans))
    if found[MAX_DOCUMENTS:] or any(each.is_cut for each in pages):
        cut = _(
            "Only its start was read. The limits are %(documents)s documents in a file, "
            "and %(characters)s characters of each."
        )
        causes.insert(0, cut % {"documents": MAX_DOCUMENTS, "characters": grouped(MAX_CHARACTERS)})
    problems = (
        _("The attachment %(name)s: %(cause)s") % {"name": name, "cause": cause}
        for cause in list(dict.fromkeys(causes))[:3]
    )
    return Opened(pages=tuple(pages), problems=tuple(problems))
