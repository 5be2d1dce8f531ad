"""HTML into Markdown, for saved pages, Word documents, books, emails and Evernote notes."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from bs4 import BeautifulSoup, NavigableString, Tag
from markdownify import ATX, MarkdownConverter

from filetext import grids
from filetext.converters import Converted, left_out
from filetext.decoding import decode
from filetext.text import lowered, raised
from filetext.tidying import tidy

UNREAD = {"img": "picture", "svg": "picture", "audio": "recording", "video": "video"}
UNREAD |= {"iframe": "embedded page"}
TICKS = {True: "[x] ", False: "[ ] "}
# As Notion, Google Keep and Bear write a ticked and an empty box.
TICK_CLASSES = {"checkbox-on": True, "checkbox-off": False}
TICK_CLASSES |= {"todo-checked": True, "todo-unchecked": False}
ROW_GROUPS = ("thead", "tbody", "tfoot", "form")

_CODE = re.compile(r"^(`{3,})[^`\n]*\n.*?\n\1$|\n{3,}", re.MULTILINE | re.DOTALL)


def read(data: bytes) -> Converted:
    html, remarks = decode(data, is_html=True)
    page = convert(html)
    return replace(page, remarks=remarks + page.remarks)


def convert(html: str, unread: Counter[str] | None = None) -> Converted:
    """What is left out is counted in `unread` too."""
    title, visible = tidy(html)
    unread = Counter() if unread is None else unread
    # With a root tag in front, Beautiful Soup has no warning to print about the text.
    text = _Converter(unread).convert_soup(BeautifulSoup(f"<html>{visible}", "html.parser"))
    lines = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n"))
    tight = _CODE.sub(lambda found: found[0] if found[1] else "\n\n", lines)
    return Converted(title, tight.strip(), left_out(unread))


class _Converter(MarkdownConverter):
    """Items and rows are written here because the library looks back over all earlier ones."""

    def __init__(self, unread: Counter[str]) -> None:
        super().__init__(heading_style=ATX, escape_asterisks=False, escape_underscores=False)
        self._items: Counter[int] = Counter()
        self._unread = unread

    def process_element(self, node: Any, parent_tags: Any = None) -> str:
        if not isinstance(node, Tag):
            return super().process_element(node, parent_tags)  # type: ignore[misc]
        if node.name in UNREAD:
            self._unread[UNREAD[node.name]] += 1
            return f" {node['alt']} " if node.get("alt") else ""
        style, classes = _style(node), node.get_attribute_list("class")
        if "--en-task-group:true" in style:
            return ""  # a notice for old versions of Evernote, in place of the tasks
        if "-en-codeblock:true" in style:
            return _fenced(_lines(node))
        if node.name == "table":
            return self._table(node, parent_tags or set())
        if node.name == "math":
            return f" {_formula(node)} "
        text = super().process_element(node, parent_tags)  # type: ignore[misc]
        if ticks := [TICK_CLASSES[name] for name in classes if name in TICK_CLASSES]:
            if node.name == "li":
                return text.replace("- ", f"- {TICKS[ticks[0]]}", 1)
            return TICKS[ticks[0]] + text.strip()
        if "selected-value" in classes:  # Notion's tags touch each other
            return f"{text}, " if isinstance(node.next_sibling, Tag) else text
        if shift := re.search("vertical-align:(super|sub)", style):
            return text if node.name in ("sup", "sub") else _SHIFTS[shift[1]](text)
        return text

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if str(el.get("href")).lower().startswith(("http://", "https://", "mailto:")):
            return super().convert_a(el, text, parent_tags) or text  # type: ignore[misc]
        return "" if text == "↑" else text  # it leads back from a footnote

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        link = el.find("a") or el.find_parent("a")
        is_a_note = isinstance(link, Tag) and str(link.get("href")).startswith("#")
        return f"[{text}]" if is_a_note and re.fullmatch(r"\d[\d, ]*", text) else raised(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return lowered(text)

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        kind = str(el.get("type", "text")).lower()
        if kind in ("checkbox", "radio"):
            return TICKS[el.has_attr("checked")]
        is_shown = kind not in ("hidden", "password", "submit", "button", "reset")
        return f" {el['value']} " if is_shown and el.get("value") else ""

    def convert_select(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        chosen = el.find_all("option", selected=True) or el.find_all("option", limit=1)
        return f" {', '.join(option.get_text().strip() for option in chosen)} "

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _fenced(_lines(el))

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        bullet = "- "
        if el.parent is not None and el.parent.name == "ol":
            self._items[id(el.parent)] += 1
            start = str(el.parent.get("start"))[:9]
            bullet = (
                f"{self._items[id(el.parent)] + (int(start) - 1 if start.isdecimal() else 0)}. "
            )
        if "--en-checked:" in _style(el):
            text = TICKS["--en-checked:true" in _style(el)] + text.strip()
        text = re.sub(r"\A\s*(\[[x ]\])\s+", r"\1 ", text)
        indented = text.strip().replace("\n", "\n" + " " * len(bullet))
        return f"{bullet}{indented}\n" if indented else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{text} "  # outside a table

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{text}\n\n"

    def convert_en_todo(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return TICKS[el.get("checked") == "true"] + text

    def convert_en_crypt(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "[encrypted in Evernote, not imported]"

    def _table(self, table: Tag, parent_tags: set[str]) -> str:
        def text_of(node: Any, *inside: str) -> str:
            return self.process_element(node, parent_tags | {"table", *inside}).strip()

        rows, others = _rows(table)
        cells = [row.find_all(["td", "th"], recursive=False) for row in rows]
        blocks = [text_of(other) for other in others]
        if table.find("table") and not any(cell.name == "th" for row in cells for cell in row):
            # It only lays out the page, as in an email.
            blocks += [text_of(cell) for row in cells for cell in row]
        else:
            depth = next((n for n, row in enumerate(cells) if not _is_header(row)), 0)
            laid_out = grids.lay_out(
                [
                    [
                        grids.Cell(
                            text_of(cell, "tr"),
                            grids.span(cell.get("colspan")) or 1,
                            grids.span(cell.get("rowspan")) or len(rows),
                            repeats_across=number < depth,
                        )
                        for cell in row
                    ]
                    for number, row in enumerate(cells)
                ]
            )
            blocks.append(grids.as_markdown(grids.with_one_header(laid_out, depth)))
        return "\n\n{}\n\n".format("\n\n".join(filter(None, blocks)))


_SHIFTS = {"super": raised, "sub": lowered}


def _rows(parent: Tag) -> tuple[list[Tag], list[Any]]:
    """A table's rows, and whatever else stands in it, such as a caption."""
    rows: list[Tag] = []
    others: list[Any] = []
    for child in sorted(parent.children, key=lambda each: getattr(each, "name", "") == "tfoot"):
        if isinstance(child, Tag) and child.name in ROW_GROUPS:
            more_rows, more = _rows(child)
            rows += more_rows
            others += more
        elif isinstance(child, Tag) and child.name == "tr":
            rows.append(child)
            others += [c for c in child.children if getattr(c, "name", "") not in ("td", "th")]
        else:
            others.append(child)
    return rows, others


def _is_header(row: list[Tag]) -> bool:
    return all(cell.name == "th" or not cell.get_text().strip() for cell in row)


def _lines(node: Any) -> str:
    """With every space, and a line for each block."""
    if isinstance(node, NavigableString):
        return str(node)
    text = "\n" if node.name == "br" else "".join(map(_lines, node.children))
    return f"{text}\n" if node.name in ("div", "p") and not text.endswith("\n") else text


def _fenced(code: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    code = code.strip("\n")
    return f"\n\n{fence}\n{code}\n{fence}\n\n" if code.strip() else ""


def _formula(node: Any) -> str:
    """MathML on one line, or the TeX that it was made from."""
    if isinstance(node, NavigableString):
        return node.strip()
    if tex := node.get("alttext"):
        return str(tex)
    parts = [text for child in node.children if (text := _formula(child))]
    terms = [part if re.fullmatch(r"[\w.,]+", part) else f"({part})" for part in parts]
    if node.name == "semantics":
        return parts[0] if parts else ""
    if node.name in ("msqrt", "mroot"):
        return f"√({', '.join(parts)})"
    signs = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "munderover": "_^"}
    if (between := signs.get(node.name)) and len(terms) == len(between) + 1:
        return terms[0] + "".join(map(str.__add__, between, terms[1:]))
    return {"mtable": "; ", "mtr": ", "}.get(node.name, "").join(parts)


def _style(tag: Tag) -> str:
    return str(tag.get("style", "")).replace(" ", "")
