"""Words that only point to a source, such as "Source: …", give way to a marker on their claim.

A link comes here as its words between `OPENS` and `CLOSES`, followed by its marker.
"""

import re

from research.checks.source_lists import SOURCES
from research.reports.content import MARKER, cited_numbers, marker, without_markers
from research.reports.layout import ITEM, in_code
from research.reports.statements import has_a_figure

OPENS, CLOSES = "\x01", "\x02"
MOST_LINES_BELOW = 20  # at which a citation still belongs to the claim above

_LINK = rf"(?:{OPENS}[^{OPENS}{CLOSES}]*+{CLOSES})?{MARKER.pattern}"
_LINKS = rf"{_LINK}(?>[ ,;]{{0,3}}(?:\w{{1,3}} )?{_LINK})*+"
_SEE = r"see(?: also)?|siehe(?: auch)?|cf\.|vgl\."
_NAMED = rf"(?:[^\n.!?{OPENS}\[]|\.(?! )){{0,120}}?"  # as in "Source: Acme's price list, <address>"
_STARTS = r"(?:^[ >]*+(?:[-–—] )?|(?<=[.!?。]) ++|(?<=[.!?][”\"*)\]]) ++)"
_POINTER = re.compile(
    rf"{_STARTS}[*_]{{0,2}}(?:"
    rf"(?:{SOURCES})[*_]{{0,2}} ?[:：][*_ ]*+(?:(?> *+\n\s*+(?:[-*] )?{_LINKS}(?= *$))++"
    rf"|{_NAMED}{_LINKS}[^\n.!?{OPENS}]{{0,60}}+)"
    rf"|(?:{_SEE}):? {_NAMED}{_LINKS}[^\n\d.,:;!?{OPENS}]{{0,30}}+"
    rf"|\(?{_LINKS}\)?[*_]{{0,2}}(?=\.? *$)"
    rf")(?:\.[*_]{{0,2}}(?!\S)|(?= *$))"
    rf"|(?<!\S)\((?:(?:{SOURCES}|{_SEE}):? {_NAMED})?{_LINKS} ?\)|\^?\({_LINKS}\)",
    re.IGNORECASE | re.MULTILINE,
)


def resolved(text: str) -> str:
    text = _POINTER.sub(_as_marker, text).replace(OPENS, "").replace(CLOSES, "")
    lines = text.split("\n")
    last = -1  # the nearest line above that has words
    for n, line in enumerate(lines):
        is_near = last >= 0 and n - last <= MOST_LINES_BELOW
        is_alone = MARKER.search(line) and not without_markers(line).strip(" \t>*_.")
        if is_near and is_alone and (claims := _above(lines, last, n)):
            lines[n] = ""
            for each in claims:
                lines[each] = _cited(lines[each], marker(cited_numbers(line)))
        elif line.strip(" >"):
            last = n
    return "\n".join(lines)


def everywhere(text: str, cite: str) -> str:
    """At the end of each paragraph, item and row. Headings and code say nothing to check."""
    lines = [*text.split("\n"), ""]
    for n, is_code in enumerate(in_code(lines[:-1])):
        line = lines[n]
        ends = not lines[n + 1].strip() or _is_an_item(lines[n + 1]) or line.startswith("|")
        is_a_claim = (
            _is_an_item(line) or re.search(r"[.!。|][\W_]*$", line[-20:]) or has_a_figure(line)
        )
        if ends and is_a_claim and not is_code and _can_cite(lines, n):
            lines[n] = _cited(line, cite)
    return "\n".join(lines)


def _as_marker(found: re.Match[str]) -> str:
    """A link whose words state something is a claim, even where it stands alone."""
    pointer = found[0]
    labels = re.findall(f"{OPENS}([^{CLOSES}]*)", pointer)
    is_announced = re.match(rf"(?i)\W*(?:{SOURCES})\b", pointer.partition(OPENS)[0])
    if pointer.lstrip(" >").startswith(("- [cite", f"- {OPENS}")) and any(labels):
        return pointer  # an item of a list
    if not is_announced and (
        has_a_figure(MARKER.sub("", pointer)) or any(each.endswith(". ") for each in labels)
    ):
        return pointer
    space = " " if pointer.startswith(" ") else ""
    return space + marker(cited_numbers(pointer))


def _above(lines: list[str], last: int, own: int) -> list[int]:
    """The line that a citation on its own line is for, or all of a table or list that has ended."""
    is_a_table = lines[last].startswith("|")
    is_a_list = _is_an_item(lines[last]) and own > last + 1
    first = last
    while first and (
        lines[first - 1].startswith("|")
        if is_a_table
        else is_a_list and _is_an_item(lines[first - 1])
    ):
        first -= 1
    return [n for n in range(first, last + 1) if _can_cite(lines, n)]


def _can_cite(lines: list[str], n: int) -> bool:
    is_a_header = lines[n].startswith("|") and not (n and lines[n - 1].startswith("|"))
    line = "".join(lines[n].split())
    is_a_divider = not line.strip("-=*_|:")
    return not (is_a_header or is_a_divider or line.startswith(("#", "```", "~~~")))


def _is_an_item(line: str) -> bool:
    return bool(ITEM.match(line.lstrip()))


def _cited(line: str, cite: str) -> str:
    line = line.rstrip().removesuffix("\\")
    return f"{line.removesuffix('|')}{cite} |" if line.startswith("|") else f"{line} {cite}"
