"""The engine's way of filling a tracked table: search for each row, read, and take the values."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from research.engine import words
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.calls import Calls
from research.engine.documents import Document
from research.engine.gathering.reading import OpenedPages
from research.engine.gathering.searching import Search, Searcher
from research.engine.gathering.trail import Trail
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.sources.contract import Hit
from research.engine.writing.citing import described
from research.engine.writing.composing import Finished
from research.reports.content import Content, marker
from research.reports.escaping import escape
from research.tracking import asking
from research.tracking.in_pages import TrackedPage
from research.tracking.in_shops import Find
from research.tracking.naming import Names
from research.tracking.results import Sighting
from research.tracking.tables import Column, Row, Table

PAGES_FOR_A_SEARCH = 3
TOKENS_FOR_A_CELL, SECONDS_FOR_A_CELL = 1500, 30
SUBJECT_WORDS = 3


class Filler:
    """`known` has the values of earlier runs. Their pages are read again, and come first."""

    def __init__(
        self, table: Table, known: Sequence[Sighting], assignment: Assignment, kit: Kit
    ) -> None:
        self.table, self.known, self.kit = table, known, kit
        budget, rows = assignment.budget, len(table.rows)
        cells = rows * len(table.columns)
        seconds = budget.seconds + SECONDS_FOR_A_CELL * cells
        budget = replace(
            budget, searches=2 * rows, tokens=TOKENS_FOR_A_CELL * (cells + 1), seconds=seconds
        )
        self.assignment = replace(assignment, budget=budget)
        self.names, self.trail = Names(table), Trail()
        self.pages: list[TrackedPage] = []
        self.finds: list[Find] = []

    def search(self, own: Sequence[str]) -> None:
        """`own` are addresses that the person named."""
        assert self.kit.web
        urls = tuple(dict.fromkeys([*own, *(each.url for each in self.known if each.url)]))
        assignment, journal = replace(self.assignment, urls=urls), self.kit.journal
        journal.say("Filling the table", f"{len(self.table.rows)} rows")
        pages = OpenedPages(assignment, self.kit.web.reader, journal, self.trail, whole=True)
        searcher = Searcher(assignment, self.kit.web.sources, journal, self.trail)
        self.read(pages.open([(Hit(url, ""), None) for url in urls]))
        subject = words.search_words(assignment.topic, SUBJECT_WORDS)
        for with_subject in (False, True):
            searches = [
                Search(
                    f"{row.name} {subject if with_subject else self._asked(missing)}",
                    n,
                    is_main=True,
                )
                for n, row in enumerate(self.table.rows)
                if (missing := self._missing(row) or (() if with_subject else self.table.columns))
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

    def complete(self) -> None:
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
                    Find(*cell, each.value, Passage(document, at, at + len(each.quote)))
                )
        self.choose_prices(self.pages)
        if self.kit.model:
            calls = Calls(self.kit.model, self.assignment, self.kit)
            with suppress(ModelFailed):  # the cells that are left count as not found
                for row in self.table.rows:
                    asked = (asking.ask(calls, row, c, self.pages) for c in self._missing(row))
                    self.finds += self._unused(list(filter(None, asked)))

    def choose_prices(self, pages: Sequence[TrackedPage]) -> None:
        """The model's turn, where a page's data and structure leave its price open."""
        if not self.kit.model:
            return
        calls = Calls(self.kit.model, self.assignment, self.kit)
        cells = ((p, r, c) for p in pages for r in self.table.rows for c in self._missing(r))
        with suppress(ModelFailed):
            for page, row, column in cells:
                if (row, column) not in page.gone and (found := page.shop.candidates(row, column)):
                    self.finds += filter(None, [asking.choose(calls, row, column, found)])

    def added_to(self, finished: Finished) -> Finished:
        """The report with the table at its end, and the pages that it cites among its sources."""
        content, documents = finished.content, dict(finished.documents)
        numbers = {_identity(document): number for number, document in documents.items()}
        sources = {source.number: source for source in content.sources}
        if self.kit.notes:
            self.kit.notes.record([find.passage for find in self.finds], sent=False)
        sightings = []
        for find in sorted(self.finds, key=lambda f: (bool(f.value.doubt), not f.is_the_sellers)):
            document = find.passage.document
            number = numbers.setdefault(_identity(document), max(sources, default=0) + 1)
            cited = documents.get(number, document).page.text
            if document.page.view and not all(each in cited for each in find.passage.quotes):
                # The report cites its main text, and the value stands outside that.
                number = numbers.setdefault(f"whole {document.page.url}", max(sources) + 1)
            documents.setdefault(number, document)
            source = sources.get(number) or described(document, number)
            quotes = dict.fromkeys([*source.quotes, *find.passage.quotes])
            sources[number] = replace(source, quotes=tuple(quotes))
            sightings.append(_sighting(find, number))
        others = (
            name for page in self.pages if not page.document.record_id for name in page.other_rows
        )
        cells = [(row, column) for row in self.table.rows for column in self.table.columns]
        offered = (f for page in self.pages for cell in cells for f in page.shop.candidates(*cell))
        tracked = replace(
            content.tracked,
            sightings=tuple(sightings),
            other_rows=tuple(dict.fromkeys(others)),
            candidates=tuple(replace(_sighting(f, 0), header=f.passage.heading) for f in offered),
            gone=tuple((row.key, column.key) for page in self.pages for row, column in page.gone),
        )
        unread = {each.name: each for each in (*content.unread, *self.trail.unread.values())}
        content = replace(
            content,
            text=f"{content.text.rstrip()}\n\n{self._as_markdown(sightings)}\n".lstrip(),
            sources=tuple(sources.values()),
            unread=tuple(unread.values()),
            tracked=tracked,
        )
        return replace(finished, content=content, documents=documents)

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

    def _as_markdown(self, sightings: list[Sighting]) -> str:
        firsts = {(each.row, each.column): each for each in reversed(sightings)}

        def cell(row: Row, column: Column) -> str:
            if (seen := firsts.get((row.key, column.key))) is None:
                return "not found"
            return f"{escape(seen.value.text)} {marker([seen.source])}"

        columns = self.table.columns
        lines = [
            ["Name", *(escape(column.name) for column in columns)],
            ["---"] * (len(columns) + 1),
            *([escape(row.name), *(cell(row, c) for c in columns)] for row in self.table.rows),
        ]
        return "## What this run found for the table\n\n" + "\n".join(
            f"| {' | '.join(line)} |" for line in lines
        )


def _identity(document: Document) -> str:
    return document.record_id or document.page.url


def _sighting(find: Find, source: int) -> Sighting:
    passage, page = find.passage, find.passage.document.page
    header = page.text[slice(*passage.header)] if passage.header else ""
    quote, is_note = page.text[passage.start : passage.end], bool(passage.document.record_id)
    return Sighting(
        find.row.key,
        find.column.key,
        find.value,
        page.url,
        page.title,
        quote,
        header,
        source,
        is_note,
        find.anchor,
        find.is_the_sellers,
        find.is_reread,
    )
