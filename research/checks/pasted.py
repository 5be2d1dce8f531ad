"""A text from elsewhere as a report: its links and footnotes become numbered sources."""

import html
import re
from dataclasses import replace

from filetext.text import SUPERSCRIPTS
from research.engine.words import ADDRESS
from research.reports.citations import split_source_list
from research.reports.content import MARKER, Content, Source, cited_numbers, marker
from research.reports.links import DOMAIN, host_of, is_web_url, page_of
from research.reports.plain import plain_text

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = {raised: plain for plain, raised in SUPERSCRIPTS.items()}
_NUMBERS = r"\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,20}"
_TARGET = r"""\(<?(?P<target>(?:[^\s()<>]|\([^\s()]*+\))++)>?(?: "[^"\n]{0,300}")?\)"""
_LABEL = r"\[(?P<label>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
_LINK = re.compile(_LABEL + _TARGET)
_DEFINITION = re.compile(
    r"^ {0,3}\[(?P<key>[^\[\]\n]{1,100})\]:(?P<rest>.*(?:\n(?: {2}|\t).*)*)\n?", re.MULTILINE
)
_ENTRY = re.compile(
    rf"\s*(?:[-*] )?(?:\\?\[(\d{{1,3}})\\?\]|(\d{{1,3}})\\?[.)]|([{_RAISED}]+))\s+(.*)"
)
_LIST_TITLE = re.compile(
    r"[#*_\s]*(?:sources?|references?|citations|works cited|bibliography|(?:foot|end)?notes"
    r"|quellen(?:verzeichnis)?|literatur(?:verzeichnis)?|fußnoten|einzelnachweise)[:*_\s]*"
    r"|\s*[-*_]{3,}\s*",
    re.IGNORECASE,
)
_CITATION = re.compile(
    rf"(?P<code>^```.*?^```|`[^`\n]*`)|(?P<own>{MARKER.pattern})"
    rf"|(?P<image>!)?{_LABEL}(?:{_TARGET}|\[(?P<key>[^\[\]\d^][^\[\]]{{0,100}}+|\d{{0,3}})\])?"
    rf"|\^\((?P<raised_list>{_NUMBERS})\)"
    rf"|(?:(?<=[^\W\d]{{3}})|(?<=[.,;:!?)%”\"]))(?P<raised>[{_RAISED}]{{1,3}})"
    rf"|<?(?P<bare>(?i:{ADDRESS.pattern}))>?",
    re.MULTILINE | re.DOTALL,
)
_SAYS_NOTHING = re.compile(r"(?i)[\[^ ]*(?:\d*|source|link|quelle|ref|↩\W*)[ \d]*\]?")
_RUN = re.compile(rf"{MARKER.pattern}(?:[ ,;]{{0,3}}{MARKER.pattern})*+")
_IN_BRACKETS = re.compile(
    rf" ?\^?\((?:(?i:source|quelle|see|siehe)s?:? ?)? ?({MARKER.pattern}) ?\)"
)
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w -]*:.*\n(?:[ -].*\n)*)+---\n")


def as_content(markdown: str) -> Content:
    """Only the sources that a sentence cites are kept."""
    text, listed = split_source_list(_FRONT_MATTER.sub("", markdown))
    notes = {str(each.number): [(each.url, each.title)] for each in listed}

    def define(found: re.Match[str]) -> str:
        notes[found["key"].lower().removeprefix("^")] = _addresses(found["rest"])
        return ""

    text = _without_its_list(_DEFINITION.sub(define, text), notes)
    citer = _Citer(notes)
    text = _CITATION.sub(citer.replace, text)
    text = _RUN.sub(lambda run: marker(cited_numbers(run[0])), text)
    text = _IN_BRACKETS.sub(r" \1", text)
    return Content(text.strip() + "\n", tuple(citer.sources.values()))


Notes = dict[str, list[tuple[str | None, str]]]  # addresses and titles, by a footnote's mark


class _Citer:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.sources: dict[str, Source] = {}

    def replace(self, found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["image"]:
            return ""
        if bare := found["bare"]:
            return self._cite([(_with_scheme(bare), "")]) or found[0]
        if numbers := found["own"] or found["raised_list"] or found["raised"]:
            cited = self._footnotes(numbers.translate(_LOWERED).strip("[cite: ]"))
            # A marker that leads nowhere must not come to mean one of our numbers.
            return cited or found[0].replace("[cite:", "[")
        label, target, key = found["label"], found["target"], found["key"]
        if target and is_web_url(target):
            return self._linked(label, [(html.unescape(target), "")])
        own = self._footnotes(label.strip("[]\\"))
        if (own and _SAYS_NOTHING.fullmatch(re.sub(r"[,;–\\-]", " ", label))) or label[:1] == "^":
            return own + self._footnotes(key or "") or found[0]
        named = self.notes.get((key or label).lower())
        return self._linked(label, named) if named else found[0]

    def _linked(self, label: str, pages: list[tuple[str | None, str]]) -> str:
        """A link's words stay in the sentence, unless they only name the source."""
        bare = label.strip("*_ ").removeprefix("www.")
        only_names = _SAYS_NOTHING.fullmatch(bare) or DOMAIN.fullmatch(bare) or is_web_url(bare)
        return self._cite(pages) if only_names else f"{label} {self._cite(pages)}"

    def _footnotes(self, marks: str) -> str:
        keys = [marks.lower().removeprefix("^")]
        if re.fullmatch(_NUMBERS, keys[0]):
            runs = ([int(n) for n in re.findall(r"\d+", run)] for run in re.split("[,;]", keys[0]))
            keys = [str(n) for run in runs for n in range(run[0], min(run[-1], run[0] + 50) + 1)]
        return self._cite([page for key in keys for page in self.notes.get(key, ())])

    def _cite(self, pages: list[tuple[str | None, str]]) -> str:
        numbers = []
        for url, title in pages:
            if not (is_web_url(url) or title):
                continue
            new = Source(len(self.sources) + 1, url if is_web_url(url) else None, host_of(url))
            source = self.sources.setdefault(page_of(url or "") or title, new)
            if title and source is new:
                self.sources[page_of(url or "") or title] = replace(new, title=title[:300])
            numbers.append(source.number)
        return marker(list(dict.fromkeys(numbers))) if numbers else ""


def _without_its_list(text: str, notes: Notes) -> str:
    """Takes off the last numbered list that has addresses, if the text refers to it by number."""
    lines = text.split("\n")
    entries = [(n, found) for n, line in enumerate(lines) if (found := _ENTRY.fullmatch(line))]
    run: list[tuple[int, re.Match[str]]] = []
    for n, entry in reversed(entries):
        if run and (run[-1][0] - n > 4 or _key(run[-1][1]) == "1"):
            break
        run.append((n, entry))
    if not any(ADDRESS.search(entry[4]) for _, entry in run):
        return text
    first, last = run[-1][0], run[0][0]
    while "".join(lines[last + 1 : last + 2]).strip():  # the last entry's further lines
        last += 1
    above = "\n".join(lines[:first])
    titles = [line for line in lines[:first] if line.strip()][-1:]
    is_titled = any(map(_LIST_TITLE.fullmatch, titles))
    if not (is_titled or re.search(rf"\[\^?\d{{1,3}}[\],\\]|[{_RAISED}]|\^\(\d", above)):
        return text
    for (n, entry), (following, _) in zip(run, [(last + 1, None), *run], strict=False):
        notes.setdefault(_key(entry), _addresses(" ".join([entry[4], *lines[n + 1 : following]])))
    above = above.rstrip().rpartition("\n")[0] if is_titled else above
    return "\n".join([above, *lines[last + 1 :]])


def _key(entry: re.Match[str]) -> str:
    return (entry[1] or entry[2] or entry[3]).translate(_LOWERED)


def _addresses(note: str) -> list[tuple[str | None, str]]:
    """A note that names a book has none, and is kept by its words."""
    note = note.replace("↩", " ").replace("\ufe0e", "")  # the arrow back to the text
    links = [link["target"] for link in _LINK.finditer(note) if is_web_url(link["target"])]
    rest = _LINK.sub(lambda link: link["label"], note)
    dois = [f"https://doi.org/{doi}" for doi in re.findall(r"(?i)doi: ?(10\.\d+/\S*\w)", rest)]
    urls = links or [_with_scheme(each) for each in ADDRESS.findall(rest)] or dois
    title = " ".join(plain_text(ADDRESS.sub("", rest)).split()).strip(' .,:<>"')
    return [(url, title * (len(urls) == 1)) for url in urls] if urls else [(None, title)]


def _with_scheme(address: str) -> str:
    return f"https://{address}" if address.lower().startswith("www.") else address
