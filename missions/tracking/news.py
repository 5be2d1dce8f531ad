"""What a run's table and watched pages add to its findings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.languages import in_every_language
from language.translation import grouped
from missions.changes.findings import Findings
from missions.changes.messages import began_in_this_language
from missions.changes.reading_ahead import remembered
from missions.models import Run
from missions.tracking import cells, editing, listings
from research.jobs import storage
from research.models import RESEARCH_KINDS, Job, Kind, State
from research.providers.feeds.lists import labels
from research.reports.content import Content, Unread
from research.tracking import in_reports, values
from research.tracking.results import Change, ChangeKind, Tracked
from research.tracking.tables import Column, Table

MOST_SUGGESTED = 10
NOTHING_TO_COMPARE = gettext_noop(
    "A first copy has nothing to compare with, so a change may have been missed."
)


def watch_of(run: Run) -> Content | None:
    """The report of its look at the watched pages."""
    job = next((each for each in run.jobs() if each.kind == Kind.WATCH), None)
    report = storage.report_of(job) if job else None
    return report.content if report else None


def seen_by(run: Run) -> list[Tracked]:
    """The table's values in each of its reports, the web's before those of the notes."""
    table, kinds = run.mission.brief.table, (Kind.WATCH, *RESEARCH_KINDS)
    made = (job for job in run.jobs() if job.kind in kinds and job.state == State.COMPLETED)
    reports = ((job, storage.report_of(job)) for job in made if table and _fills(job, table))
    return [
        report.content.tracked if job.order.table else _read(report.content, table, job.is_private)
        for job, report in reports
        if report
    ]


def add_to(found: Findings | None, run: Run) -> Findings | None:
    """It records the table's values, so call it once, as the run ends."""
    has_watched = any(job.kind == Kind.WATCH for job in run.jobs())
    watch, seen = watch_of(run), seen_by(run)
    if not (watch or seen or (has_watched and found)):
        return found
    if watch:
        editing.take_back_names(run.mission, dict(watch.tracked.wrong_names))
        editing.name_after_pages(run.mission, dict(watch.tracked.names))
    changes = list(watch.tracked.changes) if watch else []
    not_watched = Unread(_("The watched pages"), _("The look at them did not finish."))
    unread = list(watch.unread) if watch else [not_watched] if has_watched else []
    summaries: list[Callable[[], str]] = [partial(_of_pages, watch)] if watch else []
    table = run.mission.brief.table
    has_read_nothing = bool(watch and watch.tracked.has_read_nothing and found is None)
    if seen:
        sightings = [each for tracked in seen for each in tracked.sightings]
        changes += listings.record(run, seen)
        of_cells, missing = cells.record(run, seen)
        changes = [*of_cells, *(each for each in changes if not _is_among(each, of_cells, table))]
        listing = listings.of(seen) if table.finds_rows else None
        is_explained = listing or (watch and watch.unread and len(seen) == 1)
        nothing = Unread(_("The table"), _("The run found no value for it."), lacks_a_value=True)
        unread += missing or ([] if sightings or is_explained else [nothing])
        is_compared = of_cells or not (listing or has_read_nothing)
        summaries.insert(0, lambda: _summary(of_cells) if is_compared else "")
        summaries.insert(
            0, lambda: listing.summary if listing and began_in_this_language(run) else ""
        )
    copies = watch.tracked.first_copies if watch else 0
    has_run = run.mission.runs.exclude(pk=run.pk).exclude(sealed_findings=b"").exists()
    if copies and has_run:
        summaries.append(lambda: _(NOTHING_TO_COMPARE))
    if found is None:
        found = Findings("", (), (), (), is_first=bool(copies) and not has_run, is_of_tracking=True)
    elif seen and not found.by_model:
        found = replace(found, is_of_tracking=True)
        if not (run.report_job and run.report_job.provider.scans_feeds):
            # The table is what is watched, and the wording of a report changes with each run.
            wording = [] if found.is_first else found.changes
            minor = () if table.finds_rows else (*wording, *found.minor)
            found = replace(found, summary="", new=(), changed=(), dropped=(), minor=minor)
    others = dict.fromkeys(name for tracked in seen for name in tracked.other_rows)

    def summed_up() -> str:
        return " ".join(filter(None, (each() for each in summaries)))

    return replace(
        found,
        summary=f"{summed_up()} {found.summary}".strip(),
        summaries=() if found.summary else in_every_language(summed_up),
        tracked=tuple(changes),
        minor=(*(watch.tracked.minor if watch else ()), *found.minor),
        has_read_nothing=has_read_nothing,
        unconfirmed=watch.tracked.unconfirmed if watch else (),
        uncompared=copies if has_run else 0,
        unread=tuple({each.name: each for each in (*unread, *found.unread)}.values()),
        other_rows=tuple(filter(table.is_new_row, others))[:MOST_SUGGESTED],
    )


def with_known_gaps(found: Findings, run: Run) -> Findings:
    """Names feeds by their titles, and notes whether the last run had told of each gap."""
    brief = run.mission.brief
    names = labels(brief.feeds)
    titles = {names[feed]: title for feed, title in brief.feed_titles if feed in names}
    unread = tuple(
        replace(each, name=f"{titles[each.name]} · {each.name}") if each.name in titles else each
        for each in found.unread
    )
    earlier = run.mission.runs.filter(created_at__lt=run.created_at, status=Run.Status.COMPLETED)
    last = earlier.order_by("-created_at").first()
    before = last.findings if last else None
    told = {e.name for e in before.unread if e.is_relied_on} if before else ()
    is_new = found.uncompared or any(e.is_relied_on and e.name not in told for e in unread)
    # The first run asks on its page. Whoever has not answered by the second is told, once.
    is_unanswered = found.unconfirmed and before and before.is_first and before.unconfirmed
    found = _without_restless_alerts(found, before) if before else found
    # So is whoever was spared a page's changes, once it has come to rest.
    resting = {e.page for e in found.unconfirmed} - {each.page for each in found.tracked}
    has_settled = before and any(each.page in resting for each in before.held)
    is_known = not (is_new or is_unanswered or has_settled)
    return replace(found, unread=unread, gaps_are_known=is_known)


def _without_restless_alerts(found: Findings, before: Findings) -> Findings:
    """On an unconfirmed page, figures that move in a second run in a row may be a queue's."""

    def wording(text: str) -> str:
        return "".join(filter(str.isalpha, text))

    pages = {e.page for e in found.unconfirmed} & {e.page for e in before.unconfirmed}
    moved = {(each.page, each.text, wording(each.new)) for each in before.tracked}

    def is_restless(change: Change) -> bool:
        is_of_figures = change.old and change.new and wording(change.old) == wording(change.new)
        has_moved = (change.page, change.text, wording(change.new)) in moved
        return bool(is_of_figures) and has_moved and change.page in pages

    tracked = (replace(e, alerts=False) if is_restless(e) else e for e in found.tracked)
    return replace(found, tracked=tuple(tracked))


def _is_among(of_a_page: Change, of_cells: list[Change], table: Table) -> bool:
    """Whether it is only a tracked value as its page writes it, which the table tells already."""
    return any(
        each.kind == ChangeKind.VALUE
        and each.url == of_a_page.url
        and each.old
        and _read_as(of_a_page, c) == (each.old, each.new)
        for each in of_cells
        for c in table.columns
    )


def _read_as(change: Change, column: Column) -> tuple[str, ...]:
    read = (values.read(text, column) for text in (change.old, change.new))
    return tuple(values.shown(value, column) for value in read if value)


def _fills(job: Job, table: Table) -> bool:
    if job.provider.runs_here or table.finds_rows:
        return bool(job.order.table)
    return not job.provider.scans_feeds


@remembered
def _read(content: Content, table: Table, is_private: bool) -> Tracked:
    return in_reports.read(content, table, is_private=is_private)


def _of_pages(watch: Content) -> str:
    """A report of 0.2.0 counts them only in its first line."""
    return tally.sentence if (tally := watch.tracked.tally) else watch.text.partition("\n")[0]


def _summary(changes: list[Change]) -> str:
    of_values = [each for each in changes if each.kind == ChangeKind.VALUE]
    first = sum(not each.old for each in of_values)
    counts = {
        _("%(count)s changed"): len(of_values) - first,
        _("%(count)s found for the first time"): first,
        _("%(count)s disputed"): len(changes) - len(of_values),
    }
    listed = ", ".join(what % {"count": grouped(count)} for what, count in counts.items() if count)
    if not listed:
        return _("No tracked value has changed.")
    return _("Tracked values: %(counts)s.") % {"counts": listed}
