"""What a person asks for, and the text that it becomes."""

import re
from dataclasses import dataclass

from research.jobs import filtering
from research.providers.contract import DEFAULT_TOOLS, Tools
from research.providers.filters import NO_FILTERS, Filters
from research.tracking.parts import Part
from research.tracking.tables import NO_TABLE, Table

SHAPES = {
    "report": "A full report with a summary first, then sections, and charts where figures allow.",
    "briefing": "A short briefing: the conclusion first, then no more than a page of evidence.",
    "comparison": "A comparison: a table of the options, then the trade-offs and a recommendation.",
    "timeline": "A timeline of events, newest first, each with its date.",
}
_ASKS_FOR_DEPTH = re.compile(
    r"\b(?:deep\s+research|deep\s+dive|(?:tiefe|umfassende)\s+recherche|hintergrundrecherche)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Brief:
    objective: str = ""
    scope: str = ""
    time_frame: str = ""
    prefer: str = ""
    avoid: str = ""
    language: str = ""
    shape: str = ""
    tools: Tools = DEFAULT_TOOLS
    feeds: tuple[str, ...] = ()
    filters: Filters = NO_FILTERS
    urls: tuple[str, ...] = ()
    table: Table = NO_TABLE
    pages: tuple[str, ...] = ()  # that it watches, as `research.tracking.watched` spells them
    parts: tuple[Part, ...] = ()  # of those, that the person has picked or ignored
    feed_titles: tuple[tuple[str, str], ...] = ()  # by address, from an OPML file
    read_everything: bool = False  # the pass over the notes reads each shared record in turn

    @property
    def topic(self) -> str:
        """The words that notes are searched with."""
        return f"{self.objective}\n{self.scope}"

    @property
    def text(self) -> str:
        guidance = {
            "Scope": self.scope,
            "Time frame": self.time_frame,
            "Prefer these sources": self.prefer,
            "Do not use these sources": self.avoid,
            **filtering.guidance(self.filters, self.urls),
            "Write in this language": self.language,
            "Shape of the answer": SHAPES.get(self.shape, ""),
        }
        lines = [f"{label}: {value}" for label, value in guidance.items() if value]
        return "\n\n".join(filter(None, [self.objective, "\n".join(lines)]))

    @property
    def avoided(self) -> tuple[str, ...]:
        """The entries of `avoid`, whether commas, lines or just spaces separate the domains."""
        entries = [entry.strip() for entry in re.split(r"[,;\n]| and ", self.avoid)]
        split = (e.split() if all("." in word for word in e.split()) else [e] for e in entries)
        return tuple(word for words in split for word in words)

    @property
    def asks_for_depth(self) -> bool:
        return bool(_ASKS_FOR_DEPTH.search(self.objective))
