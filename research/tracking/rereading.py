"""Filling a row from its one document, and reading only the cells that are new."""

from collections.abc import Sequence

from research.engine.documents import Document
from research.engine.passages import Passage
from research.tracking.lines import Lines
from research.tracking.naming import essence
from research.tracking.reading import CellReader, Reading
from research.tracking.results import Sighting
from research.tracking.tables import Column, Type


class RowReader:
    """`known` are the readings of earlier runs, whose versions say what they were made from."""

    def __init__(self, reader: CellReader, known: Sequence[Sighting]) -> None:
        self.reader, self.known = reader, {each.version: each for each in known if each.version}
        self.read_anew = 0

    def read(self, document: Document, columns: Sequence[Column]) -> list[tuple[Reading, str]]:
        """Each column's reading, with its version."""
        text, lines, found = document.page.text, None, []
        for column in columns:
            if earlier := self.known.get(version := self.reader.version(text, column)):
                found.append((_as_before(earlier, document), version))
                continue
            lines = lines or Lines(document)
            reading = self.reader.read([lines], column)
            # Without a version it is read again. A model may have come or gone meanwhile.
            lasts = not reading.has_failed and version == self.reader.version(text, column)
            found.append((reading, version if lasts else ""))
            self.read_anew += 1
        taken = _taken_twice(columns, [reading for reading, __ in found])
        # These have no version, since they depend on the other columns.
        return [
            (Reading(None, reading.passage), "") if column in taken else (reading, version)
            for column, (reading, version) in zip(columns, found, strict=True)
        ]


def _taken_twice(columns: Sequence[Column], readings: Sequence[Reading]) -> list[Column]:
    """The same words fill one column at most: the only one that their passage names."""
    claims: dict[tuple[int, str, str], list[Column]] = {}
    for column, each in zip(columns, readings, strict=True):
        if each.value and each.passage and column.type not in (Type.YESNO, Type.CHOICE):
            said = " ".join(each.passage.text.split())
            claims.setdefault((each.passage.end, said, each.value.text), []).append(column)
    taken = [
        column
        for (end, said, value), rivals in claims.items()
        for (other_end, __, other_value), others in claims.items()
        if end == other_end and other_value in value  # as "Delivery: 3 days" holds "3 days"
        if any(essence(each.name) <= essence(value) for each in others)
        for column in rivals
        if other_value != value and not essence(column.name) <= essence(said)
    ]
    for (__, said, value), rivals in claims.items():
        if len(rivals) > max(said.count(value), 1):
            named = [each for each in rivals if essence(each.name) <= essence(said)]
            taken += [each for each in rivals if [each] != named]
    return taken


def _as_before(seen: Sighting, document: Document) -> Reading:
    if seen.span is None:
        return Reading()
    at = document.page.text.rfind(seen.header, 0, seen.span[0]) if seen.header else -1
    passage = Passage(document, *seen.span, header=(at, at + len(seen.header)) if at >= 0 else None)
    return Reading(seen.value if seen.value.text else None, passage, seen.basis)
