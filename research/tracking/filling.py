"""The engine's way of filling a tracked table: search for each row, read, and take the values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from language.translation import gettext as _
from language.translation import ngettext
from research.engine import words
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.documents import Document
from research.engine.gathering.reading import OpenedPages, identity
from research.engine.gathering.searching import Search, Searcher
from research.engine.gathering.trail import Trail
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.sources.contract import Hit
from research.engine.writing.composing import Finished
from research.reports.content import Content
from research.tracking import asking
from research.tracking.in_pages import TrackedPage
from research.tracking.in_shops import Find
from research.tracking.naming import Names
from research.tracking.reading import CellReader, Reading
from research.tracking.reporting import TableReport, quoted
from research.tracking.results import Sighting, Tracked
from research.tracking.tables import Column, Row, Table

PAGES_FOR_A_SEARCH, PAGES_FOR_A_CELL = 3, 4
SUBJECT_WORDS = 3


class Filler:
    """`known` has the values of earlier runs. Their pages are read again, and come first."""

    def __init__(
        self,
        table: Table,
        known: Sequence[Sighting],
        assignment: Assignment,
        kit: Kit,
        reader: CellReader | None = None,
    ) -> None:
        self.table, self.known, self.kit = table, known, kit
        self.reader = reader or CellReader(assignment, kit, len(table.rows) * len(table.columns))
        budget = replace(assignment.budget, searches=2 * len(table.rows))
        self.assignment = replace(assignment, budget=budget)
        self.names, self.trail = Names(table), Trail()
        self.pages: list[TrackedPage] = []
        self.finds: list[Find] = []
        self.nearest: dict[tuple[Row, Column], Reading] = {}

    def search(self, own: Sequence[str], *, only_for_gaps: bool = False) -> None:
        """`own` are addresses that the person named."""
        assert self.kit.web
        urls = tuple(dict.fromkeys([*own, *(each.url for each in self.known if each.url)]))
        assignment, journal = replace(self.assignment, urls=urls), self.kit.journal
        rows, sources = len(self.table.rows), self.kit.web.sources
        journal.say(
            _("Filling the table"),
            ngettext("%(count)s row", "%(count)s rows", rows) % {"count": rows},
        )
        pages = OpenedPages(
            assignment, self.kit.web.reader, journal, self.trail, sources, whole=True
        )
        pages.opened |= {identity(each.document.page.url) for each in self.pages}
        searcher = Searcher(assignment, sources, journal, self.trail)
        self.read(pages.open([(hit, None) for url in urls if pages.is_new(hit := Hit(url, ""))]))
        subject = words.search_words(assignment.topic, SUBJECT_WORDS)
        for with_subject in (False, True):
            otherwise = () if with_subject or only_for_gaps else self.table.columns
            searches = [
                Search(
                    f"{row.name} {subject if with_subject else self._asked(missing)}",
                    n,
                    is_main=not only_for_gaps,
                )
                for n, row in enumerate(self.table.rows)
                if (missing := self._missing(row) or otherwise)
            ]
            found = searcher.search(searches, len(searches))
            hits = {
                each.hit.url: (each.hit, each.source)
                for each in found
                if each.place < PAGES_FOR_A_SEARCH and pages.is_new(each.hit)
            }
            self.read(pages.open(list(hits.values())))

    def read_notes(self) -> None:
        assert self.kit.notes
        notes = (note for lines in self.table.searches for note in self.kit.notes.find(lines))
        self.read({(note.record_id, note.page.text): note for note in notes}.values())

    def after(
        self, research: Callable[[], Finished], gather: Callable[[], None] = lambda: None
    ) -> Finished:
        """The report with the table. Values are worth one even where nothing answers the brief."""
        finished, reason = Finished(Content("")), None
        try:
            finished = research()
        except GaveUp as gave_up:
            reason = gave_up
        gather()
        self.complete()
        if reason and (not self.finds or reason.code == "too_many_notes"):
            raise reason
        return self.added_to(finished)

    def read(self, documents: Iterable[Document], key: str = "", is_reread: bool = False) -> None:
        """`key` is that of a watched page. `is_reread` if an upgrade lies since its last copy."""
        cells = {(each.row, each.column) for each in self.known}
        for document in documents:
            is_followed = any(each.url == document.page.url for each in self.known)
            is_a_rows = key and any(row.page == key for row in self.table.rows)
            if (
                is_followed
                or is_a_rows
                or self.names.rows_in(f"{document.page.title}\n{document.page.text}")
            ):
                self.pages.append(page := TrackedPage(document, self.names, key))
                for find in page.finds(self.known):
                    is_new = is_reread and (find.row.key, find.column.key) not in cells
                    self.finds.append(replace(find, is_reread=True) if is_new else find)

    def complete(self, columns: Sequence[Column] | None = None) -> None:
        """A value whose quote still stands is kept, so that a model's wording cannot change it."""
        cells = {(r.key, c.key): (r, c) for r in self.table.rows for c in self._missing(r)}
        by_url = {page.document.page.url: page.document for page in self.pages}
        for each in self.known:
            cell, document = cells.get((each.row, each.column)), by_url.get(each.url)
            if (
                cell
                and document
                and not any(cell in page.gone for page in self.pages)
                and each.quote
                and (at := document.page.text.find(each.quote)) >= 0
            ):
                self.finds.append(
                    Find(
                        *cell,
                        each.value,
                        Passage(document, at, at + len(each.quote)),
                        basis=each.basis,
                    )
                )
        self.choose_prices(self.pages)
        for row in self.table.rows:
            wanted = [c for c in self._missing(row) if columns is None or c in columns]
            self.finds += self._unused(
                list(filter(None, (self._read_cell(row, c) for c in wanted)))
            )

    def choose_prices(self, pages: Sequence[TrackedPage]) -> None:
        """The model's turn, where a page's data and structure leave its price open."""
        cells = ((p, r, c) for p in pages for r in self.table.rows for c in self._missing(r))
        for page, row, column in cells:
            is_open = (row, column) not in page.gone and (
                found := page.shop.candidates(row, column)
            )
            if is_open and self.reader.calls:
                try:
                    self.finds += filter(
                        None, [asking.choose(self.reader.calls, row, column, found)]
                    )
                except ModelFailed as cause:
                    self.reader.give_up(cause)

    def added_to(self, finished: Finished) -> Finished:
        """The report with the table at its end, and the pages that it cites among its sources."""
        report = self.report(finished)
        blocks = [
            f"## {_('What this run found for the table')}",
            report.as_markdown(self.table, _("Name")),
        ]
        tracked = self.tracked(finished.content.tracked)
        return report.finished(blocks, tracked, self.reader.notices, self.trail.unread.values())

    def report(self, finished: Finished) -> TableReport:
        report = TableReport(finished, self.assignment)
        for find in sorted(self.finds, key=lambda f: (bool(f.value.doubt), not f.is_the_sellers)):
            report.add(
                find.row,
                find.column,
                Reading(find.value, find.passage, find.basis),
                anchor=find.anchor,
                is_the_sellers=find.is_the_sellers,
                is_reread=find.is_reread,
            )
        filled = {(find.row, find.column) for find in self.finds}
        for (row, column), reading in self.nearest.items():
            if (row, column) not in filled:
                report.add(row, column, reading)
        offered = {(each.row, each.column) for each in self.tracked(Tracked()).candidates}
        report.to_pick = offered - {(each.row, each.column) for each in self.known}
        if self.kit.notes:
            self.kit.notes.record(report.passages, sent=False)
        return report

    def tracked(self, before: Tracked) -> Tracked:
        others = (
            name for page in self.pages if not page.document.record_id for name in page.other_rows
        )
        cells = [(row, column) for row in self.table.rows for column in self.table.columns]
        offered = (f for page in self.pages for cell in cells for f in page.shop.candidates(*cell))
        return replace(
            before,
            other_rows=tuple(dict.fromkeys(others)),
            candidates=tuple(map(_offer, offered)),
            gone=tuple((row.key, column.key) for page in self.pages for row, column in page.gone),
            listing=None,
        )

    def _read_cell(self, row: Row, column: Column) -> Find | None:
        """Not from a shop's page that leaves its price open, where only its own markup can tell."""
        pages = (
            p
            for p in self.pages
            if (row, column) not in p.gone and not p.shop.is_about(row, column)
        )
        texts = [lines for page in pages if (lines := page.lines_about(row)).all]
        texts.sort(key=lambda lines: row not in self.names.rows_in(lines.document.page.title))
        reading = self.reader.read(texts[:PAGES_FOR_A_CELL], column, row.name)
        if reading.value and reading.passage:
            return Find(row, column, reading.value, reading.passage, basis=reading.basis)
        if reading.passage or reading.has_failed:
            self.nearest[row, column] = reading
        return None

    def _missing(self, row: Row) -> list[Column]:
        filled = {find.column for find in self.finds if find.row == row and not find.value.doubt}
        return [column for column in self.table.columns if column not in filled]

    def _asked(self, columns: Sequence[Column]) -> str:
        return words.search_words(" ".join(column.name for column in columns), 4)

    def _unused(self, finds: list[Find]) -> list[Find]:
        """A small model gives one figure for every field."""

        def place(find: Find) -> object:
            return find.row, id(find.passage.document), find.passage.start, find.value.text

        taken = [place(find) for find in (*self.finds, *finds) if not find.value.doubt]
        return [
            find
            for find in finds
            if taken.count(place(find)) < 2 or find.value.key in ("yes", "no")
        ]


def _offer(find: Find) -> Sighting:
    seen = Sighting(
        find.row.key,
        find.column.key,
        find.value,
        anchor=find.anchor,
        is_the_sellers=find.is_the_sellers,
    )
    return replace(quoted(seen, find.passage), header=find.passage.heading)
