"""Which module turns which kind of document into Markdown."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from importlib import import_module

# Each has a `read(data)`. They are named, not imported, because their libraries load slowly.
MODULES = {
    ".html": "markup",
    ".htm": "markup",
    ".xhtml": "markup",
    ".docx": "word",
    ".xlsx": "sheets",
    ".xlsm": "sheets",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".pptx": "slides",
    ".epub": "books",
    ".eml": "mail",
}


@dataclass(frozen=True)
class Converted:
    title: str
    markdown: str
    remarks: tuple[str, ...] = ()  # sentences on what was left out or assumed
    day: date | None = None


def convert(suffix: str, data: bytes) -> Converted:
    """Raises `Unreadable`."""
    return import_module(f"{__package__}.{MODULES[suffix]}").read(data)


def left_out(counts: Counter[str]) -> tuple[str, ...]:
    """A remark on these things, each named in the singular."""
    listed = ", ".join(f"{n:,} {thing}{'s' if n > 1 else ''}" for thing, n in counts.items() if n)
    return (f"The text went in, without {listed}.",) if listed else ()
