"""JSON Feed, in the shape that feedparser gives the other kinds."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from research.providers.feeds.trimming import ITEMS_AT_EACH_END
from research.providers.replies import mapping, objects, text


def parse(data: bytes) -> tuple[dict[str, Any], list[dict[str, Any]]] | None:
    """The feed's own fields and its entries. None unless it is a JSON Feed."""
    try:
        feed = mapping(json.loads(data, strict=False))
    except (ValueError, RecursionError):
        return None
    if "jsonfeed.org" not in text(feed.get("version")) or not isinstance(feed.get("items"), list):
        return None
    items = objects(feed["items"])
    del items[ITEMS_AT_EACH_END:-ITEMS_AT_EACH_END]
    return {"title_detail": {"value": text(feed.get("title"))}}, [_entry(item) for item in items]


def _entry(item: dict[str, Any]) -> dict[str, Any]:
    plain = text(item.get("summary")) or text(item.get("content_text"))
    tags = item.get("tags")
    entry: dict[str, Any] = {
        "id": str(item.get("id") or ""),
        "link": text(item.get("url")) or text(item.get("external_url")),
        "title_detail": {"value": text(item.get("title"))},
        "summary_detail": {"value": plain},
        "content": [{"value": text(item.get("content_html")), "type": "html"}],
        "tags": [{"term": str(tag)} for tag in tags] if isinstance(tags, list) else [],
        "enclosures": [
            {"href": text(each.get("url"))} for each in objects(item.get("attachments"))
        ],
    }
    for theirs, ours in (("date_published", "published"), ("date_modified", "updated")):
        with suppress(ValueError, OverflowError):
            entry[f"{ours}_parsed"] = datetime.fromisoformat(text(item.get(theirs))).utctimetuple()
    return entry
