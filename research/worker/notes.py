"""The engine's way into a person's notes: under a grant, and with a receipt for what it uses."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.functional import cached_property

from filetext.pages import Page
from mcp_tokens import tokens
from research import engine_settings
from research.engine.documents import Document
from research.engine.passages import Passage
from research.jobs import provenance
from research.models import Job, Kind
from research.worker import prompts
from research.worker.journal import Interrupted
from vault import audit, consents, disclosure, grants
from vault.disclosure import Found, Search
from vault.readers import pdf

TOOL_BY_KIND = {str(kind): tool for tool, kind in grants.KIND_BY_TOOL.items()}


class SharedNotes:
    """Notes are never journalled. A job that resumes reads them as they are by then."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.results: dict[str, dict[str, Any]] = {}
        self.queries: dict[str, str] = {}
        self.has_recorded_repeats = False

    @cached_property
    def reader(self) -> disclosure.Reader:
        consent = consents.require(self.job.consent, recipient=engine_settings.recipient().id)
        expiry = timezone.now() + timedelta(seconds=tokens.MIN_TTL)
        grant = grants.make_grant(
            consent, job_id=self.job.pk, tools=grants.TOOLS, expires_at=expiry
        )
        return disclosure.Reader(grant)

    def find(self, words: str) -> list[Document]:
        found = []
        for tool in grants.TOOLS:
            query = "all" if tool == "search_kontext" else words
            for result in self.reader.find(Search(tool, query, disclosure.MAX_LIMIT)).results:
                self.results[result["id"]], self.queries[result["id"]] = result, query
                day = date.fromisoformat(result["date"])
                text, starts = pdf.without_page_marks(result["passage"])
                title = result["title"] or "Untitled"
                page = Page(result["link"], title, text, day, page_starts=starts)
                found.append(Document(page, timezone.now(), record_id=result["id"]))
        return found

    def record(self, passages: Sequence[Passage], *, sent: bool) -> None:
        private = [each for each in passages if each.document.record_id]
        ids = set(self.results)  # a prompt may hold what the model has written from any of them
        consents.require(self.job.consent, recipient=engine_settings.recipient().id)
        self._record_repeats(sent=sent)
        shared = consents.shareable_records(consents.collection_ids(self.job.consent_id))  # type: ignore[arg-type]
        if shared.filter(pk__in=ids).count() < len(ids):
            raise Interrupted  # one was withdrawn since it was found, so the job starts over
        by_search: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for passage in private:
            id = passage.document.record_id
            search = TOOL_BY_KIND[self.results[id]["kind"]], self.queries[id]
            text = "\n".join(filter(None, [passage.section, passage.text]))
            by_search.setdefault(search, []).append(self.results[id] | {"passage": text})
        outcome = audit.Outcome.SENT if sent else audit.Outcome.QUOTED
        for (tool, query), results in by_search.items():
            record_ids = tuple(dict.fromkeys(UUID(each["id"]) for each in results))
            self.reader.record(tool, outcome, query, Found.of(results, record_ids))

    def _record_repeats(self, *, sent: bool) -> None:
        """Any prompt may carry the brief and the earlier turns, so one entry stands for all."""
        if self.has_recorded_repeats:
            provenance.require_may_send(self.job)
            return
        earlier = "" if self.job.kind == Kind.REVIEW else prompts.earlier_turns(self.job)
        provenance.record_repeats(self.job, f"{self.job.order.brief}\n\n{earlier}", sent=sent)
        self.has_recorded_repeats = True
