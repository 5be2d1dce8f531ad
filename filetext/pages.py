"""A web page or a PDF as it was read."""

from dataclasses import dataclass, field
from datetime import date

from filetext.scans import Scan
from filetext.views import View
from language.translation import gettext as _


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True)
class Ending:
    """How the text of a web page ends. It is stored, so new fields need defaults."""

    signs: int = 0  # that the rest is withheld
    is_early: bool = False
    blocks: tuple[str, ...] = field(default=(), repr=False)  # kept until they have been judged
    is_rounded_off: bool = False  # nothing follows an article's last paragraph, and nothing can


@dataclass(frozen=True)
class Page:
    """All of it is the publisher's, and so untrusted. It is stored, so new fields need defaults.

    `text` is the main text, in blocks that a blank line separates. It has no inline markup, so any
    slice of a block is the page's own words. A block is one of these:

    - a paragraph, on one line
    - a heading, which starts with one to six `#` and a space
    - a list, whose lines each start with `- `
    - a table, whose lines each read `| cell | cell |`, with its header first and no ruling line
    - code, between two lines of three backticks, with no blank line inside
    """

    url: str
    title: str
    text: str = field(repr=False)
    published: date | None = None
    authors: tuple[str, ...] = ()
    doi: str = ""  # in lower case, without "https://doi.org/"
    links: tuple[Link, ...] = ()  # those in the main text
    page_starts: tuple[int, ...] = ()  # in a PDF, the offset in `text` at which each page starts
    is_cut: bool = False  # whether the text goes on past the limit
    scanned_pages: int = 0  # in a PDF, those that have only pictures and were not read
    rest: str = field(default="", repr=False)  # in copies from 0.2.0, the blocks outside `text`
    view: View | None = field(default=None, repr=False)  # if it was read whole
    scans: tuple[Scan, ...] = field(default=(), repr=False)  # the pages that were recognised
    venue: str = ""  # the journal or conference, if the page names one
    menu_starts: tuple[int, ...] = field(default=(), repr=False)  # of blocks that only navigate
    contents: tuple[Link, ...] = field(default=(), repr=False)  # their entries for other pages
    ending: Ending = Ending()
    may_be_a_wall: bool = False  # it is short, and more like one than like a real page

    @property
    def is_a_teaser(self) -> bool:
        """Whether only the start of its text was served, as before a paywall."""
        return self.ending.signs >= 2


def view_of(page: Page) -> View:
    return page.view or View.of_text(page.text)


class Unreadable(Exception):
    """The cause as a sentence for a person. It never quotes the address or the content.

    It is translated as it is shown, so `message` can cross from a child process, and be compared.
    """

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message)
        self.message, self.values = message, values

    def __str__(self) -> str:
        return _(self.message) % self.values if self.values else _(self.message)
