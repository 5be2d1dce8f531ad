"""One look at a watched page or feed, before it is compared with its last copy."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from datetime import UTC, datetime
from typing import Protocol

from filetext.pages import Page, Unreadable
from openweb.stamps import Stamp
from research.engine.steps import Read
from research.tracking import walls
from research.tracking.watched import FEED, Watched

KEPT_LINKS = 500  # of a feed
# Copies without one hold only the main text. 1 lacks what styles strike, and 2 knows no teasers.
EDITION = 3


@dataclass(frozen=True)
class Looked(Read):
    """Without a `page` or a `failure`, it is as it was."""

    stamp: Stamp = field(default_factory=Stamp)
    lacks_its_price: bool = False
    as_before: Page | None = None  # read as its last copy was, if that is of an older edition
    is_undrawn: bool = False  # though its scripts may add its own price


class Looker(Protocol):
    def look(
        self, url: str, since: Stamp, selector: str = "", *, in_browser: bool, is_a_shop: bool
    ) -> tuple[Page | None, Stamp]:
        """No page if it is as it was. Raises only `Unreadable`."""

    def read(self, url: str) -> Page:
        """Its main text."""


def look(
    looker: Looker,
    read_feed: Callable[[str], Page],
    entry: str,
    since: Stamp,
    stop: threading.Event,
    *,
    is_a_shop: bool,
) -> Looked:
    watched, as_before = address_of(entry), None
    try:
        if entry.startswith(FEED):
            page = read_feed(watched.url)
            return Looked(page=replace(page, links=page.links[:KEPT_LINKS]), at=datetime.now(UTC))
        known = since if since.edition == EDITION else Stamp()
        found, stamp = looker.look(
            watched.url,
            known,
            watched.selector,
            in_browser=watched.in_browser,
            is_a_shop=is_a_shop,
        )
        if found is None:
            return Looked(stamp=stamp)
        page = watched.part_of(found)
    except Unreadable as cause:
        return Looked(str(cause))
    is_of_main_text = known != since and not since.edition
    if is_of_main_text and found.view and stamp.body != since.body and not watched.selector:
        with suppress(Unreadable):
            as_before = watched.part_of(looker.read(watched.url))
    digest = hashlib.sha256(repr((page.text, page.view and astuple(page.view))).encode())
    name = (page.view.subject if page.view else "") or page.title
    stamp = replace(stamp, text=digest.hexdigest(), edition=EDITION, title=name[:120])
    # A change proves nothing, since a queue moves and a teaser's neighbours take turns.
    is_open = (since.words or since.edition < EDITION) and not (watched.heading or watched.selector)
    words = walls.words_to_confirm(page, is_a_shop=is_a_shop) if is_open else ""
    is_unproven = since.may_be_a_wall or since.edition < EDITION
    stamp = replace(
        stamp,
        is_a_teaser=page.is_a_teaser,
        may_be_a_wall=page.may_be_a_wall and is_unproven and bool(words),
        words=words,
    )
    is_as_it_was = (stamp.text, stamp.is_a_teaser) == (since.text, since.is_a_teaser)
    fresh = None if is_as_it_was else replace(page, links=())
    lacks = is_undrawn = False
    # With a digest of its bytes, no browser has drawn it.
    if (view := page.view) and view.needs_browser(is_a_shop=is_a_shop) and stamp.body:
        lacks = not view.own_price and (view.is_unfinished or not view.prices)
        is_undrawn = is_a_shop and not view.own_price
        stamp = replace(stamp, etag="", modified="", body="")
    return Looked("", fresh, datetime.now(UTC), stamp, lacks, as_before, is_undrawn)


def address_of(entry: str) -> Watched:
    return Watched.of(entry.removeprefix(FEED))
