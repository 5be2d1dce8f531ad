"""What a visitor gets. It is put together once, shown to its owner, and stored with the link."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from django.utils.translation import gettext_noop
from pydantic import TypeAdapter

from research.checks.claims import Claim
from research.reports.content import Source
from research.reports.spans import printable


@dataclass(frozen=True)
class Page:
    """It is stored, so new fields need defaults."""

    title: str = field(repr=False)
    brief: str = field(default="", repr=False)
    # Digests of what is looked up at each visit, so that deleting it takes it off the page too:
    # a reader's marks, and a table's rows, columns, wordings and addresses.
    allowed: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()  # the ids of the passages that its owner ticked
    provider: str = ""
    written_at: datetime | None = None
    checked_at: datetime | None = None
    checks: tuple[str, ...] = ()  # the ids of the jobs whose verdicts and quotes it has
    notices: tuple[str, ...] = field(default=(), repr=False)
    body: str = field(default="", repr=False)  # the report's tree, as XML
    sources: tuple[Source, ...] = field(default=(), repr=False)
    claims: tuple[Claim, ...] = field(default=(), repr=False)


_PAGE = TypeAdapter(Page)


@dataclass(frozen=True)
class Choices:
    title: str = ""
    with_brief: bool = False
    with_comments: bool = False
    show: frozenset[str] = frozenset()  # the ids of passages


class Reason(StrEnum):
    TITLE = gettext_noop("The title, made from your brief")
    HEADING = gettext_noop("A heading, made from your brief")
    NOT_FOUND = gettext_noop("What was asked for and not found")
    REPEATS_BRIEF = gettext_noop("It repeats your brief")
    REPEATS_REPORT = gettext_noop("It repeats another report")
    OWN_TEXT = gettext_noop("Your own text, with no citation")
    NOTICE = gettext_noop("A notice on how the research went")
    CHART = gettext_noop("A picture, whose words cannot be compared with your brief")
    ADDRESS = gettext_noop("An address from your brief")
    OWN_SOURCE = gettext_noop("A source from your library or your files")


@dataclass(frozen=True)
class Passage:
    """Something that a link leaves out, unless its owner chooses it."""

    id: str
    reason: Reason
    text: str = field(repr=False)
    is_shown: bool


@dataclass(frozen=True)
class Preview:
    page: Page
    passages: tuple[Passage, ...]  # the same ones, whichever of them are chosen
    brief: str = field(repr=False)  # all of the owner's words that the page was compared with
    choices: Choices
    fingerprint: str


class Offer:
    """Collects the passages that need their owner's choice."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.passages: dict[str, Passage] = {}

    def allows(self, text: str, reason: Reason | None) -> bool:
        if reason is None:
            return True
        id = digest(text)
        return self.passages.setdefault(
            id, Passage(id, reason, text, id in self.choices.show)
        ).is_shown

    def preview(self, page: Page, brief: str) -> Preview:
        """A typed title is no part of the fingerprint: whoever typed it has seen it."""
        passages = tuple(self.passages.values())
        page = replace(page, chosen=tuple(each.id for each in passages if each.is_shown))
        fingerprint = hashlib.sha256(_PAGE.dump_json(page)).hexdigest()
        title = " ".join(printable(self.choices.title).split()) or page.title
        return Preview(replace(page, title=title), passages, brief, self.choices, fingerprint)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
