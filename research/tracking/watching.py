"""One round over a mission's watched pages. It is free."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Protocol

from filetext import causes
from filetext.pages import Link, Page, view_of
from language import stock
from language.translation import gettext as _
from language.translation import gettext_noop
from language.turns import in_turns
from openweb.stamps import Stamp
from research.engine.documents import Document
from research.engine.steps import Journal, Step, StepKind
from research.engine.writing.citing import described
from research.engine.writing.composing import Finished
from research.reports.content import Content, Source, Unread, marker
from research.reports.escaping import escape
from research.reports.links import host_of, without_sign_in
from research.tracking import differences, values, walls
from research.tracking.differences import squeezed
from research.tracking.in_shops import Find, Shop
from research.tracking.looking import KEPT_LINKS, Looked, Looker, address_of, look
from research.tracking.parts import Part, confirmed
from research.tracking.results import (
    Change,
    ChangeKind,
    Sighting,
    Tally,
    Tracked,
    Unconfirmed,
    Value,
)
from research.tracking.tables import Alert
from research.tracking.watched import FEED, key_of, names_of

BATCH = 100
MOST_CHANGES = 200
NO_BROWSER = gettext_noop(
    "It shows no price without its scripts. To read that, the operator must install "
    "the browser extra and Chromium."
)
NO_SURE_PRICE = gettext_noop(
    "No price on it is surely its own. If its scripts draw that, the operator must install "
    "the browser extra and Chromium. Otherwise, open the cell to pick one."
)
COPY_IS_KEPT = gettext_noop("Where there is a last good copy, it is kept.")
ANOTHER_SHAPE = gettext_noop(
    "It gave a little data of another shape, such as an error. If that lasts, you are told of it."
)
TEASER = gettext_noop(
    "It shows only the start of its text, as before a paywall. Changes to the rest are missed."
)
ODD_LOOKS = 2  # after which data of another shape counts as a change


class Copies(Protocol):
    """The last good copy of each page, by its entry in the mission's list."""

    def stamp(self, entry: str) -> Stamp: ...

    def last(self, entry: str) -> Document | None: ...

    def keep(self, entry: str, stamp: Stamp, document: Document | None = None) -> None:
        """It takes effect only with the job's report, so that no change is lost to a crash."""


class Round:
    def __init__(
        self,
        looker: Looker,
        read_feed: Callable[[str], Page],
        copies: Copies,
        journal: Journal,
        parts: Sequence[Part] = (),
        products: Container[str] = (),
    ) -> None:
        """`products` are the keys of the pages whose own price is tracked."""
        self.parts = [each for each in parts if not each.is_a_confirmation]
        self.confirmed, self.products = confirmed(parts), products
        self.minor: list[list[Change]] = []
        self.names: dict[str, str] = {}
        self.titles: list[tuple[str, str]] = []  # of first copies
        self.renamed: dict[str, tuple[str, str]] = {}  # by their keys, from what to what
        self.unpriced: dict[str, str] = {}  # the entries of products that need a browser or a pick
        self.upgraded: set[str] = set()
        self.has_kept_a_copy = False
        self.looker, self.read_feed, self.copies, self.journal = looker, read_feed, copies, journal
        self.changed: list[tuple[Document, list[Change]]] = []
        self.unread: list[Unread] = []
        self.unread_pages: list[str] = []
        self.revalued: set[str] = set()  # the keys of pages on which a tracked value has changed
        self.restated: dict[str, tuple[Document, list[Change]]] = {}  # by the keys of pages
        self.good: list[str] = []
        self.first_copies = 0
        self.in_part: set[str] = set()  # the keys of teasers, and of pages without their price
        self.unconfirmed: dict[str, Unconfirmed] = {}

    def look_at(self, entries: Sequence[str]) -> None:
        count = _("%(count)s of them") % {"count": len(entries)}
        self.journal.say(_("Looking at the watched pages"), count)

        self.names = names_of(entries)

        def host(entry: str) -> str:
            return host_of(address_of(entry).url)

        # Hosts take turns, since each is asked only a few times a second.
        ordered = in_turns([list(group) for __, group in groupby(sorted(entries, key=host), host)])
        for start in range(0, len(ordered), BATCH):
            batch = ordered[start : start + BATCH]
            steps = list(map(self._step, batch))
            for entry, result in zip(batch, self.journal.run(steps), strict=True):
                self._compare(entry, result)

    def note_values(self, known: Sequence[Sighting], finds: Sequence[Find]) -> None:
        """The change of a tracked value is no minor one, and its page is not unchanged."""
        found = {(e.row.key, e.column.key, e.passage.document.page.url): e for e in finds}
        moved: defaultdict[str, list[tuple[Value, Find | None]]] = defaultdict(list)
        for last in known:
            now = found.get((last.row, last.column, last.url))
            if not (now and values.are_same(now.value, last.value)):
                moved[last.url].append((last.value, now))
        for minor in self.minor:
            for change in minor[:]:
                hits = [now for old, now in moved[change.url] if _is_about(change, old, now)]
                self.revalued.update([change.page] if hits else [])
                if any(hits):  # the table tells it
                    minor.remove(change)

    def note_source(self, key: str, finds: Iterable[Find]) -> None:
        """A page on which the table finds a value is the real one."""
        for find in (each for each in finds if not each.value.doubt):
            self.unconfirmed.pop(key, None)
            if find.column.is_numeric:
                self.unpriced.pop(key, None)

    def note_stock(self, key: str, shop: Shop, known: Sequence[Sighting]) -> None:
        """New words for the stock are told, unless the table tells of another value already."""
        columns = [each for each in shop.stock_columns if each.alert != Alert.NEVER]
        if not (key in self.restated and shop.row and columns):
            return
        last = {each.column: each.value for each in known if each.row == shop.row.key}
        finds = (each for each in shop.finds() if each.column in columns)
        if any(
            e.column.key not in last or not values.are_same(e.value, last[e.column.key])
            for e in finds
        ):
            return
        document, changes = self.restated[key]
        told = {(each.page, each.old, each.new) for each in changes}
        self.minor = [
            [e for e in each if (e.page, e.old, e.new) not in told] for each in self.minor
        ]
        if earlier := next((each for __, each in self.changed if each[0].page == key), None):
            earlier += changes
        else:
            self.changed.append((document, changes))

    def report(self) -> Finished:
        sources: list[Source] = []
        for entry in self.unpriced.values():
            self._note_unread(entry, _(NO_SURE_PRICE), lacks_a_value=True)
        tally = self._tally()
        blocks = [tally.sentence]
        for number, (document, changes) in enumerate(self.changed, 1):
            quotes = tuple(
                each.new for each in changes if each.new and each.new in document.page.text
            )
            sources.append(replace(described(document, number), quotes=quotes))
            lines = (f"- {escape(each.sentence)} {marker([number])}" for each in changes)
            blocks += [f"## {escape(document.page.title)}", "\n".join(lines)]
        if self.unread:
            lines = (f"- {escape(each.name)}: {escape(each.cause)}" for each in self.unread)
            blocks += ["## " + _("Could not be read"), "\n".join(lines)]
            blocks += [_(COPY_IS_KEPT)] * self.has_kept_a_copy
        tracked = Tracked(
            changes=tuple(
                in_turns([changes for __, changes in self.changed])[
                    : max(MOST_CHANGES, len(self.changed))
                ]
            ),
            first_copies=self.first_copies,
            minor=tuple(in_turns(self.minor)[:MOST_CHANGES]),
            names=(*self.titles, *((key, new) for key, (__, new) in self.renamed.items())),
            wrong_names=tuple((key, old) for key, (old, __) in self.renamed.items()),
            unread_pages=tuple(self.unread_pages),
            has_read_nothing=not self.good,
            unconfirmed=tuple(self.unconfirmed.values()),
            tally=tally,
        )
        content = Content(
            "\n\n".join(blocks),
            tuple(sources),
            unread=tuple(self.unread),
            tracked=tracked,
            own_lines=(blocks[0], _(COPY_IS_KEPT)),
        )
        return Finished(
            content, documents={n: each for n, (each, __) in enumerate(self.changed, 1)}
        )

    def _step(self, entry: str) -> Step[Looked]:
        since, is_a_shop = self.copies.stamp(entry), key_of(entry) in self.products
        work = partial(look, self.looker, self.read_feed, entry, since, is_a_shop=is_a_shop)
        return Step(StepKind.READ, f"watch {entry}", Looked, work)

    def _compare(self, entry: str, result: Looked) -> None:
        page, since, key = result.page, self.copies.stamp(entry), key_of(entry)
        last = self.copies.last(entry) if page else None
        is_whole = not (entry.startswith(FEED) or address_of(entry).selector)
        if is_whole and since.words and last and page and walls.has_given_way(last.page, page):
            self.renamed[key] = since.given_name or since.title, result.stamp.title
            last = last if key in self.confirmed else None
        is_trusted = is_whole and (key in self.confirmed or not since.may_be_a_wall)
        is_walled = is_trusted and last and page and walls.is_a_wall(last.page, page)
        if cause := result.failure or (_(causes.WALL) if is_walled else ""):
            self.has_kept_a_copy |= since != Stamp()
            self._note_unread(entry, cause)
            if is_walled:  # the last copy may have been the wall, and this one the page
                self._note_doubt(entry, since)
            return
        is_odd = is_whole and last and page and walls.has_another_shape(last.page, page)
        if is_odd and since.odd_looks < ODD_LOOKS and not address_of(entry).heading:
            self.copies.keep(entry, replace(since, odd_looks=since.odd_looks + 1))
            self.has_kept_a_copy = True
            self._note_unread(entry, _(ANOTHER_SHAPE))
            return
        name = since.given_name if since.given_name and key not in self.renamed else ""
        stamp = replace(result.stamp, odd_looks=0, given_name=name or result.stamp.title)
        result = replace(result, stamp=stamp)
        self.good.append(entry)
        if result.lacks_its_price:
            self._note_unread(entry, _(NO_BROWSER), lacks_a_value=True)
            self.in_part.add(key)
        elif result.is_undrawn:
            self.unpriced[key] = entry
        elif result.stamp.is_a_teaser and not self._is_picked(key):
            self._note_unread(entry, _(TEASER))
            self.in_part.add(key)
        else:
            self._note_doubt(entry, result.stamp)
        if page is None or result.at is None:
            self.copies.keep(entry, result.stamp)
            return
        document = Document(page, result.at, is_own=True)
        changes: list[Change] = []
        if last is None:
            self.first_copies += 1
            self.titles.append((key, result.stamp.title))
        elif entry.startswith(FEED):
            changes = _new_items(last.page, page)
        elif not since.edition:
            self.upgraded.add(entry)
            if since.body != result.stamp.body:
                changes = _since_the_upgrade(last, document, result.as_before)
        else:
            parts = [each for each in self.parts if each.page == key]
            changes, minor = (
                [replace(e, page=key) for e in found if since.edition > 1 or not _is_restyled(e)]
                for found in differences.between(last, document, parts)
            )
            self.minor.append(minor)
            if restated := _of_the_stock(last, document, parts, minor):
                self.restated[key] = Document(replace(page, view=None), result.at), restated
        is_stale = last is None or changes or not entry.startswith(FEED)
        self.copies.keep(entry, result.stamp, document if is_stale else None)
        if changes:
            self.changed.append((Document(replace(page, view=None), result.at), changes))

    def _is_picked(self, key: str) -> bool:
        """Whoever watches only some parts of a copy has seen it."""
        own = [each for each in self.parts if each.page == key]
        return any(e.is_told for e in own) and any(not (e.place or e.is_told) for e in own)

    def _note_doubt(self, entry: str, stamp: Stamp) -> None:
        if stamp.words and (key := key_of(entry)) not in self.confirmed:
            page = address_of(entry)
            self.unconfirmed[key] = Unconfirmed(
                key, self.names[entry], without_sign_in(page.url), stamp.words, page.in_browser
            )

    def _note_unread(self, entry: str, cause: str, *, lacks_a_value: bool = False) -> None:
        name, url = self.names[entry], without_sign_in(address_of(entry).url)
        self.unread.append(Unread(name, cause, url, lacks_a_value=lacks_a_value))
        if last := self.copies.last(entry):
            self.unread_pages.append(last.page.url)

    def _tally(self) -> Tally:
        changed = {changes[0].page for __, changes in self.changed}
        revalued = self.revalued - changed
        calm = {*map(key_of, self.good)} - changed - revalued - dict(self.titles).keys()
        in_part = self.in_part | self.unpriced.keys()
        return Tally(
            changed=len(self.changed) + len(revalued),
            same=len(calm - in_part - self.unconfirmed.keys()),
            first=self.first_copies,
            in_part=len(calm & in_part),
            unconfirmed=len(calm & self.unconfirmed.keys()),
            unread=len(self.names) - len(self.good),
        )


def _of_the_stock(
    old: Document, new: Document, parts: Sequence[Part], minor: Sequence[Change]
) -> list[Change]:
    """Those that are minor only because the page as a whole is left to its table."""
    restated = [each for each in minor if stock.is_restated(each.old, each.new)]
    picked = [each for each in parts if each.place]
    told = differences.between(old, new, picked)[0] if restated else []
    return [each for each in restated if any((e.old, e.new) == (each.old, each.new) for e in told)]


def _is_about(change: Change, old: Value, now: Find | None) -> bool:
    if old.text in change.old and old.text not in change.new:
        return True
    if now is None:
        return False
    read = values.read(change.new, now.column)
    return now.value.text in change.new or bool(read and values.are_same(read, now.value))


def _is_restyled(change: Change) -> bool:
    old, new = ("".join(each.replace("~~", "").split()) for each in (change.old, change.new))
    return bool(old) and old == new


def _since_the_upgrade(last: Document, now: Document, as_before: Page | None) -> list[Change]:
    """What the earlier edition did not keep, such as a button, is no news."""
    page = as_before or replace(now.page, view=None)
    had = squeezed(f"{last.page.text} {last.page.rest}")
    has = squeezed(" ".join(each.text for each in view_of(now.page).lines))
    is_comparable = as_before or not (now.page.view or "## " in page.text)
    return [
        replace(each, place="")
        for each in differences.between(last, replace(now, page=page))[0]
        if (each.old and (each.new or not as_before or squeezed(each.old) not in has))
        or (is_comparable and squeezed(each.new) not in had)
        if is_comparable or squeezed(each.old) not in has
    ]


def _new_items(old: Page, new: Page) -> list[Change]:
    """An item that has left the feed is no news."""
    known, linked = set(old.text.split("\n")), set(old.links)
    has_all_links = len(old.links) < KEPT_LINKS
    items = [link for link in new.links if has_all_links and link not in linked]
    titled = {link.text: link for link in new.links}
    items += [titled.get(t, Link(t, "")) for t in new.text.split("\n") if t and t not in known]
    return [Change(ChangeKind.ITEM, new.title, new=e.text, url=e.url) for e in dict.fromkeys(items)]
