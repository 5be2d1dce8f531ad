"""A text from elsewhere as a report: its links, notes and references become numbered sources."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace

from language.markdown import LABEL, TARGET
from language.words import is_stop_word
from research.checks import pointers, source_lists
from research.checks.pointers import CLOSES, OPENS
from research.checks.source_lists import LOWERED, RAISED, YEAR, Entry, Pages
from research.reports import wording
from research.reports.content import MARKER, Content, Source, cited_numbers, marker
from research.reports.links import ADDRESS, DOMAIN, host_of, is_web_url, page_of

MOST_FOR_EVERY_SENTENCE = 30  # the pages of a list that no sentence refers to

_NUMBERS = r"\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,20}"
_CITATION = re.compile(
    rf"(?P<code>^```.*?^```|`[^`\n]*`)|(?P<own>{MARKER.pattern})"
    rf"|(?P<image>!)?{LABEL}(?:{TARGET}|\[(?P<key>[^\[\]\d^][^\[\]]{{0,100}}+|\d{{0,3}})\])?"
    rf"|\^\((?P<raised_list>{_NUMBERS})\)"
    rf"|(?:(?<=[^\W\d]{{3}})|(?<=[A-Z]{{2}})|(?<=\d{{4}})|(?<=[.,;:!?)%”\"*€$£]))"
    rf"(?P<raised>[{RAISED}]{{1,3}})"
    rf"|(?<=[^\W\d]{{2}}[.,])(?P<glued>\d\d?)(?!\S)"
    rf"|(?<=[^\s:]) ?\((?P<round>{_NUMBERS})\)"
    rf"|\((?P<dated>(?=[^()\n]{{0,200}}?(?:{YEAR}))[^()\[\]/\n]{{4,200}})\)"
    rf"|<?(?P<bare>(?i:{ADDRESS.pattern}))>?",
    re.MULTILINE | re.DOTALL,
)
# Where no such number ends a sentence, they only count things off.
_ENDS_IN_ROUND_BRACKETS = re.compile(rf"\({_NUMBERS}\)(?:[.!?]| *$)|[.!?]\({_NUMBERS}\)", re.M)
_SAYS_NOTHING = re.compile(r"(?i)[\[^ ]*(?:\d*|source|link|quelle|ref|↩\W*)[ \d]*\]?")
_RUN = re.compile(rf"{MARKER.pattern}(?>[ ,;]{{0,3}}{MARKER.pattern})*+")
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w -]*:.*\n(?:[ -].*\n)*)+---\n")


def as_content(markdown: str) -> Content:
    """Only the sources that a sentence cites are kept."""
    text = markdown.replace("\r\n", "\n").replace(OPENS, "").replace(CLOSES, "")
    text, listed, notes = source_lists.split(_FRONT_MATTER.sub("", text))
    text = _without_our_additions(text)
    citer = _Citer(text, listed, notes)
    text = pointers.resolved(_CITATION.sub(citer.replace, text))
    pages = [page for entry in listed if entry.has_an_address for page in entry.pages]
    if not citer.sources and 0 < len(pages) <= MOST_FOR_EVERY_SENTENCE:
        text = pointers.everywhere(text, citer.cite(pages))
    text = _RUN.sub(lambda run: marker(cited_numbers(run[0])), text)
    return Content(text.strip() + "\n", tuple(citer.sources.values()))


def _without_our_additions(text: str) -> str:
    """An export of a checked text is read as that text, with its corrections made."""
    for each in wording.ALL:
        before, after = (re.escape(part) for part in each.correction.split("{}"))
        added = rf" ?(?:\*\*)?\\?\[(?:{before}(.{{1,2000}}?){after}|{each.differs})\\?\](?:\*\*)?"
        if re.search(before, text):
            text = re.sub(r"(\*{0,3})~~[^~\n]++~~\1", "\0", text)
        text = re.sub(added, lambda found: found[1] or "", text)
        text = re.sub("\0(?:[ \0]*\0)?", "", text)
        text = re.sub(rf"(?s)\n#+ {each.evidence}\s+{re.escape(each.no_proof)}.*", "\n", text)
    return text


class _Citer:
    def __init__(self, text: str, listed: Sequence[Entry], notes: Sequence[Entry]) -> None:
        self.notes = {each.key: each.pages for each in (*listed, *notes) if each.key}
        self.works = [(*each.author_and_year, each.pages) for each in listed]
        self.is_round = bool(_ENDS_IN_ROUND_BRACKETS.search(text))
        self.linked_numbers = set(map(int, re.findall(r"\[(\d{1,3})\]+[(\[]", text)))
        self.sources: dict[str, Source] = {}

    def replace(self, found: re.Match[str]) -> str:
        if found["code"] or (found["round"] and not self.is_round):
            return found[0]
        if found["image"]:
            return ""
        if bare := found["bare"]:
            cited = self.cite([(source_lists.with_scheme(bare), "")])
            return f"{OPENS}{CLOSES}{cited}" if cited else found[0]
        if found["dated"]:
            return self._by_author(found["dated"], found) or found[0]
        if numbers := next(
            filter(None, found.group("own", "raised_list", "raised", "glued", "round")), ""
        ):
            cited = self._footnotes(numbers.translate(LOWERED).strip("[cite: ]"))
            # A marker that leads nowhere must not come to mean one of our numbers.
            return cited or found[0].replace("[cite:", "[")
        label, target, key = found["label"], found["target"], found["key"]
        is_a_mark = _SAYS_NOTHING.fullmatch(re.sub(r"[,;–\\-]", " ", label))
        # The mark of a web page's footnote leads to the note, and not to the source.
        if (
            target
            and is_web_url(target)
            and not (is_a_mark and "#" in target and label.strip("[]\\") in self.notes)
        ):
            return self._linked(found, [(html.unescape(target), "")])
        own = self._footnotes(label.strip("[]\\"))
        if (own and is_a_mark) or label[:1] == "^":
            return own + self._footnotes(key or "") or found[0]
        if named := self.notes.get((key or label).lower()):
            return self._linked(found, named)
        return self._by_author(label, found) or found[0]

    def _linked(self, link: re.Match[str], pages: Pages) -> str:
        """A link's words stay in the sentence, unless they only name the source."""
        said = "" if self._only_names(link, pages) else f"{link['label']} "
        return f"{OPENS}{said}{CLOSES}{self.cite(pages)}"

    def _only_names(self, link: re.Match[str], pages: Pages) -> bool:
        """In doubt they stay, since a claim that has lost a figure would match any other."""
        bare = link["label"].strip("*_ ").removeprefix("www.")
        before = link.string[max(link.start() - 40, 0) : link.start()].rstrip("*_")
        if DOMAIN.fullmatch(bare):  # or a name, such as os.path
            is_the_host = any(bare.lower() in host_of(url) for url, __ in pages)
            return is_the_host or not before.rstrip()[-1:].isalnum()
        if not bare.replace(" ", "").isdecimal():
            return bool(_SAYS_NOTHING.fullmatch(bare) or is_web_url(bare))
        if not bare.isdecimal() or len(bare) > 3:
            return False
        number, marks = int(bare), self.linked_numbers
        goes_on = re.match(r"[*_]* ?[\w%$€£¥]", link.string[link.end() : link.end() + 8])
        is_at_a_stop = before.rstrip(" ").endswith((*".!?)]^", "^("))
        is_an_object = is_stop_word("".join(before.split()[-1:])) and before[-1:] == " "
        if before[-1:].isalpha() or (is_at_a_stop and not (goes_on and goes_on[0].islower())):
            return True
        if is_an_object:
            return False
        if number and marks.issuperset(range(1, max(number, 2) + 1)):
            return True
        is_counted = number == 1 or not marks.isdisjoint((number - 1, number + 1))
        return is_counted and not goes_on

    def _by_author(self, inside: str, found: re.Match[str]) -> str:
        """As in "(Acme, 2026; Lee et al. 2019, p. 4)", or in "Lee and Kim (2019) found"."""
        pages: Pages = []
        for part in inside.split(";"):
            if year := re.search(YEAR, part):
                before = found.string[max(found.start() - 100, 0) : found.start()].split()[-4:]
                words = re.findall(r"\w+", part[: year.start()] or " ".join(before))
                names = {word for word in words if not word.islower()}
                works = (w for authors, its, w in self.works if its == year[0] and names & authors)
                pages += next(works, [])
        return self.cite(pages)

    def _footnotes(self, marks: str) -> str:
        keys = [marks.lower().removeprefix("^")]
        if re.fullmatch(_NUMBERS, keys[0]):
            runs = ([int(n) for n in re.findall(r"\d+", run)] for run in re.split("[,;]", keys[0]))
            keys = [str(n) for run in runs for n in range(run[0], min(run[-1], run[0] + 50) + 1)]
        return self.cite([page for key in keys for page in self.notes.get(key, ())])

    def cite(self, pages: Pages) -> str:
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
