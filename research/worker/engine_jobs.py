"""Carrying out one leased engine job, from wherever it had got to."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.translation import gettext as _

from plumbing.outages import DATABASE_DOWN
from research import engine_settings
from research.checks import pasted
from research.checks.claims import Claim
from research.engine import check_jobs, loop
from research.engine.assignment import Assignment, GaveUp, Kit, PageReader, Web
from research.engine.sources.feeds import Feeds
from research.engine.writing.composing import Finished
from research.jobs import annotations, daily_limits, lifecycle, provenance, storage
from research.models import RESEARCH_KINDS, Job, Kind, State
from research.providers.contract import Outcome, Status
from research.tracking import in_drafts, papers, things
from research.tracking.filling import Filler
from research.tracking.tables import RowsFrom
from research.tracking.watched import Watched, key_of
from research.tracking.watching import Round
from research.worker import assignments, attached, copies, everything
from research.worker.journal import Interrupted, Journal, holding
from research.worker.notes import SharedNotes
from vault import consents
from vault.models import Grant

if TYPE_CHECKING:
    from openweb.reader import Reader

logger = logging.getLogger(__name__)

# A job that has been taken up this often without finishing a step is what kills its worker.
MAX_FRUITLESS_TRIES = 12


def carry_out(job: Job, reader: "Reader", stop: threading.Event) -> None:
    """Ends the job, unless it is interrupted or the database is down. Then it is taken up again."""
    try:
        try:
            if job.tries > MAX_FRUITLESS_TRIES:
                raise GaveUp("engine_broke")
            if not job.steps.exists():  # a limit may have been reached while it waited
                daily_limits.require_room(job)
            if job.kind == Kind.WATCH:
                _watch(job, reader, Journal(job, stop))
            else:
                _deliver(job, *_run(job, reader, Journal(job, stop)))
        except GaveUp as reason:
            _fail(job, reason.code, reason.detail)
        except daily_limits.LimitReached as refusal:
            _fail(job, refusal.code, str(refusal))
        except provenance.Withdrawn as refusal:
            _fail(job, refusal.code)
        except consents.NoConsent:
            _fail(job, "consent_ended")
        except Grant.DoesNotExist:
            raise Interrupted from None  # it has ended, and the next try asks for another
        except (Interrupted, *DATABASE_DOWN):
            raise
        except Exception:
            logger.exception("job %s broke", job.pk)
            _fail(job, "engine_broke")
    except (Interrupted, *DATABASE_DOWN):
        logger.info("job %s was interrupted", job.pk)


def _run(job: Job, reader: PageReader, journal: Journal) -> check_jobs.Checked:
    assignment, model = assignments.assignment_of(job), engine_settings.model(job.model)
    notes = SharedNotes(job) if job.is_private else None
    drives = engine_settings.model_drives()
    kit = Kit(journal, model, notes=notes, model_drives=drives, quote_for=in_drafts.quote_for)
    if job.kind not in RESEARCH_KINDS or not job.order.attachment_ids:
        return _work(job, assignment, kit, reader)
    documents, problems = attached.read(job, journal)
    try:
        finished, claims = _work(job, replace(assignment, attachments=documents), kit, reader)
    except GaveUp as reason:
        raise GaveUp(reason.code, " ".join([*problems, reason.detail]).strip()) from None
    content = replace(finished.content, notices=(*problems, *finished.content.notices))
    return replace(finished, content=content), claims


def _work(job: Job, assignment: Assignment, kit: Kit, reader: PageReader) -> check_jobs.Checked:
    order = job.order
    match job.kind:
        case Kind.PLAN:
            return loop.plan(assignment, kit, assignments.plan_before(job), order.brief), ()
        case Kind.REVIEW:
            return loop.review(assignment, kit), ()
        case Kind.TEXT | Kind.CHECK:
            return _check(job, assignment, replace(kit, web=Web((), reader)))
        case Kind.SOURCE:
            return check_jobs.find_a_source(assignment, _with_web(job, assignment, kit, reader))
        case Kind.QUESTION if order.library:
            finished = loop.answer_from_library(assignment, kit, with_notes=bool(job.reads_notes))
            claims = check_jobs.as_written(finished, assignment.brief)
            return replace(finished, documents={}), claims
        case Kind.QUESTION:
            finished = loop.answer(assignment, kit)
            return finished, check_jobs.as_written(finished, assignment.brief)
    if order.read_everything:
        kit.journal.say(
            _("Reading every document"), _("Nothing is searched or fetched from here on.")
        )
        everything.wait_for_imports(job)
        return everything.with_title(everything.read(job, assignment, kit), assignment), ()
    if job.is_private and not order.table.finds_rows:
        return _with_table(job, assignment, kit, partial(loop.read_notes, assignment, kit))
    kit = _with_web(job, assignment, kit, reader)
    if order.table.finds_rows:
        find = papers.find if order.table.rows_from == RowsFrom.PAPERS else things.find
        finished = find(order.table, order.earlier_rows, order.known, assignment, kit)
        return everything.with_title(finished, assignment), ()
    if order.section is not None:
        asked, old, number = assignments.to_revise(job, assignment)
        finished = loop.revise(asked, kit, old, number, order.brief)
        return finished, check_jobs.as_written(finished, asked.brief)
    research = partial(loop.research, assignment, kit, assignments.plan_before(job))
    return _with_table(job, assignment, kit, research)


def _with_table(
    job: Job, assignment: Assignment, kit: Kit, research: Callable[[], Finished]
) -> check_jobs.Checked:
    """Only the report is checked, since the table's values stand in their quotes."""
    claims: list[Claim] = []

    def checked() -> Finished:
        claims.extend(check_jobs.as_written(finished := research(), assignment.brief))
        return finished

    if not (order := job.order).table:
        return checked(), tuple(claims)
    filler = Filler(order.table, order.known, assignment, kit)
    own = [*assignment.urls, *(Watched.of(each).url for each in order.pages)]
    finished = filler.after(
        checked, filler.read_notes if kit.notes else partial(filler.search, own)
    )
    return finished, tuple(claims)


def _watch(job: Job, reader: "Reader", journal: Journal) -> None:
    order, stored = job.order, copies.StoredCopies(job)
    products = {row.page for row in order.table.rows if row.page}
    looking = Round(reader, copies.feed_as_page, stored, journal, order.parts, products)
    looking.look_at(copies.entries(order.pages, order.feeds))
    if order.table:
        kit = Kit(journal, engine_settings.model(job.model))
        filler = Filler(order.table, order.known, assignments.assignment_of(job), kit)
        for entry in looking.good:
            copy = filter(None, [stored.last(entry)])
            filler.read(copy, key_of(entry), entry in looking.upgraded)
        new = dict(looking.titles)  # the model is asked about a page only once
        filler.choose_prices([each for each in filler.pages if each.key in new])
        for page in filler.pages:
            looking.note_stock(page.key, page.shop, order.known)
            url = page.document.page.url
            looking.note_source(
                page.key, (each for each in filler.finds if each.passage.document.page.url == url)
            )
        looking.note_values(order.known, filler.finds)
        finished = filler.added_to(looking.report())
    else:
        finished = looking.report()
    _deliver(job, finished, (), stored.save)


def _with_web(job: Job, assignment: Assignment, kit: Kit, reader: PageReader) -> Kit:
    sources = [engine_settings.source(each) for each in engine_settings.listings()]
    if feeds := job.order.feeds:
        sources.append(
            Feeds(feeds, allow_private=settings.ALLOW_PRIVATE_URLS, proxy=settings.PROVIDER_PROXY)
        )
    has_pages = assignment.urls or assignment.attachments or assignment.documents
    if not (sources or has_pages or (job.order.table and job.order.pages)):
        raise GaveUp("nowhere_to_look")
    return replace(kit, web=Web(sources, reader))


def _check(job: Job, assignment: Assignment, kit: Kit) -> check_jobs.Checked:
    if job.parent is None:
        text = pasted.as_content(job.order.text)
        finished, claims = check_jobs.check(text, assignment, kit)
        return replace(finished, content=replace(finished.content, text=text.text)), claims
    if (report := storage.report_of(job.parent)) is None:
        raise GaveUp("report_gone")
    written = check_jobs.Written(
        job.parent.order.brief, {c.text for c in report.claims if not c.is_checked}
    )
    return check_jobs.check(
        report.content, assignment, kit, annotations.marks_of(job.parent), written
    )


def _deliver(
    leased: Job,
    finished: Finished,
    claims: tuple[Claim, ...],
    also: Callable[[], None] = lambda: None,
) -> None:
    outcome = Outcome(Status.FINISHED, content=finished.content, charts=finished.charts)
    with holding(leased) as job:
        storage.store(job, outcome)
        storage.store_evidence(job, finished.documents, claims)
        also()
        lifecycle.end(job, State.COMPLETED)
        job.save()


def _fail(leased: Job, code: str, detail: str = "") -> None:
    with holding(leased) as job:
        lifecycle.end(job, State.FAILED, code, detail)
        job.save()
