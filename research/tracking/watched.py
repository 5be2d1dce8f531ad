"""A watched page as a person names it: its address, and then perhaps the part that counts."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from filetext.pages import Page, Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop
from plumbing.errors import Refusal
from research.providers.feeds.lists import labels, normalise

MAX_PAGES, MAX_PART = 500, 200
CSS = "css:"
BROWSER = "[browser]"
FEED = "feed "  # before the address of one, where it stands among the pages


@dataclass(frozen=True)
class Watched:
    url: str = field(repr=False)
    heading: str = field(default="", repr=False)
    selector: str = field(default="", repr=False)
    in_browser: bool = False

    @classmethod
    def of(cls, entry: str) -> Self:
        url, __, part = " ".join(entry.split()).partition(" ")
        part, in_browser = re.subn(r"(?i)^\[browser]|(?<= )\[browser]$", "", part)
        part = part.lstrip("| ").rstrip()
        if part.lower().startswith(CSS):
            return cls(url, selector=part[len(CSS) :].strip(), in_browser=bool(in_browser))
        return cls(url, heading=part.strip('"“”'), in_browser=bool(in_browser))

    def __str__(self) -> str:
        part = f"{CSS} {self.selector}" if self.selector else self.heading
        return " ".join(filter(None, [self.url, BROWSER * self.in_browser, part]))

    def part_of(self, page: Page) -> Page:
        """From the heading to the next that is as high. Raises `Unreadable`."""
        if not self.heading:
            return page
        headings = list(re.finditer(r"^(#{1,6}) (.*)", page.text, re.MULTILINE))
        wanted = self.heading.casefold()
        named = [each for each in headings if wanted in each[2].casefold()]
        if not named:
            raise Unreadable(gettext_noop("It has no such heading."))
        first = min(named, key=lambda each: each[2].casefold() != wanted)
        later = (
            h.start() for h in headings if h.start() > first.start() and len(h[1]) <= len(first[1])
        )
        return replace(
            page,
            text=page.text[first.start() : next(later, None)].strip(),
            page_starts=(),
            view=None,
        )


def key_of(entry: str) -> str:
    """Names an entry in what is stored beside the list."""
    return hashlib.sha256(entry.encode()).hexdigest()[:16]


def names_of(entries: Sequence[str]) -> dict[str, str]:
    """Each unlike the others, and without what may be a secret in its address."""
    pages = {entry: Watched.of(entry.removeprefix(FEED)) for entry in entries}
    named = labels(page.url for page in pages.values())
    return {
        entry: " › ".join(filter(None, [named[page.url], page.heading or page.selector]))
        for entry, page in pages.items()
    }


def read_list(entries: Iterable[str]) -> tuple[str, ...]:
    """Each in its one spelling."""
    lines = [line.strip() for entry in entries for line in entry.splitlines()]
    # Addresses that were pasted side by side are pages, and not one page with a heading.
    split = [re.split(r"[\s,;]+(?=https?://)", line.strip(',;"')) for line in lines]
    if sum(map(len, filter(any, split))) > MAX_PAGES:
        raise Refusal(_("A mission can watch up to %(most)s pages.") % {"most": MAX_PAGES})
    found = (
        _checked(each, number) for number, line in enumerate(split, 1) for each in line if each
    )
    return tuple(dict.fromkeys(found))


def _checked(entry: str, number: int) -> str:
    from cssselect import HTMLTranslator, SelectorError

    page = Watched.of(entry)
    try:
        # In a browser, what follows a "#" can choose the page.
        route = "".join(page.url.partition("#")[1:]) if page.in_browser else ""
        page = replace(page, url=normalise(page.url, "example.com/page") + route)
        if (
            len(page.heading + page.selector) > MAX_PART
            or not entry.replace("\t", " ").isprintable()
        ):
            said = _("The part on line %(number)s may have up to %(most)s letters.")
            raise Refusal(said % {"number": number, "most": MAX_PART})
        HTMLTranslator().css_to_xpath(page.selector or "*")
    except ValueError as error:
        said = _("The address on line %(number)s %(fault)s.")
        raise Refusal(said % {"number": number, "fault": error}) from None
    except (SelectorError, RecursionError):
        said = _("The CSS selector on line %(number)s cannot be read.")
        raise Refusal(said % {"number": number}) from None
    return str(page)
