"""A table whose rows are found: gather candidates, test each by the conditions, and fill it."""

from collections.abc import Sequence
from dataclasses import replace

from language.translation import gettext as _
from language.turns import in_turns
from research.engine import planning
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.documents import Document
from research.engine.gathering.reading import OpenedPages
from research.engine.gathering.searching import Found, Search, Searcher
from research.engine.gathering.trail import Trail
from research.engine.llm.contract import ModelFailed
from research.engine.sources.contract import Hit, Source
from research.engine.writing.composing import Finished
from research.reports.content import Content
from research.tracking import named_things, proposals
from research.tracking.filling import Filler
from research.tracking.reading import CellReader
from research.tracking.results import Listed, Listing, Sighting, Standing, Tracked
from research.tracking.tables import MAX_ROWS, Row, Table, folded

SEARCHES, PAGES, NEW_CANDIDATES = 6, 12, 40  # in one run


def find(
    table: Table,
    earlier: Sequence[Row],
    known: Sequence[Sighting],
    assignment: Assignment,
    kit: Kit,
) -> Finished:
    """The table's own rows were typed, and stay whatever the conditions say."""
    assert kit.web
    reader = CellReader(assignment, kit, 2 * MAX_ROWS * len(table.columns) + PAGES)
    trail, sources = Trail(), kit.web.sources
    kit = replace(
        kit, web=replace(kit.web, sources=[s for s in sources if not s.is_scholarly] or sources)
    )
    assert kit.web
    found = searched(assignment, kit, kit.web.sources, reader, trail)
    own: list[tuple[Hit, Source | None]] = [(Hit(url, ""), None) for url in assignment.urls]
    hits = [*own, *list({e.hit.url: (e.hit, e.source) for e in found}.values())[:PAGES]]
    # Names come from a page's main text, without its menus. Values come from all that it shows.
    documents = OpenedPages(assignment, kit.web.reader, kit.journal, Trail(), sources).open(hits)
    whole = OpenedPages(assignment, kit.web.reader, kit.journal, trail, sources, whole=True).open(
        hits
    )
    if not documents:
        raise GaveUp("no_sources", trail.why_nothing())

    before, kind = [*table.rows, *earlier], proposals.kind_in(assignment.topic)
    names = in_turns([_named_in(each, assignment.topic, kind, reader) for each in documents])
    rows = named_things.merged(before, (name for name, is_shown in names if is_shown), kind)
    of_the_kind = {row.key for row in rows}
    rows = named_things.merged(rows, (name for name, is_shown in names if not is_shown), kind)
    declined = set(map(folded, table.declined))
    rows = [row for row in rows if declined.isdisjoint(map(folded, (row.name, *row.also)))]
    most = min(len(before) + NEW_CANDIDATES, max(MAX_ROWS, len(before)))
    rows, untested = rows[:most], len(rows[most:])

    typed = {row.key for row in table.rows}
    tested = tuple(row for row in rows if row.key in of_the_kind)
    filler = Filler(replace(table, rows=tested), known, assignment, kit, reader)
    filler.trail = trail
    filler.read(whole)

    def narrow(*standings: Standing) -> None:
        staying = (r for r in filler.table.rows if judged(r).standing in standings)
        filler.table = replace(filler.table, rows=tuple(staying))

    def judged(row: Row) -> Listed:
        if row.key not in of_the_kind:
            remark = _("Nothing that was read shows that it is what you are looking for.")
            return Listed(row, Standing.UNCONFIRMED, remark)
        answers = {
            f.column: f for f in reversed(filler.finds) if f.row == row and not f.value.doubt
        }
        for column in () if row.key in typed else table.conditions:
            if (find := answers.get(column)) and find.value.key == "no":
                remark = _("It does not meet “%(condition)s”.") % {"condition": column.name}
                quote = find.passage.document.page.text[find.passage.start : find.passage.end]
                return Listed(row, Standing.REJECTED, remark, quote, find.passage.document.page.url)
        still_open = [column.name for column in table.conditions if column not in answers]
        if still_open and row.key not in {each.key for each in before}:
            remark = _("Nothing that was read settles “%(condition)s”.") % {
                "condition": still_open[0]
            }
            return Listed(row, Standing.UNCONFIRMED, remark)
        return Listed(row)

    filler.complete(table.conditions)
    narrow(Standing.KEPT, Standing.UNCONFIRMED)
    filler.search((), only_for_gaps=True)
    filler.complete(table.conditions)
    narrow(Standing.KEPT)
    filler.complete()

    listing = Listing(tuple(map(judged, rows)))
    rejected = sum(each.standing == Standing.REJECTED for each in listing.entries)
    counts = {
        "all": len(rows),
        "kept": len(listing.kept),
        "rejected": rejected,
        "pages": len(trail.read),
    }
    summary = _(
        "Candidates: %(all)s. Pages read: %(pages)s. Kept: %(kept)s. Rejected: %(rejected)s. "
        "Not confirmed: %(open)s. There may be others that these searches did not find."
    ) % (counts | {"open": len(listing.left_out) - rejected})
    if untested:
        summary += " " + _("Further candidates that were not tested: %(count)s.") % {
            "count": untested
        }
    if not (listing.kept or reader.calls):
        summary += " " + _("No row could be confirmed. A chat model does this better.")
    report = filler.report(Finished(Content("", trail=trail.as_markdown())))
    drawn = report.as_markdown(filler.table, _("Name")) if listing.kept else ""
    tracked = replace(
        filler.tracked(Tracked()), other_rows=(), listing=replace(listing, summary=summary)
    )
    blocks = [summary, drawn, *report.left_out(listing.entries)]
    return report.finished(
        blocks, tracked, [*trail.notices, *reader.notices], trail.unread.values()
    )


def searched(
    assignment: Assignment, kit: Kit, sources: Sequence[Source], reader: CellReader, trail: Trail
) -> list[Found]:
    """The hits of the brief's searches, the best of each first."""
    plan = planning.make_plan(assignment, reader.calls)
    asked = in_turns([list(question.searches) for question in plan.questions])
    searches = [Search(words, 0, is_main=n < 2) for n, words in enumerate(asked)]
    found = Searcher(assignment, sources, kit.journal, trail).search(searches, SEARCHES)
    if trail.is_search_down:
        raise GaveUp("search_down", trail.search_trouble)
    return sorted(found, key=lambda each: each.place)


def _named_in(
    document: Document, brief: str, kind: str, reader: CellReader
) -> list[tuple[str, bool]]:
    """Each name, with whether it is known to be of the kind."""
    if reader.calls:
        try:
            return [(name, True) for name in named_things.by_model(reader.calls, brief, document)]
        except ModelFailed as cause:
            reader.give_up(cause)
    return list(named_things.by_layout(document, kind))
