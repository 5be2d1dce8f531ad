"""A table as a part of its job's report: its sources, its sightings and its Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from language.translation import gettext as _
from research.engine import phrases
from research.engine.assignment import Assignment
from research.engine.passages import Passage
from research.engine.writing.citing import described, retractions
from research.engine.writing.composing import Finished
from research.reports.content import Unread, marker
from research.reports.escaping import escape
from research.tracking.reading import Reading
from research.tracking.results import (
    Listed,
    Sighting,
    Standing,
    Tracked,
    Value,
    resting_on,
    shortened,
)
from research.tracking.tables import Column, Row, Table
from vault import places

LONGEST_QUOTE = 200  # in a cell
NO_VALUE = Value("")


class TableReport:
    def __init__(self, finished: Finished, assignment: Assignment) -> None:
        """The table will follow what is `finished`, and cite after its sources."""
        self.before, self.words = finished, phrases.of(assignment)
        self.documents = dict(finished.documents)
        self.sources = {source.number: source for source in finished.content.sources}
        self._numbers = {d.record_id or d.page.url: n for n, d in self.documents.items()}
        self.sightings: list[Sighting] = []
        self.nearest: list[Sighting] = []
        self.passages: list[Passage] = []
        self.to_pick: set[tuple[str, str]] = set()  # the cells whose price the person must choose

    def add(self, row: Row, column: Column, reading: Reading, **more: object) -> None:
        """`more` are fields of the sighting."""
        seen = Sighting(row.key, column.key, reading.value or NO_VALUE, basis=reading.basis)
        if passage := reading.passage:
            seen = replace(quoted(seen, passage), source=self._cite(passage))
            self.passages.append(passage)
        seen = replace(seen, has_failed=reading.has_failed and not reading.value, **more)  # type: ignore[arg-type]
        (self.sightings if reading.value else self.nearest).append(seen)

    def as_markdown(
        self, table: Table, corner: str, remarks: Mapping[str, str] | None = None
    ) -> str:
        """`remarks` are by the keys of rows."""
        firsts = {(e.row, e.column): e for e in reversed([*self.sightings, *self.nearest])}

        def name(row: Row) -> str:
            remark = (remarks or {}).get(row.key)
            return f"{escape(row.name)} (*{escape(remark)}*)" if remark else escape(row.name)

        def cell(place: tuple[str, str]) -> str:
            seen = firsts.get(place)
            is_open = place in self.to_pick and not (seen and seen.value.text)
            return self.words.pick_one if is_open else self._cell(seen)

        lines = [
            [corner, *(escape(column.name) for column in table.columns)],
            ["---"] * (len(table.columns) + 1),
            *([name(r), *(cell((r.key, c.key)) for c in table.columns)] for r in table.rows),
        ]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def left_out(self, entries: Sequence[Listed]) -> list[str]:
        """Blocks of Markdown."""
        headings = {Standing.REJECTED: _("Rejected"), Standing.UNCONFIRMED: _("Not confirmed")}
        numbers = {source.url: number for number, source in self.sources.items()}
        blocks = []
        for standing, heading in headings.items():
            items = [
                f"- {escape(each.row.name)}. {escape(each.remark)}"
                + (
                    f" “{_short(each.quote)}” {marker([numbers[each.url]])}"
                    if each.quote and each.url in numbers
                    else ""
                )
                for each in entries
                if each.standing == standing
            ]
            blocks += [f"## {heading}", "\n".join(items)] if items else []
        return blocks

    def finished(
        self,
        blocks: Sequence[str],
        tracked: Tracked,
        notices: Iterable[str] = (),
        unread: Iterable[Unread] = (),
    ) -> Finished:
        content = self.before.content
        content = replace(
            content,
            text="\n\n".join(filter(None, [content.text.rstrip(), *blocks])) + "\n",
            sources=tuple(self.sources.values()),
            notices=tuple(
                dict.fromkeys([*content.notices, *notices, *retractions(self.documents)])
            ),
            unread=tuple({each.name: each for each in (*content.unread, *unread)}.values()),
            tracked=replace(tracked, sightings=tuple(self.sightings), nearest=tuple(self.nearest)),
        )
        return replace(self.before, content=content, documents=self.documents)

    def _cite(self, passage: Passage) -> int:
        document, following = passage.document, max(self.sources, default=0) + 1
        number = self._numbers.setdefault(document.record_id or document.page.url, following)
        cited = self.documents.get(number, document).page.text
        if not document.record_id and not all(each in cited for each in passage.quotes):
            # The report cites its main text, and the value stands outside that.
            number = self._numbers.setdefault(f"whole {document.page.url}", following)
        self.documents.setdefault(number, document)
        source = self.sources.get(number) or described(document, number, _address(passage))
        quotes = dict.fromkeys([*source.quotes, *passage.quotes])
        self.sources[number] = replace(source, quotes=tuple(quotes))
        return number

    def _cell(self, seen: Sighting | None) -> str:
        if seen and seen.has_failed:
            return f"*{_('could not be read')}*"
        if seen is None or not (seen.value.text or seen.quote):
            return self.words.not_stated
        said = escape(seen.value.text) or f"*{self.words.not_sure}* “{_short(seen.quote)}”"
        asides = [
            escape(seen.basis),
            self.words.page.format(number=seen.page) if seen.page else "",
            resting_on(seen),
        ]
        aside = f" ({', '.join(filter(None, asides))})" if any(asides) else ""
        return f"{said}{aside} {marker([seen.source]) if seen.source else ''}".strip()


def quoted(seen: Sighting, passage: Passage) -> Sighting:
    page = passage.document.page
    return replace(
        seen,
        url=_address(passage),
        title=page.title,
        quote=page.text[passage.start : passage.end],
        header=page.text[slice(*passage.header)] if passage.header else "",
        is_private=bool(passage.document.record_id),
        span=(passage.start, passage.end),
        page=places.page_at(page.text, passage.start) or passage.page_number,
    )


def _address(passage: Passage) -> str:
    """A whole note opens at the passage."""
    page = passage.document.page
    opens_there = passage.document.record_id and "?" not in page.url
    return (
        page.url + places.link_to(page.text, [(passage.start, passage.end)])
        if opens_there
        else page.url
    )


def _short(quote: str) -> str:
    return escape(shortened(quote, LONGEST_QUOTE))
