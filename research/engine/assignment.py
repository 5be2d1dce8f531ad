"""What the engine is asked to do, what it may spend, and what it works with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from filetext.pages import Page
from research.engine.documents import Document
from research.engine.llm.contract import Model
from research.engine.passages import Passage
from research.engine.sources.contract import Source
from research.engine.steps import Journal
from research.providers.filters import NO_FILTERS, Filters


@dataclass(frozen=True)
class Budget:
    pages: int
    searches: int  # each goes to every suitable source
    rounds: int  # where code drives
    turns: int  # where a model does
    questions: int  # or sections
    cited_pages: int
    quotes: int  # for each question, in an evidence brief
    evidence_tokens: int  # of passages, for the model to write from
    tokens: int  # of all prompts and answers together
    seconds: int  # of work, so that neither a queue nor an outage uses them up


QUICK = Budget(15, 12, 2, 6, 4, 6, 6, 1_900, 60_000, 1_200)
STANDARD = Budget(50, 36, 3, 14, 8, 30, 8, 24_000, 220_000, 3_600)
MAX = Budget(150, 90, 5, 30, 12, 80, 14, 90_000, 600_000, 5_400)
ONE_SECTION = Budget(15, 12, 2, 6, 1, 15, 6, 12_000, 90_000, 1_800)


@dataclass(frozen=True)
class Assignment:
    """`topic` is the person's question alone. `brief` adds their guidance and earlier findings."""

    topic: str = field(repr=False)
    brief: str = field(repr=False)
    budget: Budget
    filters: Filters = NO_FILTERS
    language: str = ""  # of the report, in the person's words
    language_code: str = ""
    urls: tuple[str, ...] = field(default=(), repr=False)
    # What it builds on: the first question, the reports since, and the pages that those cited.
    subject: str = field(default="", repr=False)
    earlier: str = field(default="", repr=False)
    documents: tuple[Document, ...] = ()
    searched: tuple[str, ...] = field(default=(), repr=False)  # for those pages
    is_private: bool = False
    attachments: tuple[Document, ...] = ()
    today: date | None = None


class PageReader(Protocol):
    def read(self, url: str, *, allowed: Callable[[str], bool], whole: bool = False) -> Page:
        """Raises only `filetext.pages.Unreadable`."""


class Notes(Protocol):
    def find(self, words: str) -> list[Document]:
        """The passages that match any line. Nothing may be used before it is recorded."""

    def everything(self) -> Iterator[Document]:
        """Each shared record, whole."""

    def unreadable(self) -> list[tuple[str, str]]:
        """The files that were to be among them, each with the cause that it is not."""

    def count_kept_back(self) -> int:
        """The records in the shared collections that `everything` has left out."""

    def record(self, passages: Sequence[Passage], *, sent: bool) -> None:
        """Put these on the receipt, as sent to the model or as only quoted in the report."""

    def mark_undelivered(self) -> None:
        """What was last put on the receipt as sent has certainly not left."""


class CellQuoter(Protocol):
    def __call__(self, row: str, header: str, cell: str, passage: Passage) -> str | None:
        """The passage's line that bears a cell. Empty if none does, None if it holds no value."""


@dataclass(frozen=True)
class Web:
    sources: Sequence[Source]
    reader: PageReader


@dataclass(frozen=True)
class Kit:
    """A job has the web or the notes, and never both."""

    journal: Journal
    model: Model | None = None
    web: Web | None = None
    notes: Notes | None = None
    model_drives: bool | None = None  # None where a trial decides that
    quote_for: CellQuoter | None = None  # without it, a table's row is checked as one sentence

    def __post_init__(self) -> None:
        if self.web and self.notes:
            raise ValueError("a job that reads notes may not reach the web")


class GaveUp(Exception):
    """There is nothing to deliver. `code` is safe to log, and `detail` is for the owner alone."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
