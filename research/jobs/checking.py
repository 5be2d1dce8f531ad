"""Starting a check of a report or of any text, and finding what the last one found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import PurePath

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Site, User
from filetext import converters, decoding
from filetext.pages import Unreadable
from language.translation import grouped
from plumbing.errors import Conflict, Forbidden, Refusal
from research.checks import limits, pasted
from research.checks.claims import Claim, Verdict
from research.jobs import catalogue, intake, storage
from research.jobs.intake import Draft, Intent
from research.models import LIVE, Job, Kind, Order, Report, State
from research.providers import own
from research.providers.contract import Task
from research.reports import statements
from research.reports.content import Content, Source
from research.reports.links import is_note_url
from research.reports.overlay import claims_for
from research.reports.plain import plain_text
from research.reports.statements import Statement

MAX_TEXT = 200_000
MAX_FILE_BYTES = 10 * 2**20
MAX_SENTENCE = 1000  # of one that a source is looked for
MARKDOWN = (".md", ".markdown", ".txt", "")
CONVERTED = (".html", ".htm", ".xhtml", ".docx")
PRIVATE = gettext_noop(
    "This report drew on private notes, so its links and sentences never go to the web."
)
NO_CITATIONS = gettext_noop(
    "No sentence of this text cites a web page, so there is nothing to check it against. "
    "Cite with a link, such as [49 EUR](https://example.org/prices), or with a footnote "
    "that has an address."
)


@dataclass(frozen=True)
class Checked:
    """The verdicts on a report. `report` has their snapshots: a check's own, or else that one."""

    report: Report
    content: Content
    claims: tuple[Claim, ...]
    earlier: tuple[Report, ...] = ()  # those of the checks before it, oldest first

    @property
    def reports(self) -> tuple[Report, ...]:
        return (*self.earlier, self.report)

    @cached_property
    def known(self) -> tuple[Claim, ...]:
        """With what differed before it was corrected, since a correction can be taken back."""
        older = {(c.text, c.sources): c for report in self.earlier for c in report.claims}
        for claim in self.claims:
            older.pop((claim.text, claim.sources), None)
        return (*self.claims, *(c for c in older.values() if c.verdict == Verdict.DIFFERS))


@dataclass(frozen=True)
class Move:
    """A sentence that the last check judged otherwise than the one before."""

    number: int
    before: Claim
    now: Claim


def price() -> int:
    return catalogue.price(own.QUICK, Task.ANSWER)


def text_of_file(name: str, data: bytes) -> str:
    """As Markdown."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in (*MARKDOWN, *CONVERTED):
        raise Refusal(
            _("%(name)s cannot be checked. Save it as Markdown, HTML or Word (.docx).")
            % {"name": name}
        )
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(
            _("%(name)s is larger than %(most)s MB. Check it in parts.")
            % {"name": name, "most": MAX_FILE_BYTES // 2**20}
        )
    try:
        if suffix in MARKDOWN:
            return decoding.decode(data)[0]
        return converters.convert(suffix, data).markdown
    except Unreadable as cause:
        raise Refusal(
            _("%(name)s cannot be read. %(cause)s") % {"name": name, "cause": cause}
        ) from None


def of_text(text: str) -> Draft:
    """It parses the text, so call it outside any transaction."""
    text = intake.storable(text)
    if text.startswith("<") and text.endswith(">") and "</" in text and len(text) <= MAX_FILE_BYTES:
        text = text_of_file("The text.html", text.encode())
    if not text:
        raise Refusal(_("The text is empty. Paste one, or choose a file."))
    if len(text) > MAX_TEXT:
        raise Refusal(
            _("The text has %(count)s characters. Check up to %(most)s at a time.")
            % {"count": grouped(len(text)), "most": grouped(MAX_TEXT)}
        )
    content = pasted.as_content(text)
    if len(content.sources) > limits.MAX_PAGES:
        count = len(content.sources)
        raise Refusal(
            _("The text cites %(count)s pages. Check up to %(most)s at a time.")
            % {"count": grouped(count), "most": limits.MAX_PAGES}
        )
    linked = {source.number for source in content.sources if source.url}
    if not any(each.text and linked & {*each.sources} for each in statements.of_content(content)):
        raise Refusal(_(NO_CITATIONS))
    title = intake.title_from(plain_text(content.text[:2000])) or _("A checked text")
    brief = _("Check this text against its sources: %(title)s") % {"title": title}
    order = Order(brief, topic=title, text=text)
    return Draft(own.QUICK, order, Kind.TEXT, title=title)


def why_not(job: Job, content: Content) -> str:
    """Why no check can be made of this report. Empty if one can."""
    if job.is_private:
        return _(PRIVATE)
    if job.is_simulated:
        return _("This report is simulated, so its sources are made up.")
    if job.order.library:
        return _("This answer cites your own library. Check the reports that it rests on.")
    if not job.traits.is_shareable or job.provider.scans_feeds:
        return _("Only a written report can be checked.")
    return "" if content.sources else _("This report cites no sources to check it against.")


def can_open_any(content: Content) -> bool:
    return not all(map(limits.why_not_opened, content.sources))


def of_report(job: Job) -> Draft:
    content = _report_of(job).content
    if cause := why_not(job, content):
        raise (Forbidden if job.is_private else Conflict)(cause)
    order = Order("Check this report against its sources.")
    return Draft(
        own.QUICK, order, Kind.CHECK, str(Kind.CHECK.label), parent=job, mission_id=job.mission_id
    )


def for_a_source(job: Job, sentence: str) -> Draft:
    _report_of(job)
    if job.is_private:
        raise Forbidden(_(PRIVATE))
    sentence = " ".join(intake.storable(sentence).split())
    if not 0 < len(sentence) <= MAX_SENTENCE:
        raise Refusal(
            _("Choose one sentence, of up to %(most)s characters.")
            % {"most": grouped(MAX_SENTENCE)}
        )
    order = Order(sentence, filters=job.order.filters, avoid=job.order.avoid)
    return Draft(own.QUICK, order, Kind.SOURCE, parent=job, mission_id=job.mission_id)


@transaction.atomic
def start(
    owner: User, draft: Draft, intent: Intent = intake.ANY_NEW_JOB, *, at_most: int | None = None
) -> Job:
    """A report is checked once at a time, however many tabs ask for it."""
    Site.lock()
    if draft.parent and not Report.objects.filter(job=draft.parent).exists():
        raise Conflict(_("That report has been deleted."))
    same = Job.objects.filter(parent=draft.parent, kind=Kind.CHECK, state__in=LIVE)
    under_way = same.first() if draft.kind == Kind.CHECK else None
    return (
        intent.job(owner)
        or under_way
        or intake.accept(owner, replace(draft, at_most=at_most), intent)
    )


def last_try(job: Job) -> Job | None:
    return job.children.filter(kind=Kind.CHECK, erased_at=None).order_by("created_at").last()


def latest(
    job: Job, report: Report, content: Content, as_of: datetime | None = None
) -> Checked | None:
    """That of the last check, or else what was found as the report was written."""
    checks = Report.objects.filter(
        job__parent=job, job__kind=Kind.CHECK, job__state=State.COMPLETED
    )
    later = checks.filter(created_at__gt=report.created_at).order_by("created_at")
    later = later.filter(created_at__lte=as_of) if as_of else later
    reports = [*([report] if report.sealed_claims else []), *later]
    if not reports:
        return None
    *earlier, last = reports
    return Checked(last, content if last is report else last.content, last.claims, tuple(earlier))


def with_evidence(
    job: Job, report: Report, as_of: datetime | None = None
) -> tuple[Content, Checked | None]:
    """The report with each source as a check last read it, and the latest verdicts."""
    checked = latest(job, report, content := report.content, as_of)
    found = [*(each.content for each in checked.earlier), checked.content] if checked else []
    # A source that a check could not read keeps the report's own date.
    dates = {(each.number, each.retrieved_at) for each in content.sources}
    read = {
        s.number: s for c in found for s in c.sources if (s.number, s.retrieved_at) not in dates
    }
    sources = (read.get(each.number, each) for each in content.sources)
    return replace(content, sources=tuple(map(_marked_if_a_note, sources))), checked


def _marked_if_a_note(source: Source) -> Source:
    is_note = is_note_url((source.url or "").removeprefix(settings.PUBLIC_URL))
    return replace(source, is_note=True) if is_note else source


def moves(said: Sequence[Statement], before: Sequence[Claim], now: Sequence[Claim]) -> list[Move]:
    """A corrected sentence is compared with what it was."""
    originals = [replace(each, text=each.original or each.text, original="") for each in said]
    found = zip(
        claims_for(said, before), claims_for(originals, before), claims_for(said, now), strict=True
    )
    return [
        Move(number, old, new)
        for number, (same, original, new) in enumerate(found)
        if (old := same or original) and new and _state(old) != _state(new)
    ]


def _state(claim: Claim) -> tuple[Verdict, str]:
    """One that still differs has moved if its page now gives yet another figure."""
    return claim.verdict, claim.conflict if claim.verdict == Verdict.DIFFERS else ""


def _report_of(job: Job) -> Report:
    if job.is_live or (report := storage.report_of(job)) is None:
        raise Conflict(_("That job has no report to check."))
    return report
