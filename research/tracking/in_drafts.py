"""A cell that the engine's writer has filled, verified like any that the model has read."""

from dataclasses import replace

from language import models
from research.engine.passages import Passage
from research.tracking import asking, typed, values
from research.tracking.choosing import Chooser
from research.tracking.lines import Lines
from research.tracking.naming import meaning
from research.tracking.tables import Column, Type


def quote_for(row: str, header: str, cell: str, passage: Passage) -> str | None:
    """The passage's line that bears the cell. Empty if none does, and None if it holds no value."""
    words = Column(header)
    if not values.read(cell, words):
        return None
    column = typed.column_named(header, [cell])
    if value := values.read(cell, column):  # a report's header seldom names the unit
        column = replace(column, unit=column.unit or value.unit)
    alone = replace(passage.document, page=replace(passage.document.page, text=passage.text))
    lines = Lines(alone)
    if column.type == Type.YESNO:
        try:
            bearing = Chooser(lines, column, row, models.ready()).nearest
        except models.Unavailable:  # which must not cost the report
            bearing = Chooser(lines, column, row, False).nearest
    elif len(cell.split()) > asking.MOST_WORDS:
        bearing = lines.all  # a sentence, which has passed a sentence's check
    else:
        # A range or a bare year has no figure to compare, and so must stand there as words.
        read_as = [column] if value and value.number is not None else [column, words]
        bearing = [
            line
            for line in lines.all
            if any(asking.standing_in(lines, line, each, cell) for each in read_as)
        ]
    asked = meaning(f"{row} {header} {cell}")
    quotes = (lines.text[line.start : line.end] for line in bearing)
    return max(quotes, key=lambda quote: len(asked & meaning(quote)), default="")
