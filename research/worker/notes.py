"""The engine's way into a person's notes: under a grant, and with a receipt for what it uses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext as _

from filetext.pages import Page
from mcp_tokens import tokens
from research.engine.assignment import GaveUp
from research.engine.documents import Document, Remark
from research.engine.passages import Passage
from research.jobs import catalogue, prompts, provenance
from research.models import Job, Kind
from research.tracking.every_record import MAX_RECORDS
from research.worker.journal import Interrupted
from vault import audit, consents, disclosure, grants, places
from vault.disclosure import Found
from vault.models import Consent, Grant, Import, Pictures, Receipt, Record
from vault.readers import pdf


class SharedNotes:
    """Notes are never journalled. A job that resumes reads them as they are by then."""

    def __init__(self, job: Job, grant: Grant | None = None) -> None:
        """With a `grant` it serves a vendor's job, whose request is accounted for elsewhere."""
        self.job, self.grant, self.opened_at = job, grant, timezone.now()
        self.results: dict[str, dict[str, Any]] = {}
        self.searches: dict[str, tuple[str, str, int]] = {}  # the tool, the query and its matches
        self.has_sent_repeats = self.has_quoted_repeats = grant is not None
        self.titles: list[str] = []  # of those that were read in turn
        self.last_rows: list[UUID] = []
        self.last_repeats: UUID | None = None  # their receipt

    @cached_property
    def reader(self) -> disclosure.Reader:
        expiry = timezone.now() + timedelta(seconds=tokens.MIN_TTL)
        grant = self.grant or grants.make_grant(
            self._consent(), job_id=self.job.pk, tools=grants.TOOLS, expires_at=expiry
        )
        return disclosure.Reader(grant)

    def find(self, words: str) -> list[Document]:
        documents = []
        for wanted in disclosure.searches_for(words):
            found = self.reader.find(wanted)
            for result in found.results:
                self.results[result["id"]] = result
                self.searches[result["id"]] = wanted.tool, str(wanted), found.matching
                day = date.fromisoformat(result["date"])
                text, starts = pdf.without_page_marks(result["passage"].replace(places.GAP, "\n\n"))
                title = result["title"] or _("Untitled")
                page = Page(result["link"], title, text, day, page_starts=starts)
                documents.append(_document(page, result["id"]))
        return documents

    def everything(self) -> Iterator[Document]:
        if len(self.reader.keys.records) > MAX_RECORDS:
            raise GaveUp("too_many_notes")
        for record, text in self.reader.everything():
            link, day = disclosure.link_to(record), disclosure.day_of(record)
            page = Page(link, text.title[:300] or _("Untitled"), text.body, day)
            self.titles.append(page.title)
            yield _document(page, str(record.pk))

    def unreadable(self) -> list[tuple[str, str]]:
        """Not for a vendor. A file that has been imported since has a row of its own."""
        imports = Import.objects.filter(collection__in=self.reader.collections, undone_at=None)
        recent = [] if self.grant else imports.defer("sealed_data").order_by("created_at")
        skipped = dict(pair for each in recent for pair in each.skipped)
        titles = set(self.titles)
        return [pair for pair in skipped.items() if PurePath(pair[0]).stem not in titles][
            :MAX_RECORDS
        ]

    def count_kept_back(self) -> int:
        records = Record.objects.filter(collection__in=self.reader.collections)
        return max(records.exclude(kind=Record.Kind.PROFILE).count() - len(self.titles), 0)

    def record(self, passages: Sequence[Passage], *, sent: bool) -> None:
        self.last_rows, self.last_repeats = [], None
        private = [each for each in passages if each.document.record_id]
        # A prompt may hold what the model has written from any that a search has found.
        ids = {*self.results, *(each.document.record_id for each in private)}
        self._consent()
        self._record_repeats(sent=sent)
        shared = self.reader.still_shared(map(UUID, ids)).values() if ids else []
        if sum(record.updated_at <= self.opened_at for record in shared) < len(ids):
            raise Interrupted  # one was withdrawn or edited meanwhile, so the job starts over
        by_search: dict[tuple[str, str, int], list[dict[str, Any]]] = {}
        for passage in private:
            id, title = passage.document.record_id, passage.document.page.title
            result = self.results.get(id, {"id": id, "title": title})
            text = "\n".join(filter(None, [passage.section, passage.text]))
            search = self.searches.get(id, (audit.EVERY, "", 0))
            by_search.setdefault(search, []).append(result | {"passage": text})
        outcome = audit.Outcome.SENT if sent else audit.Outcome.QUOTED
        for (tool, query, matching), results in by_search.items():
            record_ids = tuple(dict.fromkeys(UUID(each["id"]) for each in results))
            found = replace(Found.of(results, record_ids), matching=matching)
            self.last_rows.append(self.reader.record(tool, outcome, query, found))

    def mark_undelivered(self) -> None:
        audit.mark_rows_undelivered(self.last_rows)
        if self.last_repeats:
            audit.mark_undelivered(Receipt.objects.filter(pk=self.last_repeats))
            self.has_sent_repeats = False

    def _consent(self) -> Consent:
        recipient = catalogue.recipient(self.job.provider)
        return consents.require(self.job.consent, recipient=recipient.id)

    def _record_repeats(self, *, sent: bool) -> None:
        """Any prompt may carry the brief and the earlier turns, so one entry stands for all."""
        if self.has_sent_repeats or (self.has_quoted_repeats and not sent):
            provenance.require_may_send(self.job)
            return
        earlier = "" if self.job.kind == Kind.REVIEW else prompts.earlier_turns(self.job)
        parts = [self.job.order.brief, *prompts.from_the_library(self.job.order), earlier]
        self.last_repeats = provenance.record_repeats(self.job, "\n\n".join(parts), sent=sent)
        self.has_sent_repeats = sent
        self.has_quoted_repeats |= not sent


def _document(page: Page, record_id: str) -> Document:
    remarks = (Remark.RECOGNISED,) if Pictures.objects.filter(pk=record_id).exists() else ()
    return Document(page, timezone.now(), remarks, record_id=record_id)
