"""HTML into Markdown, for web pages, Word documents and Evernote notes."""

import re
from collections import Counter
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import Any

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.element import PreformattedString
from markdownify import ATX, MarkdownConverter

from vault.readers import limits
from vault.readers.outcomes import Unreadable

_MOST_TAGS = 200_000
_DEEPEST = 100
_UNSEEN = {"script", "style", "template", "title", "svg", "iframe", "video", "audio"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"}
_BLOCKS = {"p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4"}
_BROKEN = "Its HTML is damaged. Open it in a browser and save it again."


@dataclass(frozen=True)
class Page:
    title: str
    markdown: str


def convert(html: str) -> Page:
    if html.count("<") > _MOST_TAGS:
        raise Unreadable(limits.TOO_COMPLEX)
    survey = _Survey()
    try:
        survey.run(html)
        if survey.deepest > _DEEPEST:
            text = re.sub(r"\n\s+", "\n", "".join(survey.text))
        else:
            # With a root tag in front, Beautiful Soup has no warning to print about the text.
            text = _Converter().convert_soup(BeautifulSoup(f"<html>{html}", "html.parser"))
    except (AssertionError, ParserRejectedMarkup, ValueError):
        raise Unreadable(_BROKEN) from None
    lines = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n"))
    return Page(survey.title.strip(), re.sub(r"\n{3,}", "\n\n", lines).strip())


class _Survey(HTMLParser):
    """A cheap pass before a tree is built. Its plain text serves for pages nested too deeply.

    Those are mostly old pages that never close a paragraph.
    """

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.text: list[str] = []
        self.deepest = 0
        self._length = 0
        self._open: list[str] = []
        self._inside: Counter[str] = Counter()

    def run(self, html: str) -> None:
        self.feed(html)
        # On closing, the parser searches all that is left once for each unfinished tag.
        if self.rawdata.count("<") > 20 and not (self._inside["script"] or self._inside["style"]):
            raise Unreadable(_BROKEN)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS:
            self.text.append("\n")
        if tag not in _VOID:
            self._open.append(tag)
            self._inside[tag] += 1
            self.deepest = max(self.deepest, len(self._open))

    def handle_endtag(self, tag: str) -> None:
        while self._inside[tag]:
            closed = self._open.pop()
            self._inside[closed] -= 1
            if closed == tag:
                break

    def handle_data(self, data: str) -> None:
        if self._inside["title"] and not self._inside["svg"]:
            self.title = self.title or data
        elif not any(map(self._inside.get, _UNSEEN)) and not self._inside["en-crypt"]:
            self.text.append(data)
            self._length += len(data)
            if self._length > limits.MAX_RECORD_BYTES:
                raise Unreadable(limits.TOO_MUCH_TEXT)


class _Converter(MarkdownConverter):
    """Items and rows are written here because the library looks back over all earlier ones."""

    def __init__(self) -> None:
        super().__init__(heading_style=ATX, escape_asterisks=False, escape_underscores=False)
        self._items: Counter[int] = Counter()

    def process_element(self, node: Any, parent_tags: Any = None) -> str:
        if isinstance(node, PreformattedString) or node.name in _UNSEEN:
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
        return f"\n{bullet}{indented}\n" if indented else ""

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
