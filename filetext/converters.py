"""Which module turns which kind of document into Markdown."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from importlib import import_module

from language.translation import gettext as _
from language.translation import grouped, ngettext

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
    listed = ", ".join(
        _things(n)[thing] % {"count": grouped(n)} for thing, n in counts.items() if n
    )
    return (_("The text went in, without %(things)s.") % {"things": listed},) if listed else ()


def _things(n: int) -> dict[str, str]:
    return {
        "chart": ngettext("%(count)s chart", "%(count)s charts", n),
        "comment list": ngettext("%(count)s comment list", "%(count)s comment lists", n),
        "diagram": ngettext("%(count)s diagram", "%(count)s diagrams", n),
        "embedded file": ngettext("%(count)s embedded file", "%(count)s embedded files", n),
        "embedded page": ngettext("%(count)s embedded page", "%(count)s embedded pages", n),
        "equation": ngettext("%(count)s equation", "%(count)s equations", n),
        "missing chapter": ngettext("%(count)s missing chapter", "%(count)s missing chapters", n),
        "picture": ngettext("%(count)s picture", "%(count)s pictures", n),
        "recording": ngettext("%(count)s recording", "%(count)s recordings", n),
        "uncalculated formula": ngettext(
            "%(count)s uncalculated formula", "%(count)s uncalculated formulas", n
        ),
        "video": ngettext("%(count)s video", "%(count)s videos", n),
    }
