"""Rewrites HTML as it is found into a small, balanced document, in one pass.

Building and converting a tree is slow, and for unclosed tags quadratic, so limits are held here.
"""

from collections import Counter
from html import escape
from html.parser import HTMLParser

from filetext import limits
from filetext.pages import Unreadable
from language.translation import gettext_noop

_DAMAGED = gettext_noop("Its HTML is damaged. Open it in a browser and save it again.")

_MOST_TAGS = 200_000
_DEEPEST = 60
_ATTRIBUTES = {"alt", "alttext", "checked", "class", "colspan", "href", "rowspan", "selected"}
_ATTRIBUTES |= {"start", "style", "type", "value"}
_UNSEEN = {"audio", "en-crypt", "iframe", "script", "style", "svg", "template", "title", "video"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"}
_INLINE = {"a", "b", "code", "em", "font", "i", "span", "strong", "sub", "sup", "u"}
_INDENTING = ("blockquote", "dd", "li")
_CELLS = {"p", "td", "th"}
_IMPLIED_ENDS = {
    "p": {"p"},
    "li": {"p", "li"},
    "dt": {"p", "dd", "dt"},
    "dd": {"p", "dd", "dt"},
    "option": {"option"},
    "td": _CELLS,
    "th": _CELLS,
    "tr": {*_CELLS, "tr"},
    **{group: {*_CELLS, "tr", "thead", "tbody"} for group in ("tbody", "tfoot")},
}


def tidy(html: str) -> tuple[str, str]:
    """The page's title, and the HTML of what a reader would see."""
    if html.count("<") > _MOST_TAGS:
        raise Unreadable(limits.TOO_COMPLEX)
    tidier = _Tidier()
    try:
        tidier.feed(html)
        # On closing, the parser searches all that is left once for each unfinished tag.
        if tidier.rawdata.count("<") > 20 and not tidier.cdata_elem:
            raise Unreadable(_DAMAGED)
        tidier.close()
    except (AssertionError, ValueError):
        raise Unreadable(_DAMAGED) from None
    return tidier.title.strip(), "".join(tidier.pieces)


class _Tidier(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.pieces: list[str] = []
        self._length = 0
        self._open: list[tuple[str, bool]] = []  # each tag, and whether it was written
        self._inside: Counter[str] = Counter()
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and self._open[-1][0] in _IMPLIED_ENDS.get(tag, ()):
            self._close_innermost()
        is_written = not self._unseen and (tag in _VOID or len(self._open) < _DEEPEST)
        if is_written:
            kept = [f' {key}="{escape(value or "")}"' for key, value in attrs if key in _ATTRIBUTES]
            self.pieces.append(f"<{tag}{''.join(kept)}{'/' if tag in _VOID else ''}>")
        elif not self._unseen and tag not in _INLINE:
            self.pieces.append("<br/>")
        if tag not in _VOID:
            self._open.append((tag, is_written))
            self._inside[tag] += 1
            self._unseen += tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        while self._inside[tag] and self._close_innermost() != tag:
            pass

    def handle_data(self, data: str) -> None:
        if self._unseen:
            if self._open[-1][0] == "title" and self._unseen == 1:
                self.title = self.title or data
            return
        indent = 2 * min(sum(self._inside[tag] for tag in _INDENTING), _DEEPEST)
        self._length += len(data.strip()) + indent * data.count("\n")
        if self._length > limits.MAX_TEXT_BYTES:
            raise Unreadable(limits.TOO_MUCH_TEXT)
        self.pieces.append(escape(data if self._inside["pre"] else data.replace("\n", " "), False))

    def _close_innermost(self) -> str:
        tag, is_written = self._open.pop()
        self._inside[tag] -= 1
        self._unseen -= tag in _UNSEEN
        if is_written:
            self.pieces.append(f"</{tag}>")
        return tag
