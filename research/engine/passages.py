"""A passage together with the page that it is from."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from language import passages
from language.passages import Span
from research.engine.documents import Document

CAPTION = 60  # characters


@dataclass(frozen=True, eq=False, slots=True)
class Passage:
    """A span of a document's text. The rows of a table know where their header is."""

    document: Document
    start: int
    end: int
    heading: str = ""
    label: str = ""  # the last one above it, such as the term that it defines
    header: Span | None = None

    @property
    def text(self) -> str:
        whole = self.document.page.text
        header = f"{whole[slice(*self.header)]}\n" if self.header else ""
        return header + whole[self.start : self.end]

    @property
    def section(self) -> str:
        return " › ".join(filter(None, (self.heading, self.label)))

    @property
    def quotes(self) -> list[str]:
        """The same as slices of the page's own words, without our marks for lists and code."""
        found = []
        for block in passages.BLOCK.finditer(self.text):
            lines = block[0].split("\n")
            parts = ["\n".join(lines[1:-1])] if block["code"] else lines
            found += [part.removeprefix("- ").strip() for part in parts]
        return list(filter(None, found))

    @property
    def page_number(self) -> int:
        """In a PDF. Otherwise 0."""
        return bisect_right(self.document.page.page_starts, self.start)


def split(document: Document) -> Iterator[Passage]:
    """Without menus, lone captions, and pieces of a long listing, which would mislead."""
    page = document.page
    headings = (line.lstrip("# ") for line in page.text.split("\n") if line.startswith("#"))
    signposts = {*headings, *(link.text for link in page.links)}
    for each in passages.split(page.text, signposts, set(page.menu_starts)):
        words = each.words_in(page.text)
        is_a_caption = len(words) < min(CAPTION, len(page.text) // 20) and words[-1].isalpha()
        if not (each.is_cut_code or (is_a_caption and not any(map(str.isdigit, words)))):
            yield Passage(document, *each.span, each.heading, each.label, each.header)
