"""One round over a mission's watched pages. It is free, and uses no model."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from typing import Protocol

from filetext.pages import Link, Page, Unreadable
from language.turns import in_turns
from openweb.stamps import Stamp
from research.engine.citing import described
from research.engine.composing import Finished
from research.engine.documents import Document
from research.engine.steps import Journal, Read, Step, StepKind
from research.reports.content import Content, Source, Unread, marker
from research.reports.escaping import escape
from research.reports.links import host_of
from research.tracking import differences
from research.tracking.results import Change, ChangeKind, Tracked
from research.tracking.watched import FEED, Watched

BATCH = 100
MOST_CHANGES = 200
KEPT_LINKS = 500  # of a feed
SHELL = "It has lost nearly all of its text, so it may be an error page."


@dataclass(frozen=True)
class Looked(Read):
    """Without a `page` or a `failure`, it is as it was."""

    stamp: Stamp = field(default_factory=Stamp)


class Looker(Protocol):
    def look(
        self, url: str, since: Stamp, selector: str = "", *, in_browser: bool = False
    ) -> tuple[Page | None, Stamp]:
        """No page if it is as it was. Raises only `Unreadable`."""


class Copies(Protocol):
    """The last good copy of each page, by its entry in the mission's list."""

    def stamp(self, entry: str) -> Stamp: ...

    def last(self, entry: str) -> Document | None: ...

    def keep(self, entry: str, stamp: Stamp, document: Document | None = None) -> None:
        """It takes effect only with the job's report, so that no change is lost to a crash."""


class Round:
    def __init__(
        self, looker: Looker, read_feed: Callable[[str], Page], copies: Copies, journal: Journal
    ) -> None:
        self.looker, self.read_feed, self.copies, self.journal = looker, read_feed, copies, journal
        self.changed: list[tuple[Document, list[Change]]] = []
        self.unread: list[Unread] = []
        self.good: list[str] = []
        self.first_copies = 0

    def look_at(self, entries: Sequence[str]) -> None:
        self.journal.say("Looking at the watched pages", f"{len(entries)} of them")

        def host(entry: str) -> str:
            return host_of(_watched(entry).url)

        # Hosts take turns, since each is asked only a few times a second.
        ordered = in_turns([list(group) for _, group in groupby(sorted(entries, key=host), host)])
        for start in range(0, len(ordered), BATCH):
            batch = ordered[start : start + BATCH]
            work = (partial(self._look, entry, self.copies.stamp(entry)) for entry in batch)
            steps = [
                Step(StepKind.READ, f"watch {e}", Looked, w)
                for e, w in zip(batch, work, strict=True)
            ]
            for entry, result in zip(batch, self.journal.run(steps), strict=True):
                self._compare(entry, result)

    def report(self) -> Finished:
        sources: list[Source] = []
        blocks = [self._summary()]
        for number, (document, changes) in enumerate(self.changed, 1):
            quotes = tuple(
                each.new for each in changes if each.new and each.new in document.page.text
            )
            sources.append(replace(described(document, number), quotes=quotes))
            lines = (f"- {escape(each.sentence)} {marker([number])}" for each in changes)
            blocks += [f"## {escape(document.page.title)}", "\n".join(lines)]
        if self.unread:
            lines = (f"- {escape(each.name)}: {escape(each.cause)}" for each in self.unread)
            blocks += ["## Could not be read", "The last good copies are kept.", "\n".join(lines)]
        tracked = Tracked(
            changes=tuple(
                in_turns([changes for _, changes in self.changed])[
                    : max(MOST_CHANGES, len(self.changed))
                ]
            ),
            first_copies=self.first_copies,
        )
        content = Content(
            "\n\n".join(blocks), tuple(sources), unread=tuple(self.unread), tracked=tracked
        )
        return Finished(content, documents={n: each for n, (each, _) in enumerate(self.changed, 1)})

    def _look(self, entry: str, since: Stamp, stop: threading.Event) -> Looked:
        watched = _watched(entry)
        try:
            if entry.startswith(FEED):
                page, stamp = self.read_feed(watched.url), Stamp()
            else:
                found, stamp = self.looker.look(
                    watched.url, since, watched.selector, in_browser=watched.in_browser
                )
                if found is None:
                    return Looked(stamp=stamp)
                page = watched.part_of(found)
        except Unreadable as cause:
            return Looked(str(cause))
        stamp = replace(stamp, text=hashlib.sha256(page.text.encode()).hexdigest())
        fresh = (
            None
            if stamp.text == since.text and not entry.startswith(FEED)  # its links count too
            else replace(page, links=page.links[: KEPT_LINKS * entry.startswith(FEED)])
        )
        return Looked(page=fresh, at=datetime.now(UTC), stamp=stamp)

    def _compare(self, entry: str, result: Looked) -> None:
        page = result.page
        last = self.copies.last(entry) if page else None
        is_a_shell = last and page and len(page.text) < min(300, len(last.page.text) / 10)
        if cause := result.failure or (SHELL if is_a_shell and not entry.startswith(FEED) else ""):
            self.unread.append(Unread(_watched(entry).name, cause, _shown(entry)))
            return
        self.good.append(entry)
        if page is None or result.at is None:
            self.copies.keep(entry, result.stamp)
            return
        document = Document(page, result.at, is_own=True)
        compare = _new_items if entry.startswith(FEED) else differences.between
        changes = compare(last.page, page) if last else []
        self.first_copies += last is None
        self.copies.keep(entry, result.stamp, document if changes or last is None else None)
        if changes:
            self.changed.append((Document(replace(page, rest=""), result.at), changes))

    def _summary(self) -> str:
        same = len(self.good) - len(self.changed) - self.first_copies
        counts = {
            "changed": len(self.changed),
            "unchanged": same,
            "saved for the first time": self.first_copies,
            "could not be read": len(self.unread),
        }
        return f"Watched pages: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n)}."


def _watched(entry: str) -> Watched:
    return Watched.of(entry.removeprefix(FEED))


def _shown(entry: str) -> str:
    """Its address without a sign-in."""
    scheme, _, rest = _watched(entry).url.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def _new_items(old: Page, new: Page) -> list[Change]:
    """An item that has left the feed is no news."""
    known, linked = set(old.text.split("\n")), set(old.links)
    has_all_links = len(old.links) < KEPT_LINKS
    items = [link for link in new.links if has_all_links and link not in linked]
    titled = {link.text: link for link in new.links}
    items += [titled.get(t, Link(t, "")) for t in new.text.split("\n") if t and t not in known]
    return [Change(ChangeKind.ITEM, new.title, new=e.text, url=e.url) for e in dict.fromkeys(items)]
