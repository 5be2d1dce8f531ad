"""The list of sources that closes a text from elsewhere, and the text's notes."""

import re
from dataclasses import dataclass

from filetext.text import SUPERSCRIPTS
from language.markdown import LINK
from research.reports.links import ADDRESS, is_web_url
from research.reports.plain import plain_text
from research.reports.statements import has_a_figure

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWERED = {raised: plain for plain, raised in SUPERSCRIPTS.items()}
YEAR = r"(?<!\d)(?:1[5-9]|20)\d\d[a-z]?(?!\w)|\bn\. ?d\."
SOURCES = r"sources?|references?|citations?|quellen?|fuentes?|出典"
LONGEST_ENTRY = 4000

_DEFINITION = re.compile(
    r"^ {0,3}\[(?P<key>[^\[\]\n]{1,100})\]:(?P<rest>.*(?:\n(?: {2}|\t).*)*)\n?", re.MULTILINE
)
_ENTRY = re.compile(
    rf" ?(?:[-*] )?(?:\\?\[(\d{{1,3}})\\?\]|\(?(\d{{1,3}})\\?[.)]|([{RAISED}]+))\s+(.*)"
    r"| ?[-*+•] +(.*)"
)
_TITLE = re.compile(
    rf"[#*_\s]*+(?:{SOURCES}|works cited|bibliography|(?:foot|end)notes|(?:quellen|literatur)"
    r"(?:verzeichnis)?|fußnoten|einzelnachweise)[:*_\s]*",
    re.IGNORECASE,
)
_REFERS_BY_NUMBER = re.compile(
    rf"\[\^?\d{{1,3}}[\],\\–-]|[{RAISED}]|[^\n]\(\d{{1,3}}[),]|[^\W\d]{{2}}[.,]\d\d?(?!\S)"
)
# As in "Lee, A. and Kim, B. (2019). Title", and unlike "It was shown by Lee (2019)."
_AUTHORS = r"(?:(?:[^\W\da-z][^\s()]*+|&|and|und|et al\.,?|of|for|the|van|von|der?) ){1,30}"
_DATED_WORK = re.compile(
    rf"{_AUTHORS}(?:\((?:{YEAR})[^()]{{0,30}}\)[.:,]"
    rf"|(?<=\. )\((?:{YEAR})\)|(?<=[.,] )(?:{YEAR})\.) "
)

Pages = list[tuple[str | None, str]]  # addresses and titles


@dataclass
class Entry:
    key: str  # its number or name, if it has one
    text: str

    @property
    def pages(self) -> Pages:
        """One that names a book has no address, and is kept by its words."""
        note = self.text.replace("↩", " ").replace("\ufe0e", "")  # the arrow back to the text
        note = LINK.sub(lambda link: "" if _leads_back(link) else link[0], note)
        links = [link["target"] for link in LINK.finditer(note) if is_web_url(link["target"])]
        rest = LINK.sub(lambda link: link["label"], note)
        dois = [f"https://doi.org/{doi}" for doi in re.findall(r"(?i)doi: ?(10\.\d+/\S*\w)", rest)]
        urls = links or [with_scheme(each) for each in ADDRESS.findall(rest)] or dois
        title = " ".join(plain_text(ADDRESS.sub("", rest)).split()).strip(' .,:<>"')
        return [(url, title if len(urls) == 1 else "") for url in urls] if urls else [(None, title)]

    @property
    def has_an_address(self) -> bool:
        return any(sign in self.text.lower() for sign in ("://", "www.", "doi:"))

    def extend(self, line: str) -> None:
        self.text = f"{self.text} {line}"[:LONGEST_ENTRY]

    @property
    def author_and_year(self) -> tuple[set[str], str]:
        """The words of its first author's name."""
        words = plain_text(ADDRESS.sub("", LINK.sub(lambda link: link["label"], self.text)))
        name, year = re.split(r",|(?<=\w\w)\.|\d", words)[0], re.search(YEAR, words)
        return set(re.findall(r"\w{2,}", name)), year[0] if year else ""


def split(text: str) -> tuple[str, list[Entry], list[Entry]]:
    """The text alone, the entries of its closing lists, and its Markdown notes."""
    notes = [
        Entry(found["key"].lower().removeprefix("^"), found["rest"])
        for found in _DEFINITION.finditer(text)
    ]
    lines = _DEFINITION.sub("", text).split("\n")
    lines, entries = _under_a_title(lines)
    if not any(entry.key for entry in entries):
        lines, more = _without_a_title(lines)
        entries += more
    return "\n".join(lines), entries, notes


def with_scheme(address: str) -> str:
    return f"https://{address}" if address.lower().startswith("www.") else address


def _under_a_title(lines: list[str]) -> tuple[list[str], list[Entry]]:
    titles = [n for n, line in enumerate(lines) if _TITLE.fullmatch(line)]
    if not titles:
        return lines, []
    entries, end = _entries(lines, titles[-1] + 1)
    # A list that has no numbers, and is one of several, belongs to the paragraph above it.
    is_one_of_many = titles[1:] and not any(each.key for each in entries)
    if not any(each.has_an_address for each in entries) or (
        is_one_of_many and not lines[titles[-1]].startswith("#")
    ):
        return lines, []
    return [*lines[: titles[-1]], *lines[end:]], entries


def _without_a_title(lines: list[str]) -> tuple[list[str], list[Entry]]:
    """The last numbered list, if the text refers to it by number, or a last block of addresses."""
    ones = [n for n, line in enumerate(lines) if _key(_ENTRY.fullmatch(line)) == "1"]
    start = len(lines)
    if ones and _REFERS_BY_NUMBER.search("\n".join(lines[: ones[-1]])):
        start = ones[-1]
    else:
        while start and _is_only_addresses(lines[start - 1]):
            start -= 1
    entries, end = _entries(lines, start)
    is_a_list = len(entries) > 1 or any(each.key for each in entries)
    if not (is_a_list and any(each.has_an_address for each in entries)):
        return lines, []
    while start and lines[start - 1].strip("#*_-: \t").lower() in ("", "notes"):
        start -= 1
    return [*lines[:start], "", *lines[end:]], entries


def _entries(lines: list[str], start: int) -> tuple[list[Entry], int]:
    """And the line at which the text goes on."""
    entries: list[Entry] = []
    is_marked = False
    for n in range(start, len(lines)):
        line, is_apart = lines[n], not entries or not lines[n - 1].strip()
        if not line.strip():
            continue
        if found := _ENTRY.fullmatch(line):
            entries.append(Entry(_key(found), found[4] or found[5] or ""))
            is_marked = True
        elif entries and line.startswith(("  ", "\t")):
            if not entries[-1].has_an_address:
                entries[-1].extend(line)
        elif _DATED_WORK.match(line) and (is_apart or entries[-1].has_an_address):
            entries.append(Entry("", line))
        elif line.startswith("#") or (
            is_apart and (is_marked or not (ADDRESS.search(line) or re.search(YEAR, line)))
        ):
            return entries, n
        elif is_apart or (not is_marked and entries[-1].has_an_address):
            entries.append(Entry("", line))
        else:
            entries[-1].extend(line)
    return entries, len(lines)


def _key(entry: re.Match[str] | None) -> str:
    return (entry[1] or entry[2] or entry[3] or "").translate(LOWERED) if entry else ""


def _is_only_addresses(line: str) -> bool:
    """A link whose words are a sentence or a figure is a claim."""
    labels = [link["label"] for link in LINK.finditer(line)]
    is_a_claim = any(label.endswith(".") or has_a_figure(label) for label in labels)
    rest = ADDRESS.sub("", LINK.sub("", line))
    return not is_a_claim and bool(re.fullmatch(r"\s*+(?:[-*+•]|\d+[.)])?[\s<>]*", rest))


def _leads_back(link: re.Match[str]) -> bool:
    return "#" in link["target"] and not re.search(r"[^\W\d]{2}", link["label"])
