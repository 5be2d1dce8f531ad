"""What a report consists of, whichever provider wrote it."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime

import filetype

from research.reports.names import Name
from research.tracking.results import Tracked

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
MARKER = re.compile(r"\[cite: ?(\d{1,4}(?:, ?\d{1,4})*)\]")


@dataclass(frozen=True)
class Source:
    """Vendors give only an address and a title. The rest is known where we read the page."""

    number: int
    url: str | None
    title: str
    published: date | None = None
    retrieved_at: datetime | None = None
    authors: tuple[str, ...] = ()
    doi: str = ""
    remarks: tuple[str, ...] = ()  # such as that it is a preprint, or was retracted
    quotes: tuple[str, ...] = ()
    is_note: bool = False  # set as a report is shown, since only the site knows its own address
    # What a scholarly index says of a paper
    names: tuple[Name, ...] = ()  # of the `authors`, in their parts
    year: int | None = None
    venue: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    arxiv_id: str = ""


@dataclass(frozen=True)
class Unread:
    """A feed, a search source or a page that could not be read."""

    name: str
    cause: str
    url: str = ""  # empty where there is none, or where it may hold a secret
    is_relied_on: bool = True  # unlike a page that a search merely turned up
    lacks_a_value: bool = False  # it was read, but a tracked value was not found in it


@dataclass(frozen=True)
class Chart:
    mime: str
    data: bytes


@dataclass(frozen=True)
class Content:
    """A report's words. All of it is the provider's, and so untrusted.

    `text` is Markdown without the closing list of sources. It cites with `[cite: 1, 4]`, by
    `Source.number`. The nth chart belongs at the character offset `chart_positions[n]`.
    """

    text: str
    sources: tuple[Source, ...] = ()
    chart_positions: tuple[int, ...] = ()
    notices: tuple[str, ...] = ()  # plain sentences on what went wrong, to show above the text
    trail: str = ""  # Markdown on what was searched, read and skipped. It holds no finding.
    unread: tuple[Unread, ...] = ()
    asides: tuple[int, ...] = ()  # the sources that a digest lists although they are no news
    held: int = 0  # the new items that a digest had no room for
    searched: tuple[str, ...] = ()  # by the engine, so that a follow-up need not repeat them
    # What the engine's writer was told beside the brief, such as passages of attachments.
    confided: tuple[str, ...] = field(default=(), repr=False)
    own_lines: tuple[str, ...] = ()  # paragraphs in which code tells of its own work
    setback: str = ""  # how the model or the search failed, where another try could do better
    tracked: Tracked = field(default_factory=Tracked)  # what the engine saw of a table or pages

    @property
    def with_trail(self) -> str:
        return self.with_trail_under("How this was researched")

    def with_trail_under(self, heading: str) -> str:
        trail = f"{self.text.rstrip()}\n\n## {heading}\n\n{self.trail}\n"
        return trail if self.trail else self.text


def chart_from(data: bytes) -> Chart | None:
    """None unless it is a plain picture. An SVG sent as "image/png" could name other files."""
    mime = filetype.guess_mime(data) if data else None
    return Chart(mime, data) if mime in PICTURES else None


def joined(content: Content, more: Content, between: str) -> tuple[Content, int]:
    """Both texts, and the number that was added to each source's of the second."""
    shift = max([0, *cited_numbers(content.text), *(source.number for source in content.sources)])
    text = MARKER.sub(lambda cite: marker([n + shift for n in cited_numbers(cite[0])]), more.text)
    sources = (*content.sources, *(replace(s, number=s.number + shift) for s in more.sources))
    whole = f"{content.text.rstrip()}\n\n{between}\n\n{text}"
    return replace(content, text=whole, sources=sources), shift


def marker(numbers: list[int]) -> str:
    return f"[cite: {', '.join(map(str, numbers))}]"


def without_markers(text: str) -> str:
    """And without the space before each. A pattern that began with that would be far slower."""
    return MARKER.sub("", text.replace(" [cite:", "[cite:"))


def cited_numbers(text: str) -> list[int]:
    """The source numbers that `text` cites, in order of first appearance."""
    found = (int(number) for match in MARKER.finditer(text) for number in match[1].split(","))
    return list(dict.fromkeys(found))
