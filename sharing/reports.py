"""The visitor's page of a report. Nothing is on it that is not put there by name."""

from dataclasses import replace
from datetime import datetime
from urllib.parse import unquote_plus
from uuid import UUID
from xml.etree.ElementTree import Element, fromstring, tostring

from django.conf import settings
from django.utils.translation import gettext, gettext_noop

from research.checks.claims import Claim
from research.jobs import annotations, checking, exports, storage
from research.models import Job, Report
from research.reports import links, marks, statements
from research.reports.content import Content, Source, cited_numbers
from research.reports.marks import Mark, MarkKind
from research.reports.overlay import claims_for
from research.reports.tree import parse
from sharing import briefs
from sharing.page import Choices, Offer, Page, Preview, Reason, digest
from sharing.repeats import Repeats
from sharing.text import Text

# A page stores these in English, and each visitor gets them in their language.
UNTITLED = gettext_noop("A shared report")
NOT_SHOWN = gettext_noop("A source that this link does not show")
FIXED_NOTICES = (exports.SIMULATED, exports.CUT_SHORT, exports.NO_SOURCES)


def preview(job: Job, choices: Choices, as_of: datetime) -> Preview:
    return _Assembly(job, choices, as_of).preview()


def without_deleted_checks(job: Job, page: Page, as_of: datetime) -> Page:
    """With the verdicts and quotes of the checks that remain. The rest stays as it was approved."""
    checks = list(map(UUID, page.checks))
    if not checks or Report.objects.filter(job__in=checks).count() == len(checks):
        return page
    now = _Assembly(job, Choices(), as_of)
    left = {source.number: source for source in now.content.sources}
    sources = tuple(
        s if s.title == NOT_SHOWN else replace(left[s.number], url=s.url, title=s.title)
        for s in page.sources
    )
    made = tuple(mark for mark in annotations.marks_of(job) if digest_of(mark) in page.allowed)
    return now.with_verdicts(replace(page, sources=sources), fromstring(page.body), made)


def digest_of(mark: Mark) -> str:
    return digest(f"{mark.id} {mark.text}")


class _Assembly:
    def __init__(self, job: Job, choices: Choices, as_of: datetime) -> None:
        self.job, self.choices, self.as_of = job, choices, as_of
        self.report = storage.require_report(job)
        self.content, self.checked = checking.with_evidence(job, self.report, as_of)
        self.offer = Offer(choices)
        self.brief = briefs.to_show(job) if choices.with_brief else ""
        self.behind, self.given = briefs.behind(job), briefs.addresses(job)
        self.cited = set(cited_numbers(self.content.text))
        self.public = [
            s for s in self.content.sources if s.number in self.cited and self._is_public(s)
        ]
        self.repeats = Repeats(
            self.behind,
            public=[self.brief, *(w for s in self.public for w in (s.title, *s.quotes))],
            reports=briefs.other_reports(job),
        )

    def preview(self) -> Preview:
        job, tree = self.job, parse(self.content, self.report.charts.count())
        quoted = {source.number for source in self.public if source.quotes}
        text = Text(job, self.content, quoted, self.repeats, self.offer, self._allows_address)
        title = tree.title or job.title
        has_its_title = text.allows_derived(title, Reason.TITLE)
        fixed = {gettext(each): each for each in FIXED_NOTICES}
        notices = tuple(
            fixed.get(each, each)
            for each in exports.notices(job, self.report, self.content)
            if each in fixed or text.allows_derived(each, Reason.NOTICE)
        )
        body = text.allowed(tree.body)
        sources, made = self._sources(body), self._marks(body)
        page = Page(
            title=title if has_its_title else UNTITLED,
            brief=self.brief,
            allowed=tuple(map(digest_of, made)),
            provider=job.provider.label,
            written_at=job.finished_at,
            notices=notices,
            body=tostring(body, encoding="unicode"),
            sources=sources,
        )
        return self.offer.preview(self.with_verdicts(page, body, made), self.behind)

    def with_verdicts(self, page: Page, body: Element, made: tuple[Mark, ...]) -> Page:
        checks = self.checked.reports if self.checked else ()
        return replace(
            page,
            checked_at=checks[-1].created_at if checks else None,
            checks=tuple(str(each.job_id) for each in checks),
            claims=self._claims(body, page.sources, made),
        )

    def _sources(self, body: Element) -> tuple[Source, ...]:
        """A source that only a left-out sentence cites would tell what that sentence is about."""
        still_cited = {n for cite in body.iter("cite") for n in cited_numbers(cite.text or "")}
        allowed = [(source.number, self._source(source)) for source in self.content.sources]
        return tuple(
            source or Source(number, None, NOT_SHOWN)
            for number, source in allowed
            if number in still_cited or (source and number not in self.cited)
        )

    def _source(self, source: Source) -> Source | None:
        if not self._is_public(source):
            words = " ".join([f"{source.title}:", *source.quotes]).removesuffix(":")
            is_shown = self.offer.allows(words, Reason.OWN_SOURCE)
            return replace(source, url=None) if is_shown else None
        is_its_address = self._allows_address(source.url or "")
        if source.number not in self.cited and not self.offer.allows(
            source.title, self.repeats.reason(source.title)
        ):
            return None
        if is_its_address:
            return source
        is_named_by_it = links.host_of(source.url) in source.title.lower()
        return replace(source, url=None, title="" if is_named_by_it else source.title)

    def _is_public(self, source: Source) -> bool:
        """Unlike an attachment, or a report in its owner's library."""
        return not self.job.order.library and _is_on_the_web(source.url)

    def _allows_address(self, url: str) -> bool:
        if not _is_on_the_web(url):
            return False
        bare = url.partition("://")[2].partition("#")[0].rstrip("/")
        given = (links.page_of(each, loosely=True) for each in self.given)
        is_given = links.page_of(url, loosely=True) in given or bare in self.behind
        place, _, query = unquote_plus(url.partition("://")[2]).partition("?")
        repeats = self.repeats.reason(place, only_names=True) or self.repeats.reason(query)
        is_telling = repeats or (is_given and bare not in self.brief)
        return self.offer.allows(url, Reason.ADDRESS if is_telling else None)

    def _claims(
        self, body: Element, sources: tuple[Source, ...], made: tuple[Mark, ...]
    ) -> tuple[Claim, ...]:
        """A verdict's reason and quotes hold its sources' words."""
        # The uncorrected sentences too, since removing a correction takes it off the link.
        said = [s for m in {(), made} for s in statements.in_tree(body, Content("", sources), m)]
        said.sort(key=lambda each: (each.start, each.text))
        found = zip(said, claims_for(said, self.checked.known if self.checked else ()), strict=True)
        shown = dict.fromkeys(
            replace(claim, text=s.text, sources=s.sources or claim.sources)
            for s, claim in found
            if claim
        )
        hidden = {source.number for source in sources if source.title == NOT_SHOWN}
        return tuple(
            claim
            if hidden.isdisjoint(claim.sources)
            else Claim(claim.text, claim.sources, claim.verdict, reason="", basis=claim.basis)
            for claim in shown
        )

    def _marks(self, body: Element) -> tuple[Mark, ...]:
        kinds = {MarkKind.CORRECTION, *([MarkKind.COMMENT] if self.choices.with_comments else [])}
        rows = self.job.annotations.filter(created_at__lte=self.as_of).order_by("created_at")
        letters = marks.letters(body).replace("·", "")  # which joins a row's cells in a sentence
        return tuple(
            mark
            for mark in (row.mark for row in rows)
            if mark
            and mark.kind in kinds
            and self.offer.allows(mark.text, self.repeats.reason(mark.text))
            and marks.squeezed(mark.sentence or mark.words).replace("·", "") in letters
        )


def _is_on_the_web(url: str | None) -> bool:
    return links.is_web_url(url) and not (url or "").startswith(f"{settings.PUBLIC_URL}/")
