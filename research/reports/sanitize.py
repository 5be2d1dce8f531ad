"""The allow-list that all of a report's HTML passes through. Nothing else calls bleach."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import bleach

from research.reports.links import is_web_url

HTML = {
    "a": {"href", "rel", "title", "class", "aria-label"},
    "code": {"class"},
    "div": {"class", "tabindex", "role", "aria-label"},
    "img": {"src", "alt"},
    "li": {"id", "value"},
    "mark": {"class", "data-mark"},
    "ol": {"class", "start"},
    "pre": {"tabindex", "data-language"},
    "span": {"class", "tabindex"},
    "strong": {"class"},
    "sup": {"class"},
    "td": {"align", "class"},
    "th": {"align", "scope"},
    **{f"h{level}": {"id"} for level in range(2, 7)},
}
BARE_HTML = {"blockquote", "br", "del", "details", "em", "figure", "hr", "p", "summary", "ul"}
VOID = {"br", "hr", "img"}
TABLES = {"table", "tbody", "thead", "tr"}
MATHML = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"),
    *("mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext"),
    *("mtr", "munder", "munderover"),
}
MATHML_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop"),
    *("linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
    *("notation", "rspace", "scriptlevel", "separator", "stretchy", "width"),
}
# A word or a small length, so that a formula cannot spread itself over the page.
MATHML_VALUE = re.compile(r"[a-z -]+|\d(?:\.\d+)?(?:em|ex|pt|px)?")
LONG_TEXT = re.compile(r">[^<>]{4000,}")
OWN_PATH = re.compile(r"/(?![/\\])\S*")
EMBEDDED_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[\w+/=]*")


def sanitize(html: str) -> str:
    cleaner = bleach.Cleaner(
        tags={*HTML, *BARE_HTML, *TABLES, *MATHML},
        attributes=_is_allowed,
        protocols={"http", "https", "data"},
        strip=True,
    )
    # bleach's own walker searches an element's siblings each time it leaves one, which takes
    # quadratic time: twenty seconds for a list of twenty thousand items.
    cleaner.walker = _tokens_inside  # type: ignore[assignment]
    return cleaner.clean(LONG_TEXT.sub(_in_portions, html))


def _in_portions(text: re.Match[str]) -> str:
    """bleach copies a text once for each entity in it. A comment starts a new text, then goes."""
    return re.sub(r"(?:&[^&]*+){1,100}", r"<!---->\g<0>", text[0])


def _tokens_inside(parent: Element) -> Iterator[dict[str, Any]]:
    if parent.text:
        yield {"type": "Characters", "data": parent.text}
    for node in parent:
        if isinstance(node.tag, str):  # A comment's tag is a function.
            tag = {"name": node.tag.rpartition("}")[2], "namespace": None}
            attributes = {(None, name): value for name, value in node.items()}
            if tag["name"] in VOID:
                yield {"type": "EmptyTag", "data": attributes, **tag}
            else:
                yield {"type": "StartTag", "data": attributes, **tag}
                yield from _tokens_inside(node)
                yield {"type": "EndTag", **tag}
        if node.tail:
            yield {"type": "Characters", "data": node.tail}


def _is_allowed(tag: str, name: str, value: str) -> bool:
    if tag in MATHML:
        return name in MATHML_ATTRIBUTES and bool(MATHML_VALUE.fullmatch(value))
    if name not in HTML.get(tag, ()):
        return False
    if name == "href":
        return value.startswith("#") or is_web_url(value) or bool(OWN_PATH.fullmatch(value))
    if name == "src":
        return bool(OWN_PATH.fullmatch(value) or EMBEDDED_IMAGE.fullmatch(value))
    return True
