"""JSON Feed, in the shape that feedparser gives the other kinds."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from research.providers.feeds.trimming import ITEMS_AT_EACH_END


def parse(data: bytes) -> tuple[dict[str, Any], list[dict[str, Any]]] | None:
    """The feed's own fields and its entries. None unless it is a JSON Feed."""
    try:
        feed = json.loads(data, strict=False)
    except (ValueError, RecursionError):
        return None
    if "jsonfeed.org" not in _text(feed, "version") or not isinstance(feed.get("items"), list):
        return None
    items = [item for item in feed["items"] if isinstance(item, dict)]
    del items[ITEMS_AT_EACH_END:-ITEMS_AT_EACH_END]
    return {"title_detail": {"value": _text(feed, "title")}}, [_entry(item) for item in items]


def _entry(item: dict[str, Any]) -> dict[str, Any]:
    plain = _text(item, "summary") or _text(item, "content_text")
    entry: dict[str, Any] = {
        "id": str(item.get("id") or ""),
        "link": _text(item, "url") or _text(item, "external_url"),
        "title_detail": {"value": _text(item, "title")},
        "summary_detail": {"value": plain},
        "content": [{"value": _text(item, "content_html"), "type": "html"}],
        "tags": [{"term": str(tag)} for tag in _list(item, "tags")],
        "enclosures": [{"href": _text(each, "url")} for each in _list(item, "attachments")],
    }
    for theirs, ours in (("date_published", "published"), ("date_modified", "updated")):
        with suppress(ValueError, OverflowError):
            entry[f"{ours}_parsed"] = datetime.fromisoformat(_text(item, theirs)).utctimetuple()
    return entry


def _text(node: Any, key: str) -> str:
    return value if isinstance(node, dict) and isinstance(value := node.get(key), str) else ""


def _list(node: dict[str, Any], key: str) -> list[Any]:
    return value if isinstance(value := node.get(key), list) else []
