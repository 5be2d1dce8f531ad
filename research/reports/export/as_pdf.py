"""A PDF: pandoc writes Typst markup, and the typesetter compiles it."""

import re
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element

from language.translation import gettext as _
from research.reports.content import Source
from research.reports.export.document import Document
from research.reports.export.pandoc_tree import (
    PLAIN,
    Node,
    PandocTree,
    describe,
    has_long_cells,
    longest_word,
    node,
    words,
)
from research.reports.export.programs import pandoc, run
from research.reports.wording import ENGLISH, Wording

TYPESETTER = Path(__file__).with_name("typesetter.py")
# In points: the widths that the template gives a table, and the size of its type.
TEXT_WIDTH, PAGE_WIDTH, TURNED_WIDTH = 447, 527, 728
TABLE_SIZE, SMALLEST_UPRIGHT = 9.5, 7
LETTER_WIDTH = 0.52  # in font sizes, enough for bold type and for figures
LONGEST_WORD = 22
BETWEEN_FORMULAS = "\x1e"
# Typst is a programming language that can import packages. This is all the code that pandoc needs
# for spacing, large brackets and boxes, and a formula with any other is printed as it was typed.
HARMLESS_CODE = re.compile(
    r"\\.|#h\(-?[\d.]+em\)(?![.(\[])|#none(?![\w.(\[])"
    r"|#scale\(x: \d+%, y: \d+%\)\[|#box\(stroke: black, inset: 3pt, \[\$"
)
CODE = re.compile(r"#|\bstd\b")
# pandoc still writes the names that these symbols had before Typst 0.14.
RENAMED = {
    r"\bsect\b": "inter",
    r"\b(plus|minus|times|dot|div|ast|backslash|perp|lt|gt)\.circle\b": r"\1.o",
    r"\bplanck\.reduce\b": "planck",
    r"\b(bracket|brace|paren)\.([lr])\.double\b": r"\1.stroked.\2",
}


def as_pdf(document: Document, font_dirs: Sequence[Path]) -> bytes:
    tree = document.tree()
    writer = TypstTree(document.content.sources, document.wording)
    writer.body = tree.body
    blocks = writer.blocks(tree.body) + writer.source_list()
    job = {
        "template": files("research.reports.export").joinpath("report.typ").read_text("utf-8"),
        "body": pandoc(blocks, "typst").decode(),
        "formulas": _typst_formulas(writer.maths),
        "font_dirs": [str(folder) for folder in font_dirs],
        "no_font": _(
            "Some characters print as boxes, because this server has no font for: %(scripts)s. "
            "Export as Word or HTML instead, or ask the operator to install a font that has them, "
            "such as one of the Noto family."
        ),
        "script_names": {"Common": _("emoji or symbols"), "Han": _("Han (Chinese, Japanese)")},
        "inputs": {
            "title": tree.title or document.title,
            "byline": document.byline,
            "notices": document.notices,
            "language": document.language or "en",
            "chart": document.wording.chart,
            "tex": writer.tex,
            "has_long_cells": has_long_cells(tree.body),
        },
    }
    # This folder is all that Typst can read. The text itself only ever goes through pipes.
    with TemporaryDirectory(prefix="nightbrief-") as root:
        for n, chart in enumerate(document.charts):
            Path(root, f"chart-{n}").write_bytes(chart.data)
        return run([sys.executable, "-P", str(TYPESETTER), root], job)


class TypstTree(PandocTree):
    def __init__(self, sources: tuple[Source, ...], wording: Wording = ENGLISH) -> None:
        super().__init__(sources, wording)
        self.body: Element | None = None  # only a table right in it can have a page of its own
        self.maths: list[Node] = []
        self.tex: list[str] = []

    def citation(self, sources: list[Source]) -> list[Node]:
        return [_typst(f"#cites({', '.join(str(source.number) for source in sources)});")]

    def formula(self, math: Node, tex: str) -> Node:
        self.maths.append(math)
        self.tex.append(tex)
        return _typst(f"#formula({len(self.maths) - 1});")

    def chart(self, n: int) -> Node:
        return _raw(f"#chart({n})")

    def blocks(self, parent: Element) -> list[Node]:
        """A table whose words do not fit takes the margins, smaller type, or a turned page."""
        blocks: list[Node] = []
        for element, block in zip(parent, super().blocks(parent), strict=True):
            if element.tag != "table":
                blocks.append(block)
                continue
            needed = sum(map(_least_width, zip(*element.iter("tr"), strict=True)))
            room, wrapper = TEXT_WIDTH, "upright"
            if parent is self.body and needed * SMALLEST_UPRIGHT > PAGE_WIDTH:
                room, wrapper = TURNED_WIDTH, "turned"
            elif parent is self.body and needed * TABLE_SIZE > TEXT_WIDTH:
                room, wrapper = PAGE_WIDTH, "widened"
            size = f"#sized-table({min(TABLE_SIZE, room / needed):.2f}pt)["
            # A heading goes along, or it would be left behind on the page before.
            goes_along = wrapper == "turned" and blocks and blocks[-1]["t"] == "Header"
            heading = [blocks.pop()] if goes_along else []
            blocks += [_raw(f"#{wrapper}["), *heading, _raw(size), block, _raw("]]")]
        return blocks

    def widths(self, columns: list[tuple[Element, ...]]) -> list[float]:
        """Each gets room for its longest word. Only what is left goes to those that say most."""
        least, wanted = list(map(_least_width, columns)), super().widths(columns)
        room = max(0, TEXT_WIDTH / TABLE_SIZE - sum(least))
        return [n + room * share / sum(wanted) for n, share in zip(least, wanted, strict=True)]

    def source_list(self) -> list[Node]:
        if not self.sources:
            return []
        call = [_typst("#sources(")]
        for n, source in self.sources.items():
            call += [
                _typst(f"({n}, [#[];"),
                *describe(source, self.wording, with_url=True),
                _typst("]),"),
            ]
        return [
            node("Header", [1, PLAIN, words(self.wording.sources)]),
            node("Para", [*call, _typst(")")]),
        ]


def _least_width(column: tuple[Element, ...]) -> float:
    """In font sizes, with its margins. The template lets a longer word break."""
    return LETTER_WIDTH * min(longest_word(column) + 1, LONGEST_WORD) + 1.3


def _raw(code: str) -> Node:
    return node("RawBlock", ["typst", code])


def _typst(code: str) -> Node:
    return node("RawInline", ["typst", code])


def _typst_formulas(maths: list[Node]) -> list[str | None]:
    if not maths:
        return []
    blocks = [node("Para", [math, _typst(BETWEEN_FORMULAS)]) for math in maths]
    written = pandoc(blocks, "typst").decode().split(BETWEEN_FORMULAS)[:-1]
    return [_checked(formula.strip()) for formula in written]


def _checked(formula: str) -> str | None:
    is_formula = formula.startswith("$") and formula.endswith("$") and "$<" not in formula[1:]
    if not is_formula or CODE.search(HARMLESS_CODE.sub(" ", formula)):
        return None
    for old, new in RENAMED.items():
        # Quoted parts are the formula's own words.
        parts = re.split(r'("(?:[^"\\]|\\.)*")', formula)
        formula = "".join(p if n % 2 else re.sub(old, new, p) for n, p in enumerate(parts))
    return formula
