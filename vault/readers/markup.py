"""HTML into Markdown, for web pages, Word documents and Evernote notes."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from vault.readers.tidying import tidy


@dataclass(frozen=True)
class Page:
    title: str
    markdown: str


def convert(html: str) -> Page:
    title, visible = tidy(html)
    # With a root tag in front, Beautiful Soup has no warning to print about the text.
    text = _Converter().convert_soup(BeautifulSoup(f"<html>{visible}", "html.parser"))
    lines = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n"))
    return Page(title, re.sub(r"\n{3,}", "\n\n", lines).strip())


class _Converter(MarkdownConverter):
    """Items and rows are written here because the library looks back over all earlier ones."""

    def __init__(self) -> None:
        super().__init__(heading_style=ATX, escape_asterisks=False, escape_underscores=False)
        self._items: Counter[int] = Counter()

    def process_element(self, node: Any, parent_tags: Any = None) -> str:
        if node.name in {"audio", "video"}:
            return ""
        if isinstance(node, Tag) and "--en-task-group:true" in _style(node):
            return ""  # a notice for old versions of Evernote, in place of the tasks
        return super().process_element(node, parent_tags)  # type: ignore[misc]

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {el['alt']} " if el.get("alt") else ""

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if str(el.get("href")).lower().startswith(("http://", "https://", "mailto:")):
            return super().convert_a(el, text, parent_tags) or text  # type: ignore[misc]
        return text

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        bullet = "- "
        if el.parent is not None and el.parent.name == "ol":
            self._items[id(el.parent)] += 1
            start = str(el.parent.get("start"))[:9]
            bullet = (
                f"{self._items[id(el.parent)] + (int(start) - 1 if start.isdecimal() else 0)}. "
            )
        if "--en-checked:" in _style(el):
            text = ("[x] " if "--en-checked:true" in _style(el) else "[ ] ") + text.strip()
        indented = text.strip().replace("\n", "\n" + " " * len(bullet))
        return f"{bullet}{indented}\n" if indented else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {' '.join(text.split())} |"

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        table = id(el.find_parent("table"))
        self._items[table] += 1
        cells = len(el.find_all(["td", "th"], recursive=False))
        return f"|{text}\n" + (f"|{' --- |' * cells}\n" if self._items[table] == 1 else "")

    def convert_en_todo(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ("[x] " if el.get("checked") == "true" else "[ ] ") + text

    def convert_en_crypt(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "[encrypted in Evernote, not imported]"


def _style(tag: Tag) -> str:
    return str(tag.get("style", "")).replace(" ", "")
