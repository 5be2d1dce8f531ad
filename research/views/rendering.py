"""Rendering a report for a page. That is slow, so the latest results are kept in memory."""

import threading
from typing import Any

from cachetools import LRUCache, cached, keys
from django.utils.translation import get_language

from research.reports.content import Content
from research.reports.overlay import NOTHING, Overlay
from research.reports.render import Rendered, render
from vault.memory import Memory

BYTES_FOR_A_PERSON = 16 * 2**20
BYTES_IN_ALL = 48 * 2**20
BYTES_FOR_A_CHARACTER = 6  # of HTML, with the report that it was made from


def _key(*args: Any, **kwargs: Any) -> Any:
    return keys.hashkey(get_language(), *args, **kwargs)


def _renderer() -> Any:
    results: LRUCache[Any, Rendered] = LRUCache(
        BYTES_FOR_A_PERSON,
        lambda result: 2000 + BYTES_FOR_A_CHARACTER * len(result.html + result.sources_html),
    )
    return cached(results, _key, threading.Lock())(render)


_renderers = Memory(
    _renderer, people=16, most_bytes=BYTES_IN_ALL, size=lambda each: each.cache.currsize
)


def rendered(
    owner_id: int,
    content: Content,
    chart_urls: tuple[str, ...] = (),
    prefix: str = "",
    snapshot_urls: tuple[tuple[int, str], ...] = (),
    overlay: Overlay = NOTHING,
) -> Rendered:
    with _renderers.of(owner_id) as renderer:
        return renderer(content, chart_urls, prefix, snapshot_urls, overlay=overlay)
