"""Telling which tracked row or column some words mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from language import spelling
from language.words import terms
from research.tracking.tables import MAX_NAME, Column, Row, Table

EXACT, PARTLY = 2, 1

_SYNONYMS = (
    "price priced cost costs preis kostet kosten",
    "employees employs staff headcount workforce mitarbeiter beschäftigte",
    "launch launched release released",
    "revenue turnover umsatz",
    "warranty guarantee garantie",
    "deadline closes frist",
    "founded established gegründet",
)
_MEANS = {term: terms(group)[0] for group in _SYNONYMS for term in terms(group)}
_EMPTY = set(terms("number date current latest many anzahl datum"))
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@dataclass(frozen=True)
class Place:
    """A cell of a grid that belongs to a tracked row and column."""

    row: Row
    column: Column
    line: int
    cell: int
    header: str
    fit: int


class Names:
    def __init__(self, table: Table) -> None:
        self.rows = {row: spelling.spaced(row.name) for row in table.rows}
        spellings = (
            (row, spelling.spaced(name)) for row in table.rows for name in (row.name, *row.also)
        )
        self._longest_first = sorted(spellings, key=lambda each: -len(each[1]))
        self.columns = {column: essence(column.name) for column in table.columns}

    def rows_in(self, text: str) -> list[Row]:
        """Where "Aira Pro" is named, that does not name "Aira" too."""
        words, found = spelling.spaced(text), []
        for row, name in self._longest_first:
            if name.strip() and name in words:
                found.append(row)
                words = words.replace(name, " | ")
        return list(dict.fromkeys(found))

    def row_of(self, label: str) -> tuple[Row, int] | None:
        if len(label) > 2 * MAX_NAME or len(named := self.rows_in(label)) != 1:
            return None
        return named[0], EXACT if spelling.spaced(label) == self.rows[named[0]] else PARTLY

    def column_of(self, label: str) -> tuple[Column, int] | None:
        """The column that fits best, unless another fits as well."""
        said = essence(label)
        exact = [column for column, own in self.columns.items() if own == said]
        partly = [
            c for c, own in self.columns.items() if said and own and (own < said or said < own)
        ]
        if len(exact) > 1:  # such as a price in two currencies
            exact = [c for c in exact if spelling.spaced(c.label) == spelling.spaced(label)]
        best = exact or partly
        return (best[0], EXACT if exact else PARTLY) if len(best) == 1 else None

    def places(self, grid: Sequence[Sequence[str]]) -> Iterator[Place]:
        """The tracked things may run down the first column, or along the header."""
        header = grid[0]
        across = [self.column_of(label) for label in header]
        things = [self.row_of(label) for label in header]
        for line, cells in enumerate(grid[1:], 1):
            down, asked = self.row_of(cells[0]), self.column_of(cells[0])
            for cell in range(1, min(len(cells), len(header))):
                ways = (down, across[cell], header[cell]), (things[cell], asked, cells[0])
                for row, column, label in ways:
                    if row and column:
                        yield Place(row[0], column[0], line, cell, label, row[1] + column[1])

    def other_rows(self, grid: Sequence[Sequence[str]]) -> list[str]:
        """The untracked things of a grid that has tracked ones down its first column."""
        labels = [cells[0] for cells in grid[1:] if 0 < len(cells[0]) <= MAX_NAME]
        if not (any(map(self.row_of, labels)) and any(map(self.column_of, grid[0][1:]))):
            return []
        sums = ("total", "average", "sum", "gesamt", "summe")
        return [name for name in labels if not self.rows_in(name) and name.lower() not in sums]


def meaning(text: str) -> set[str]:
    return {_MEANS.get(term, term) for term in terms(_BRACKETS.sub(" ", text))}


def essence(name: str) -> set[str]:
    """Without such words as "current" and "number", unless they are all that it has."""
    return meaning(name) - _EMPTY or meaning(name)


MONEY = meaning(
    "price revenue fee funding amount grant budget salary "
    "total sum Betrag Summe Gesamtpreis Gesamtbetrag"
)
