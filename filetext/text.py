"""The block format of `Page.text`, and its limits."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

MAX_CHARACTERS = 400_000
MAX_TITLE = 300
FENCE = "```"
# Control codes, soft hyphens, zero-width and direction marks, surrogates and tag characters.
INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
MARKUP_STARTS = ("| ", FENCE, *("#" * level + " " for level in range(1, 7)))
SUPERSCRIPTS = str.maketrans("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
WORD_JOINER = "\u2060"


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(INVISIBLE.sub("", text).split()))


def raised(text: str) -> str:
    """A superscript that keeps its meaning on one line, so that 10³ does not become 103."""
    if not (inner := text.strip()) or re.fullmatch(
        r"st|nd|rd|th|er?|re|ème|TM|\[.*\]|[^\w+−-]+", inner
    ):
        return text
    if re.fullmatch(r"[-+−=()n0-9]+", inner):
        return text.translate(SUPERSCRIPTS)
    return text.replace(inner, f"^{inner}" if re.fullmatch(r"[\w.]+", inner) else f"^({inner})")


def lowered(text: str) -> str:
    """A subscript. The search finds CO₂ by CO2."""
    if not (inner := text.strip()) or inner.isdecimal():
        return text.translate(SUBSCRIPTS)
    return text.replace(inner, f"_{inner}" if re.fullmatch(r"[\w.]+", inner) else f"_({inner})")


def paragraph(line: str) -> str:
    """A character of no width keeps "# of users" from being taken for a heading."""
    return WORD_JOINER + line if line.startswith(MARKUP_STARTS) else line


def code(source: str) -> str:
    lines = [line.rstrip() for line in INVISIBLE.sub("", source).splitlines() if line.strip()]
    lines = [line.replace(FENCE, WORD_JOINER + FENCE, 1) for line in lines]
    return "\n".join([FENCE, *lines, FENCE]) if lines else ""


def within_limit(blocks: Iterable[str], most: int = MAX_CHARACTERS) -> tuple[list[str], bool]:
    """The blocks that fit, and whether there were more."""
    kept: list[str] = []
    room = most
    for block in blocks:
        if len(block) > room:
            # Dropping a giant table or listing whole could leave nothing of the page.
            if room > most // 2:
                kept.append(_start_of(block, room))
            return kept, True
        kept.append(block)
        room -= len(block) + 2
    return kept, False


def file_name(url: str) -> str:
    """The title of last resort."""
    parts = urlsplit(url)
    name = one_line(unquote(parts.path.rstrip("/").rpartition("/")[2]))
    return (name or parts.hostname or "")[:MAX_TITLE]


def _start_of(block: str, room: int) -> str:
    ending = f"\n{FENCE}" if block.startswith(FENCE) else ""
    start = block[: room - len(ending)]
    boundary = start.rfind("\n" if "\n" in start[len(ending) :] else " ")
    return (start[:boundary] if boundary > len(ending) else start) + ending
