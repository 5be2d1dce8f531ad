"""JSON and XML as a page's text, in which the order of keys and attributes leaves no trace."""

import json
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lxml import etree

from filetext import text
from filetext.pages import Page, Unreadable
from language.translation import gettext_noop

NAMING_KEYS = ("name", "title", "label", "sku", "id", "key", "code")


def read_json(source: str, url: str) -> Page:
    try:
        return _page(json.loads(source, parse_float=Decimal, strict=False), url)
    except (ValueError, ArithmeticError, RecursionError):
        raise Unreadable(gettext_noop("It is not valid JSON.")) from None


def read_xml(data: bytes, url: str) -> Page:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return _page(_plain(etree.fromstring(data.lstrip(), parser)), url)
    except (etree.XMLSyntaxError, RecursionError):
        raise Unreadable(gettext_noop("It is not valid XML.")) from None


def _plain(element: etree._Element) -> Any:
    children = defaultdict(list)
    for child in element.iterchildren("*"):
        children[etree.QName(child).localname].append(_plain(child))
    own = text.one_line(" ".join(element.xpath("text()")))
    fields: dict[str, Any] = {f"@{etree.QName(k).localname}": v for k, v in element.items()}
    fields |= {name: each if each[1:] else each[0] for name, each in children.items()}
    return fields | ({etree.QName(element).localname: own} if own else {}) if fields else own


def _page(data: Any, url: str) -> Page:
    written, is_cut = text.within_limit(_blocks(data, ()))
    return Page(url, text.file_name(url), "\n\n".join(written) or "- (empty)", is_cut=is_cut)


def _blocks(data: Any, path: tuple[str, ...]) -> Iterator[str]:
    """An object is a section, under its name and not its place in a list."""
    if isinstance(data, dict):
        names = {key.lstrip("@").lower(): value for key, value in sorted(data.items())}
        name = next((names[k] for k in NAMING_KEYS if isinstance(names.get(k), str | int)), "")
        path = (*path, str(name)[:100]) if name != "" else path
        fields = [(key.lstrip("@"), data[key]) for key in sorted(data)]
    else:
        fields = [("", each) for each in (data if isinstance(data, list) else [data])]
    nested = [(key, each) for key, each in fields if each and isinstance(each, dict | list)]
    lines = [
        text.one_line(f"- {key}: {_written(each)}" if key else f"- {_written(each)}")
        for key, each in fields
        if not (each and isinstance(each, dict | list))
    ]
    if lines and path:
        yield f"## {text.one_line(' › '.join(path))}"
    if lines:
        yield "\n".join(lines)
    for key, each in nested:
        yield from _blocks(each, (*path, key) if key else path)


def _written(value: Any) -> str:
    if isinstance(value, Decimal):
        plain = f"{value:f}" if abs(value.adjusted()) < 30 else str(value)
        return plain.rstrip("0").rstrip(".") if "." in plain and "E" not in plain else plain
    return text.one_line(value) if isinstance(value, str) else json.dumps(value)
