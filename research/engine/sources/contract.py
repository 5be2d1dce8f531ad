"""What the engine may ask of a search source."""

import threading
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol, runtime_checkable

from filetext.pages import Page
from research.providers.filters import NO_FILTERS, Filters
from research.reports.names import Name


@dataclass(frozen=True)
class Query:
    """`words` are plain words with spaces between them. A source passes on what filters it can."""

    words: str
    language: str = "en"  # of the words, as an ISO 639-1 code
    filters: Filters = NO_FILTERS
    stop: threading.Event | None = field(default=None, compare=False)  # ends a wait for a turn


@dataclass(frozen=True)
class Paper:
    """What a scholarly index knows about a work. It is stored, so new fields need defaults."""

    authors: tuple[str, ...] = ()
    doi: str = ""  # in lower case, without "https://doi.org/"
    venue: str = ""
    abstract: str = ""
    full_text_url: str = ""  # an open copy, as HTML or PDF
    is_preprint: bool = False
    is_retracted: bool = False
    names: tuple[Name, ...] = ()  # of the `authors`, in their parts
    year: int | None = None  # known even where the day is not
    volume: str = ""
    issue: str = ""
    pages: str = ""
    # Of this version and of the work's others: "arxiv:2304.05376", "doi:10.1000/a", "pmid:12"
    ids: tuple[str, ...] = ()

    @property
    def all_ids(self) -> tuple[str, ...]:
        """Two papers that share one are the same work."""
        return (f"doi:{self.doi.lower()}", *self.ids) if self.doi else self.ids

    @property
    def arxiv_id(self) -> str:
        numbers = (each.removeprefix("arxiv:") for each in self.ids if each.startswith("arxiv:"))
        return next(numbers, "")


@dataclass(frozen=True)
class Hit:
    """All of it is untrusted plain text. A snippet helps to choose pages, and is never quoted."""

    url: str
    title: str
    snippet: str = ""
    published: date | None = None
    paper: Paper | None = None


@dataclass(frozen=True)
class Results:
    """`warning` is a sentence on what went wrong although there was an answer."""

    hits: tuple[Hit, ...] = ()
    warning: str = ""


class SourceFailed(Exception):
    """The cause as a sentence for a report's reader, and the `cure` as one for an operator."""

    def __init__(self, cause: str, cure: str = "") -> None:
        super().__init__(cause)
        self.cure = cure


class Source(Protocol):
    """Safe to share between threads and jobs. It paces its own requests."""

    id: str
    name: str
    is_scholarly: bool

    def search(self, query: Query) -> Results:
        """The best hits first. Raises only `SourceFailed`."""


@runtime_checkable
class Library(Protocol):
    """A source that serves its hits' text itself, so that their pages need not be fetched."""

    slowness: str  # why reading can take minutes, as a sentence, or empty

    def serves(self, url: str) -> bool: ...

    def open(self, hit: Hit, stop: threading.Event | None = None) -> Page:
        """For a paper, its open copy. Raises only `filetext.pages.Unreadable`."""
