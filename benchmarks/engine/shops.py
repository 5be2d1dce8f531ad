"""Prices on real product pages, and which edits of those pages a watch tells. It uses no model.

The folder `shops` has the pages as .html.gz, and an `index.json` with the `page`, `site`, `prices`
and the prices' `spellings` of each. The shops are split in two by a hash of their names.
"""

import gzip
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import extruct
import price_parser

from benchmarks.engine import watching
from benchmarks.engine.bench import Bench
from benchmarks.figures import Figure, require
from filetext.web import documents
from research.engine.documents import Document
from research.tracking import walls
from research.tracking.in_pages import TrackedPage
from research.tracking.naming import Names
from research.tracking.tables import Column, Row, Table, Type

TABLE = Table((Row("Pasted", "row", "page"),), (Column("Price", Type.NUMBER, key="price"),))
EDITS = 3  # cosmetic ones for each page, which take their kinds in turn
HALVES = ("development", "held-out")


def prices(bench: Bench) -> Iterator[Figure]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    asked = 0
    for _, half, entry, source in _pages(bench):
        document = watching.read(source)
        asked += bool(document and walls.words_to_confirm(document.page))
        for reader, found in (("", _price(document)), ("extruct ", _baseline(source))):
            outcome = "empty" if found is None else "right" if found in entry["prices"] else "wrong"
            for group in (half, "all"):
                counts[f"{reader}{group}"][outcome] += 1
    for group in (*HALVES, "all"):
        own, pages = counts[group], counts[group].total()
        yield Figure(f"{group}: price F1 on {pages} pages {dict(own)}", _f1(own), at_least=0.85)
        yield Figure(f"{group}: the same by extruct alone", _f1(counts[f"extruct {group}"]))
        yield Figure(f"{group}: wrong prices", 100 * own["wrong"] / pages, "%", at_most=5)
    yield Figure("pages that a watch would ask its person to confirm", asked)


def edits(bench: Bench) -> Iterator[Figure]:
    told: dict[tuple[str, str], list[bool]] = defaultdict(list)
    kinds, mailed = list(watching.COSMETIC.items()), []
    for number, half, entry, source in _pages(bench):
        plain = watching.edited(source, lambda *_: None, 0)
        if (before := watching.read(plain)) is None:
            continue
        outcomes = []
        if (repriced := _repriced(plain, entry["spellings"])) != plain:
            outcomes.append(("price", watching.is_told(before, watching.read(repriced))))
        for name, edit in (kinds[(EDITS * number + n) % len(kinds)] for n in range(EDITS)):
            outcomes.append(("cosmetic", watching.is_mailed(source, edit)))
            mailed += [name] * outcomes[-1][1]
        for kind, is_told in outcomes:
            told[half, kind].append(is_told)
            told["all", kind].append(is_told)
    for group in (*HALVES, "all"):
        real, cosmetic = told[group, "price"], told[group, "cosmetic"]
        share = [100 * sum(each) / (len(each) or 1) for each in (real, cosmetic)]
        yield Figure(f"{group}: edited prices told, of {len(real)}", share[0], "%", at_least=97)
        what = f"{group}: cosmetic edits mailed, of {len(cosmetic)}"
        yield Figure(f"{what} {mailed if group == 'all' else ''}", share[1], "%", at_most=3)


def _pages(bench: Bench) -> Iterator[tuple[int, str, dict[str, Any], str]]:
    folder = bench.data.folder / "shops"
    require((folder / "index.json").is_file(), f"there is no index.json in {folder}")
    index = json.loads((folder / "index.json").read_text())
    for number, entry in enumerate(index[: bench.setup.scaled(len(index), at_least=2)]):
        data = gzip.decompress((folder / entry["page"]).read_bytes())
        half = HALVES[hashlib.sha256(entry["site"].encode()).digest()[0] % 2]
        yield number, half, entry, documents.decode(data, "", is_html=True)


def _price(document: Document | None) -> float | None:
    finds = TrackedPage(document, Names(TABLE), "page").finds() if document else []
    return next((float(e.value.number) for e in finds if e.value.number is not None), None)


def _baseline(source: str) -> float | None:
    """The first price in the page's markup."""
    syntaxes = ["json-ld", "microdata", "opengraph"]
    data = extruct.extract(
        source.encode(), watching.URL, syntaxes=syntaxes, uniform=True, errors="ignore"
    )
    keys = r'"(?:price|lowPrice|(?:og|product):price:amount)": \[?("[^"]*\d[^"]*"|[\d.]+)'
    found = re.search(keys, json.dumps(data, ensure_ascii=False))
    return price_parser.Price.fromstring(found[1]).amount_float if found else None


def _f1(counts: Counter[str]) -> float:
    """A wrong price is both a false find and a miss."""
    return 2 * counts["right"] / (counts["right"] + counts["wrong"] + counts.total())


def _repriced(source: str, spellings: list[str]) -> str:
    """Only in the text, so that the page's data goes on giving the old price."""

    def edit(tree: watching.Tree, turn: int) -> None:
        for spelling in spellings:
            other = str(int(spelling[0]) % 9 + 1) + spelling[1:]
            pattern = re.compile(rf"(?<![\d.,]){re.escape(spelling)}(?!\d)")
            for each in tree.xpath("//body//*"):
                if each.text and each.tag != "script":
                    each.text = pattern.sub(other, each.text)
                each.tail = each.tail and pattern.sub(other, each.tail)

    edited = watching.edited(source, edit, 0)
    return source if edited == watching.edited(source, lambda *_: None, 0) else edited
