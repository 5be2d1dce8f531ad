"""A table of papers: search the scholarly sources, screen each work, and read those kept."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from filetext.pages import Page
from language.translation import gettext as _
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.documents import Document, Remark, remarks_on
from research.engine.gathering.reading import OpenedPages
from research.engine.gathering.trail import Trail
from research.engine.sources.contract import Hit, Paper
from research.engine.sources.papers import merge
from research.engine.writing.composing import Finished
from research.reports.content import Content
from research.tracking import things, values
from research.tracking.proposals import PaperFact
from research.tracking.reading import CellReader, Reading
from research.tracking.reporting import TableReport
from research.tracking.rereading import RowReader
from research.tracking.results import Listed, Listing, RestsOn, Sighting, Standing, Tracked
from research.tracking.tables import MAX_ROWS, Column, Row, Table, folded

FULL_TEXTS = 30  # in one run. The others rest on their abstracts.

Cells = dict[Column, tuple[Reading, str, RestsOn]]


def find(
    table: Table,
    earlier: Sequence[Row],
    known: Sequence[Sighting],
    assignment: Assignment,
    kit: Kit,
) -> Finished:
    """A work that no abstract settles is kept, as a reviewer would keep it for a closer look."""
    assert kit.web
    if not (sources := [each for each in kit.web.sources if each.is_scholarly]):
        raise GaveUp("no_scholarly_source")
    reader = CellReader(assignment, kit, 2 * MAX_ROWS * len(table.columns))
    trail, rows = Trail(), RowReader(reader, known)
    found = things.searched(assignment, kit, sources, reader, trail)
    records = list(
        {(each.source.id, each.hit.url): each.hit for each in found if each.hit.paper}.values()
    )
    works = [hit for hit in merge(records) if folded(hit.title) not in map(folded, table.declined)]
    if not works:
        raise GaveUp("no_sources", trail.why_nothing())

    def read(document: Document, columns: Sequence[Column]) -> Cells:
        rests_on = (
            RestsOn.ABSTRACT if Remark.ABSTRACT_ONLY in document.remarks else RestsOn.FULL_TEXT
        )
        return {
            c: (*each, rests_on)
            for c, each in zip(columns, rows.read(document, columns), strict=True)
        }

    kit.journal.say(_("Screening"), _("Works: %(count)s.") % {"count": len(works)})
    screened = {hit: read(_abstract(hit), table.conditions) for hit in works[:MAX_ROWS]}
    staying = [
        hit
        for hit, cells in screened.items()
        if not _failed(cells) or _row_for(hit, earlier).key in table.accepted
    ]
    pages = OpenedPages(assignment, kit.web.reader, kit.journal, trail, sources)
    pages.open(
        [(hit, None) for hit in staying if hit.paper and hit.paper.full_text_url][:FULL_TEXTS]
    )
    asked = [column for column in table.columns if column.key not in set(PaperFact)]
    for hit in staying:
        cells, document = screened[hit], pages.documents.get(hit.url) or _abstract(hit)
        cells |= read(document, [c for c in asked if c not in cells or not cells[c][0].value])

    report = TableReport(Finished(Content("", trail=trail.as_markdown())), assignment)
    listed = [
        _added(report, table, _row_for(hit, earlier), hit, cells) for hit, cells in screened.items()
    ]
    again = {each.row.key for each in listed}
    listing = Listing((*listed, *(Listed(row) for row in earlier if row.key not in again)))
    kept = [each for each in listed if each.standing == Standing.KEPT]
    counts = {
        "records": len(records),
        "works": len(works),
        "kept": len(kept),
        "excluded": len(listed) - len(kept),
    }
    summary = (
        _(
            "Found: %(records)s records of %(works)s works. Excluded: %(excluded)s. "
            "Kept: %(kept)s. There may be others that these searches did not find."
        )
        % counts
    )
    if left := len(works[MAX_ROWS:]):
        summary += " " + _("Further candidates that were not tested: %(count)s.") % {"count": left}
    whole = replace(table, rows=tuple(each.row for each in kept))
    drawn = (
        report.as_markdown(whole, _("Paper"), {e.row.key: e.remark for e in kept}) if kept else ""
    )
    return report.finished(
        [summary, drawn, *report.left_out(listed)],
        Tracked(listing=replace(listing, summary=summary)),
        [*trail.notices, *reader.notices],
        trail.unread.values(),
    )


def _added(report: TableReport, table: Table, row: Row, hit: Hit, cells: Cells) -> Listed:
    for column, (reading, version, rests_on) in cells.items():
        report.add(row, column, reading, version=version, rests_on=rests_on)
    remark = ""
    if column_failed := _failed(cells):
        passage = cells[column_failed][0].passage
        remark = _("It does not meet “%(condition)s”.") % {"condition": column_failed.name}
        quote, url = (passage.text, passage.document.page.url) if passage else ("", hit.url)
        if row.key not in table.accepted:
            return Listed(row, Standing.REJECTED, remark, quote, url)
    paper = hit.paper or Paper()
    facts: dict[str, object] = {
        PaperFact.YEAR: paper.year or (hit.published and hit.published.year),
        PaperFact.VENUE: paper.venue,
        PaperFact.DOI: paper.doi,
        PaperFact.RETRACTED: "yes" if paper.is_retracted else "no",
    }
    for column in table.columns:
        if column.key in facts:
            reading = Reading(values.read(str(facts[column.key] or ""), column))
            report.add(row, column, reading, url=hit.url, title=hit.title, rests_on=RestsOn.INDEX)
    remarks = [
        remark,
        _("Retracted.") if paper.is_retracted else "",
        _("Preprint.") if paper.is_preprint else "",
    ]
    remarks += [
        _("Nothing that was read settles “%(condition)s”.") % {"condition": column.name}
        for column in table.conditions
        if not cells[column][0].value
    ]
    return Listed(row, remark=" ".join(filter(None, remarks)), url=hit.url)


def _failed(cells: Cells) -> Column | None:
    answers = ((column, reading.value) for column, (reading, *_rest) in cells.items())
    return next(
        (c for c, value in answers if c.is_a_condition and value and value.key == "no"), None
    )


def _abstract(hit: Hit) -> Document:
    paper = hit.paper or Paper()
    text = f"{hit.title}\n\n{paper.abstract}".strip()
    page = Page(hit.url, hit.title, text, hit.published, authors=paper.authors, doi=paper.doi)
    remarks = remarks_on(paper)
    return Document(page, datetime.now(UTC), (*remarks, Remark.ABSTRACT_ONLY), paper=paper)


def _row_for(hit: Hit, earlier: Sequence[Row]) -> Row:
    """A preprint that has been published since is the same row."""
    ids = hit.paper.all_ids if hit.paper else ()
    same = (
        row for row in earlier if set(row.also) & set(ids) or folded(row.name) == folded(hit.title)
    )
    old = next(same, Row("", ids[0] if ids else hit.url))
    return Row(hit.title, old.key, also=tuple(dict.fromkeys([*old.also, *ids])))
