"""Opening pages, and keeping those that pass the filters."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from filetext.pages import Page, Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop, ngettext
from openweb.pacing import Crowded
from research.engine.assignment import Assignment, PageReader
from research.engine.documents import Document, Remark, remarks_on
from research.engine.gathering.trail import Trail
from research.engine.sources.contract import Hit, Library, Paper, Source
from research.engine.steps import Journal, Read, Step, StepKind
from research.providers.filters import NO_FILTERS, Filters
from research.reports.links import host_of, page_of

PATIENCE_SECONDS = 240  # ten of arXiv's papers take 150, at the pace that its robots.txt asks for
ASK_AGAIN_SECONDS = 5
UNDATED = gettext_noop(
    "It gives no date, and undated pages were not allowed beside the start date."
)


def identity(url: str) -> str:
    """The same for two spellings of one address."""
    return page_of(url) or url


def read(
    reader: PageReader,
    url: str,
    stop: threading.Event,
    filters: Filters = NO_FILTERS,
    *,
    whole: bool = False,
) -> Read:
    """The work of a step that opens a page."""

    def patiently() -> Page:
        latest = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return reader.read(url, allowed=filters.allows_site, whole=whole)
            except Crowded:
                if time.monotonic() > latest or stop.wait(ASK_AGAIN_SECONDS):
                    raise

    return _attempt(patiently)


def _attempt(opening: Callable[[], Page]) -> Read:
    try:
        return Read(page=opening(), at=datetime.now(UTC))
    except Unreadable as cause:
        return Read(str(cause), at=datetime.now(UTC))


def _work_ids(hit: Hit) -> list[str]:
    """With each DOI as a page states it."""
    return [each.removeprefix("doi:") for each in hit.paper.all_ids] if hit.paper else []


class OpenedPages:
    """The pages that a job has opened. The same page or paper is kept once."""

    def __init__(
        self,
        assignment: Assignment,
        reader: PageReader,
        journal: Journal,
        trail: Trail,
        sources: Sequence[Source] = (),
        *,
        whole: bool = False,
    ) -> None:
        """A scholarly library among the `sources` also opens the papers that others found."""
        self._whole = whole  # all that a visitor sees, and not only the main text
        self._archives = [each for each in sources if each.is_scholarly]
        self.filters, self.own = assignment.filters, assignment.urls
        self.reader, self.journal, self.trail = reader, journal, trail
        self.opened: set[str] = set()
        self.documents: dict[str, Document] = {}  # by the address that was opened
        self._kept: set[object] = set()

    def is_new(self, hit: Hit) -> bool:
        return identity(hit.url) not in self.opened and self._kept.isdisjoint(_work_ids(hit))

    def open(self, hits: Sequence[tuple[Hit, Source | None]]) -> list[Document]:
        if not hits:
            return []
        self.opened.update(identity(hit.url) for hit, __ in hits)
        hosts = ", ".join(list(dict.fromkeys(host_of(hit.url) for hit, __ in hits))[:8])
        said = ngettext("%(count)s page on %(hosts)s", "%(count)s pages on %(hosts)s", len(hits))
        said %= {"count": len(hits), "hosts": hosts}
        if read := len(self.trail.read):  # the journal says nothing twice
            said = _("%(pages)s. Read before: %(count)s.") % {"pages": said, "count": read}
        self.journal.say(_("Reading"), said)
        for source in dict.fromkeys(source for __, source in hits):
            if isinstance(source, Library) and source.slowness:
                self.journal.say(_("Why this can take some minutes"), _(source.slowness))
        how = "whole " if self._whole else ""
        steps = [Step(StepKind.READ, how + h.url, Read, partial(self._read, h, s)) for h, s in hits]
        results = self.journal.run(steps)
        kept = (self._keep(hit, result) for (hit, __), result in zip(hits, results, strict=True))
        return list(filter(None, kept))

    def _read(self, hit: Hit, source: Source | None, stop: threading.Event) -> Read:
        address = self._address(hit)
        for library in (source, *self._archives):
            if isinstance(library, Library) and library.serves(address):
                result = _attempt(partial(library.open, hit, stop))
                if not result.page or self.filters.allows_site(result.page.url):
                    return result
        return read(self.reader, address, stop, self.filters, whole=self._whole)

    def _address(self, hit: Hit) -> str:
        copy = hit.paper.full_text_url if hit.paper else ""
        return copy if copy and self.filters.allows_site(copy) else hit.url

    def _keep(self, hit: Hit, result: Read) -> Document | None:
        page = result.page
        remarks: list[Remark] = []
        if hit.paper:
            page, remarks = self._as_paper(hit, hit.paper, page)
        if page is None or result.at is None:
            self.trail.page_missed(hit.url, result.failure, is_relied_on=hit.url in self.own)
            return None
        title = " ".join((page.title or hit.title or host_of(page.url)).split())[:300]
        page = replace(page, title=title, published=page.published or hit.published)
        marks = {identity(page.url), page.text, page.doi, *_work_ids(hit)} - {""}
        if cause := self._fault(page, hit, marks):
            self.trail.skipped[hit.url] = cause
            return None
        self._kept |= marks
        is_own = hit.url in self.own
        document = Document(page, result.at, tuple(remarks), is_own=is_own, paper=hit.paper)
        self.trail.read.append(document)
        self.documents[hit.url] = document
        return document

    def _as_paper(
        self, hit: Hit, paper: Paper, page: Page | None
    ) -> tuple[Page | None, list[Remark]]:
        """The index knows a paper's details better than its PDF, and has its abstract."""
        remarks = remarks_on(paper)
        if paper.abstract and (page is None or len(page.text) < len(paper.abstract)):
            url = hit.url if self.filters.allows_site(hit.url) else self._address(hit)
            page = Page(url, hit.title, paper.abstract)
            remarks.append(Remark.ABSTRACT_ONLY)
        if page is None:
            return None, []
        return replace(
            page,
            title=hit.title,
            published=hit.published or page.published,
            authors=paper.authors or page.authors,
            doi=paper.doi or page.doi,
        ), remarks

    def _fault(self, page: Page, hit: Hit, marks: set[str]) -> str:
        if not self.filters.allows_date(page.published):
            return _("It was published on %(published)s, before the start date.") % {
                "published": page.published
            }
        if not (page.published or self.filters.allows_undated):
            return _(UNDATED)
        if self.filters.scholarly and not (hit.paper or page.doi):
            return _("It is in no scholarly index, and gives no DOI.")
        return _("It is a copy of a page that was read.") if self._kept & marks else ""
