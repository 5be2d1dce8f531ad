"""Cells read from other people's documents, beside the first fitting value in BM25's best line.

With --chat, the chat model reads twenty documents of each public set, and all of the offers.
"""

import gzip
import json
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path

from benchmarks.engine.bench import Bench, small_models
from benchmarks.figures import Figure
from filetext.pages import Page
from language.index import Index
from research.engine.assignment import STANDARD, Assignment, Kit
from research.engine.documents import Document
from research.engine.steps import NoJournal
from research.tracking import candidates, values
from research.tracking.lines import Lines
from research.tracking.reading import CellReader, Reading
from research.tracking.results import Value
from research.tracking.tables import Column, Type
from vault import readers

WITH_A_MODEL = 20
LAW, DAY = Column("Governing law"), Column("Effective date", Type.DATE)
TOTAL, PRICE = Column("Total", Type.MONEY), Column("Price", Type.MONEY)
DELIVERY = Column("Delivery time")

# A document, a column, and what tells whether a value is right. None where no value is.
Case = tuple[Lines, Column, Callable[[Value], bool] | None]


def contracts(bench: Bench) -> Iterator[Figure]:
    """The first half was looked at while the rules were written."""
    with gzip.open(bench.data.folder / "kleister-nda.jsonl.gz") as file:
        found = [json.loads(line) for line in file]
    half = len(found) // 2
    groups = {"development": found[:half], "held-out": found[half:]}
    for name, group in (
        {"held-out": found[-WITH_A_MODEL:]}.items() if bench.chat else groups.items()
    ):
        labelled = [(_lines("", e["text"]), dict(_labels(e["labels"]))) for e in group]
        laws = [
            (lines, labels["jurisdiction"])
            for lines, labels in labelled
            if "jurisdiction" in labels
        ]
        cases: list[Case] = [(lines, LAW, _has(law)) for lines, law in laws]
        days = ((lines, labels.get("effective_date")) for lines, labels in labelled)
        cases += [(lines, DAY, _is(day) if day else None) for lines, day in days]
        readings = _read(bench, cases)
        for reader, read in (("", readings), ("baseline: ", [_baseline(*c[:2]) for c in cases])):
            quotes = (" ".join(each.passage.text.split()) if each.passage else "" for each in read)
            hits = sum(
                law.casefold() in q.casefold() for (_, law), q in zip(laws, quotes, strict=False)
            )
            label = f"{name}: {reader}the law is in the value or the quote, of {len(laws)}"
            yield Figure(
                label,
                100 * hits / len(laws),
                "%",
                at_least=None if reader else 95 if bench.chat else 85,
            )
        yield from _judged(bench, f"{name}: laws", cases[: len(laws)], readings[: len(laws)], None)
        yield from _judged(
            bench, f"{name}: effective dates", cases[len(laws) :], readings[len(laws) :]
        )


def receipts(bench: Bench) -> Iterator[Figure]:
    folder = bench.data.folder / "receipts"
    index = json.loads((folder / "index.json").read_text())
    totals = {name: Decimal(re.sub(r"[^\d.]", "", each["total"])) for name, each in index.items()}
    cases: list[Case] = [
        (_imported(folder / name), TOTAL, _amounts_to(total))
        for name, total in list(totals.items())[: WITH_A_MODEL if bench.chat else None]
    ]
    yield from _judged(bench, "totals", cases, _read(bench, cases))


def offers(bench: Bench) -> Iterator[Figure]:
    """Made up by a model, and looked at while the rules were written."""
    folder = bench.data.folder.parent / "cases"
    right, cases = json.loads((folder / "offers.json").read_text()), list[Case]()
    for path in sorted((folder / "offers").iterdir()):
        lines, said = _imported(path), right[path.stem.split()[0]]
        price = values.read(f"{said['price']} EUR", PRICE)
        is_given = bool(re.search(r"\d|week|month", said["delivery"]))
        cases.append((lines, PRICE, _amounts_to(price.number if price else None)))
        cases.append((lines, DELIVERY, _has(said["delivery"]) if is_given else None))
    readings = _read(bench, cases)
    for reader, read in (("", readings), ("baseline: ", [_baseline(*c[:2]) for c in cases])):
        good = [_is_right(c, e) or not (c[2] or e.value) for c, e in zip(cases, read, strict=True)]
        both = sum(good[n] and good[n + 1] for n in range(0, len(good), 2))
        least = None if reader else 28 if bench.chat else 18
        yield Figure(
            f"{reader}offers with both values right, of {len(good) // 2}", both, at_least=least
        )
    yield from _judged(bench, "prices and times", cases, readings, None)


def _read(bench: Bench, cases: Sequence[Case]) -> list[Reading]:
    def read(case: Case) -> Reading:
        reader = CellReader(Assignment("", "", STANDARD), Kit(NoJournal(), bench.chat), 1)
        reading = reader.read([case[0]], case[1])
        assert not reader.notices, reader.notices
        return reading

    with small_models(), ThreadPoolExecutor(len(cases) if bench.chat else 1) as threads:
        return list(threads.map(read, cases))


def _judged(
    bench: Bench,
    name: str,
    cases: Sequence[Case],
    readings: Sequence[Reading],
    least: int | None = 50,
) -> Iterator[Figure]:
    """A value where the labels have none counts as wrong."""
    labelled = sum(bool(is_right) for *_, is_right in cases)
    for reader, read in (("", readings), ("baseline: ", [_baseline(*c[:2]) for c in cases])):
        right = sum(map(_is_right, cases, read))
        wrong = sum(bool(each.value and not each.value.doubt) for each in read) - right
        target = None if reader or not least else 85 if bench.chat else least
        most = None if reader else 5 if bench.chat else 10
        yield Figure(
            f"{name}: {reader}{right} right of {labelled}",
            100 * right / labelled,
            "%",
            at_least=target,
        )
        yield Figure(
            f"{name}: {reader}{wrong} wrong in {len(cases)} cells",
            100 * wrong / len(cases),
            "%",
            at_most=most,
        )


def _is_right(case: Case, reading: Reading) -> bool:
    return bool(case[2] and reading.value and not reading.value.doubt and case[2](reading.value))


def _baseline(lines: Lines, column: Column) -> Reading:
    index = Index[int]()
    index.add((place, "", lines.said(line)) for place, line in enumerate(lines.all))
    for place in index.search(column.name, 1):
        said = lines.said(line := lines.all[place])
        spans = (
            [] if column.type == Type.TEXT else candidates.spans_in(said, column, lines.language)
        )
        written = said[slice(*spans[0])] if spans else said.partition(": ")[2]
        return Reading(values.read(written, column), lines.passage(line))
    return Reading()


def _labels(labels: str) -> Iterator[tuple[str, str]]:
    pairs = (each.partition("=") for each in labels.split())
    return ((name, value.replace("_", " ")) for name, _, value in pairs)


def _has(words: str) -> Callable[[Value], bool]:
    return lambda value: words.casefold() in value.text.casefold()


def _is(key: str) -> Callable[[Value], bool]:
    return lambda value: value.key == key


def _amounts_to(number: Decimal | None) -> Callable[[Value], bool]:
    return lambda value: value.number == number


def _imported(path: Path) -> Lines:
    found = chain.from_iterable(readers.open_uploads([(path.name, path.read_bytes())]))
    note = next((each for each in found if isinstance(each, readers.Note)), None)
    return _lines(note.title, note.body) if note else _lines("", "")


def _lines(title: str, text: str) -> Lines:
    return Lines(Document(Page("", title, text), datetime.now(UTC)))
