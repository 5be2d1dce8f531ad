"""Rendering a report for a page. That is slow, so the latest results are kept in memory."""

from functools import lru_cache

from research.reports.content import Content
from research.reports.render import Rendered, render
from vault.memory import Memory

_renderers = Memory(lambda: lru_cache(maxsize=24)(render), people=16)


def rendered(
    owner_id: int,
    content: Content,
    chart_urls: tuple[str, ...] = (),
    prefix: str = "",
    snapshot_urls: tuple[tuple[int, str], ...] = (),
) -> Rendered:
    return _renderers.of(owner_id)(content, chart_urls, prefix, snapshot_urls)
