"""A table as it is typed or pasted: columns' names on the first line, and a row on each other."""

import csv
import io
import re
from collections.abc import Sequence

from filetext import delimited, grids
from filetext.pages import Unreadable
from language import units
from language.cues import Cue
from language.translation import gettext as _
from language.translation import gettext_noop, grouped
from research.reports.layout import DIVIDER
from research.tracking import values
from research.tracking.naming import meaning
from research.tracking.tables import NO_TABLE, Column, Row, Table, TableError, Type

MAX_TEXT = 100_000
EXAMPLE = gettext_noop("Company, Price (EUR), Launch (date)\nAira\nBorealis")

_TYPES = {"number": Type.NUMBER, "money": Type.MONEY, "date": Type.DATE, "text": Type.TEXT}
_TYPES |= {"zahl": Type.NUMBER, "betrag": Type.MONEY, "datum": Type.DATE}
_TYPES |= dict.fromkeys(["yes/no", "yesno", "yes or no", "ja/nein"], Type.YESNO)
_CONDITION = ("condition", "bedingung")
_ONE_OF = re.compile(r"(?:one of|eine?s? von):? (.+)", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"(.+?) ?[(\[（]([^()\[\]（）]*)[)\]）]")
_BY_NAME = {
    Type.DATE: r"\b(?:date|deadline|when|launch(?:ed)?|datum|frist|wann)\b|(?:datum|beginn)\b"
    r"|\b(?:until|till|since|bis|seit)$",
    Type.NUMBER: r"price|cost|preis|kosten|\b(?:fees?|amount|number|count|how many|how much"
    r"|employees|staff|revenue|share|rate|anzahl|umsatz|mitarbeiter)\b|^(?:total|sum|summe|\w*betrag)$",
    Type.MONEY: r"^(?:(?:monthly |security )?(?:rent|deposit)|\w*(?:miete|kaution))$",
    Type.YESNO: r"^(?:is|are|does|do|has|have|can|ist|hat|gibt|kann)\b.*\?",
}


def read(text: str) -> Table:
    """Tabs, semicolons, bars or commas separate the cells. Values only help to tell the types."""
    if len(text) > MAX_TEXT:
        raise TableError(
            _("Paste up to %(most)s characters. The rows' names are enough.")
            % {"most": grouped(MAX_TEXT)}
        )
    lines = [line for line in text.split("\n") if not ("|" in line and DIVIDER.match(line))]
    lines = [line for line in lines if not line.startswith("```")]  # as a chat gives a table
    lines = [re.sub(r"^ *\| ?|\| *$", "", line) for line in lines]
    try:
        grid = delimited.cells("\n".join(lines), _separators(lines))
    except Unreadable as cause:
        raise TableError(str(cause)) from None
    grid = [_rejoined(row) for row in grid if any(row)]
    return from_grid(grid[grids.header_index(grid) :]) if grid else NO_TABLE


def _separators(lines: Sequence[str]) -> str:
    """Rows may be bare names, such as "Acme, Inc.", so the first line counts for more."""
    first = re.sub(r'\(.*?\)|".*?"', "", next(filter(str.strip, lines), ""))
    likeliest = max(delimited.SEPARATORS, key=first.count)
    if likeliest not in first:
        return delimited.SEPARATORS
    return likeliest + delimited.SEPARATORS * (likeliest == ",")  # a title may have a comma


def from_grid(grid: Sequence[Sequence[str]]) -> Table:
    header, *rows = grid
    if len(rows) > 1 and _ends_in_totals(rows):
        rows.pop()
    columns = [
        column_named(name, [cell for row in rows for cell in row[place : place + 1] if cell])
        for place, name in enumerate(header)
        if place and name
    ]
    names = [Row(row[0]) for row in rows if row[0]]
    if not (columns and names):
        first, second, __ = _(EXAMPLE).split("\n")
        raise TableError(
            _(
                "Name the columns on the first line, and a row on each other: “%(first)s”, then "
                "“%(second)s”."
            )
            % {"first": first, "second": second}
        )
    return NO_TABLE.with_parts(names, columns)


def _ends_in_totals(rows: Sequence[Sequence[str]]) -> bool:
    """A firm may be called Total, so a column has to add up as well."""

    def adds_up(cells: Sequence[str]) -> bool:
        found = (values.read(each, Column("", Type.NUMBER)) for each in cells)
        *parts, last = ((each and each.number) or 0 for each in found)
        return bool(last) and sum(parts) == last

    is_named = meaning(rows[-1][0]) & meaning("total sum Summe Gesamt")
    return bool(is_named) and any(map(adds_up, list(zip(*rows, strict=False))[1:]))


def column_named(label: str, examples: Sequence[str] = ()) -> Column:
    """Brackets may hold its type, its unit or both, as in "Price (number, EUR)"."""
    name, type, unit = label, None, ""
    if found := _IN_BRACKETS.fullmatch(label.strip()):
        if listed := _ONE_OF.fullmatch(found[2]):
            return Column(found[1], Type.CHOICE, choices=choices_in(listed[1]))
        if found[2].strip().lower() in _CONDITION:
            return Column(found[1], Type.YESNO, is_a_condition=True)
        parts = [part.strip() for part in re.split("[,;]", found[2])]
        type = next((_TYPES[part.lower()] for part in parts if part.lower() in _TYPES), None)
        rest = ", ".join(part for part in parts if part.lower() not in _TYPES)
        if type or units.named_in(rest):
            name, unit, type = found[1], rest, type or Type.NUMBER
    return Column(name, type or _type_of(name, examples), unit)


def label_of(column: Column) -> str:
    """As `column_named` reads it."""
    said = {
        Type.NUMBER: _("number"),
        Type.MONEY: _("money"),
        Type.DATE: _("date"),
        Type.TEXT: _("text"),
        Type.YESNO: _("condition") if column.is_a_condition else _("yes/no"),
        Type.CHOICE: _("one of: %(choices)s") % {"choices": ", ".join(column.choices)},
    }
    return f"{column.name} ({', '.join(filter(None, [said[column.type], column.unit]))})"


def choices_in(text: str) -> tuple[str, ...]:
    return tuple(each.strip() for each in re.split("[,;]", text) if each.strip())


def asks_whether(name: str) -> bool:
    return name.startswith(("whether ", "Whether ", "ob ", "Ob "))


def _type_of(name: str, examples: Sequence[str]) -> Type:
    if asks_whether(name):
        return Type.YESNO
    given = [each for each in examples if values.read(each, Column(name))]
    for type in (Type.YESNO, Type.DATE, Type.NUMBER) if given else ():
        is_like = (_is_like(each, Column(name, type)) for each in given)
        if 2 * sum(is_like) > len(given):
            return type
    named = (type for type, words in _BY_NAME.items() if re.search(words, name, re.IGNORECASE))
    cued = Type.YESNO if Cue.IN_STOCK.is_all_of(name) else Type.TEXT
    cued = Type.NUMBER if Cue.PRICE.is_all_of(name) else cued
    return Type.TEXT if given else next(named, cued)


def _is_like(example: str, column: Column) -> bool:
    is_mostly_words = len(re.findall(r"[^\W\d]{2,}", example)) > 3 or re.match(
        r"[^\W\d]{4,} \d\b", example
    )
    is_a_price_like_a_year = (
        column.type == Type.DATE
        and example.isdigit()
        and re.search(_BY_NAME[Type.NUMBER], column.name, re.IGNORECASE)
    )
    return bool(values.read(example, column)) and not is_mostly_words and not is_a_price_like_a_year


def _rejoined(row: list[str]) -> list[str]:
    """A comma inside "(number, EUR)" separates no cells."""
    cells: list[str] = []
    for cell in row:
        if cells and cells[-1].count("(") > cells[-1].count(")"):
            cells[-1] += f", {cell}"
        else:
            cells.append(cell)
    return cells


def as_typed(grid: Sequence[Sequence[str]]) -> str:
    """A report's table without its values, with the types and units that they show."""
    header, *rows = grid
    labels = ["Name"]
    for place, name in enumerate(header):
        if place and name and not re.fullmatch(r"(?i)sources?|quellen?", name):
            examples = [row[place] for row in rows if row[place]]
            column = column_named(name, examples)
            seen = {value.unit for each in examples if (value := values.read(each, column))}
            unit = column.unit or (seen.pop() if len(seen) == 1 else "")
            labels.append(f"{column.name} ({', '.join(filter(None, [column.type, unit]))})")
    written = io.StringIO()
    names = dict.fromkeys(row[0] for row in rows if row[0])
    csv.writer(written, delimiter=";", lineterminator="\n").writerows(
        [labels, *([n] for n in names)]
    )
    return written.getvalue()
