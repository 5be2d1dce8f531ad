"""A report's sentences and table rows, each with what it cites and where it stands."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from language import quantities
from language.words import terms
from research.reports import corrections, marks, remarks
from research.reports.content import MARKER, Content, cited_numbers
from research.reports.links import page_of
from research.reports.marks import Mark
from research.reports.sentences import passage_text, passages, sentence_spans
from research.reports.tree import HEADINGS, parse

_CLOSING_MARKER = re.compile(rf"(?P<stop>[.!?。！？]\W{{0,3}})?(?> ?{MARKER.pattern})++\W{{0,3}}$")
_WORD_BEFORE = re.compile(r"(\w+) $")


@dataclass(frozen=True)
class Statement:
    """`start` and `end` count as `marks` does. `citations` has a tuple for each of its markers."""

    text: str
    citations: tuple[tuple[int, ...], ...]
    start: int
    end: int
    is_row: bool
    prose: str = ""  # without code and addresses. Empty where a link or a quotation stands for it.
    covered_by: tuple[int, ...] = ()  # the sources that close its paragraph or quotation
    original: str = ""  # its text before the reader corrected it

    @property
    def sources(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(n for each in self.citations for n in each)) or self.covered_by

    @property
    def has_an_uncited_figure(self) -> bool:
        return not self.sources and has_a_figure(self.prose)

    @property
    def cites_nothing(self) -> bool:
        """Unlike a label, a byline or a greeting, it says something that a page could confirm."""
        is_a_sentence = self.prose.rstrip("\"'”“’»«) ").endswith((*".!。！",))
        return not self.sources and bool(self.prose) and (self.is_row or is_a_sentence)


def has_a_figure(text: str) -> bool:
    """An amount, share, measurement or count. A year or a name's number, as in Table 3, is none."""
    for each in (
        quantities.find(text) if re.search(r"\d|illion|[Pp](?:er ?cent|rozent)", text) else ()
    ):
        if each.is_scaled or each.unit == "%" or (each.unit and not each.is_spelled):
            return True
        word = _WORD_BEFORE.search(text, max(each.start - 30, 0), each.start)
        is_named = word and not word[1].islower() and terms(word[1])
        is_a_count = (each.counted or each.per) and not is_named and each.readings[-1] % 1 == 0
        is_grouped = re.search(r"\d[,.\u202f]\d{3}\b", each.text)
        if not (each.is_year or each.is_spelled) and (is_a_count or is_grouped):
            return True
    return False


def of_content(content: Content, corrected: Sequence[Mark] = ()) -> list[Statement]:
    return in_tree(parse(content).body, content, corrected)


def in_tree(body: Element, content: Content, corrected: Sequence[Mark] = ()) -> list[Statement]:
    """In reading order. A heading is one only if it cites something."""
    listed = {source.number for source in content.sources}
    pages = {page_of(source.url or "") for source in content.sources} - {""}
    starts, wanted = marks.starts(body), set(passages(body))
    quotes = (each for each in body.iter("blockquote") if each.find(".//cite") is not None)
    quoted = {node: quote for quote in quotes for node in quote.iter()}
    own_lines = _own_lines(content)
    groups: dict[Element, list[Statement]] = {}
    for node in body.iter():
        if node in wanted or (node.tag in HEADINGS and node.find(".//cite") is not None):
            is_linked = any(page_of(link.attrib["href"]) in pages for link in node.iter("a"))
            is_ours = own_lines and " ".join(passage_text(node).split()).startswith(own_lines)
            is_covered = bool(is_linked or is_ours or node in quoted)
            said = list(_in_passage(node, starts[node], listed, is_covered))
            if node not in quoted and _is_cited_as_a_whole(node, said):
                said = _covered(said, only_the_last=True)
            groups.setdefault(quoted.get(node, node), []).extend(said)
    found = [
        s for node, said in groups.items() for s in (_covered(said) if node in quoted else said)
    ]
    placed = corrections.placed(body, corrected)
    return [_corrected(each, placed) for each in sorted(found, key=lambda each: each.start)]


def _own_lines(content: Content) -> tuple[str, ...]:
    """How the lines begin in which code tells of its own work, which no source could confirm."""
    lines = [*content.own_lines, *(f"{each.name}: {each.cause}" for each in content.unread)]
    if listing := content.tracked.listing:
        lines += [listing.summary, *(f"{e.row.name}. {e.remark}" for e in listing.left_out)]
    return tuple(" ".join(each.split()) for each in lines if each.strip())


def _is_cited_as_a_whole(passage: Element, said: list[Statement]) -> bool:
    """One of several citations, before its sentence's stop, is meant for that sentence alone."""
    if len(said) < 2 or not said[-1].citations:
        return False
    closing = _CLOSING_MARKER.search(passage_text(passage)[-2000:])
    return bool(closing and (closing["stop"] or sum(len(each.citations) for each in said) == 1))


def _covered(said: list[Statement], *, only_the_last: bool = False) -> list[Statement]:
    """A citation stands for the uncited sentences before it too."""
    found: list[Statement] = []
    sources: tuple[int, ...] = ()
    for each in reversed(said):
        if each.citations:
            sources = () if only_the_last and found else each.citations[-1]
        elif any(map(str.isalnum, each.text)):
            each = replace(each, covered_by=sources)
        found.append(each)
    return found[::-1]


def _corrected(said: Statement, placed: Sequence[corrections.Correction]) -> Statement:
    text = corrections.applied(said.text, said.start, placed, is_row=said.is_row).strip()
    if text == said.text:
        return said
    return replace(said, text=text, prose=said.prose and text, original=said.text)


def _in_passage(
    passage: Element, at: int, listed: Collection[int], is_covered: bool
) -> Iterator[Statement]:
    text, prose = passage_text(passage), passage_text(passage, only_prose=True)
    real = deque(cite.text for cite in passage.iter("cite"))
    is_row, is_covered = passage.tag == "tr", is_covered or (not real and remarks.is_a_remark(text))
    for start, end in [(0, len(text))] if is_row else sentence_spans(text):
        citations, parts, done, hidden = [], [], start, 0
        for found in MARKER.finditer(prose, start, end):
            if real and found[0] == real[0]:  # else it is text that only looks like a marker
                hidden += marks.length(real.popleft() or "")
                if numbers := tuple(n for n in cited_numbers(found[0]) if n in listed):
                    citations.append(numbers)
                    parts.append(text[done : found.start()].removesuffix(" "))
                    done = found.end()
        words = "".join([*parts, text[done:end]]).strip(" ·" if is_row else " ")
        size = marks.size(passage) if is_row else marks.length(text[start:end]) - hidden
        own = "" if is_covered else MARKER.sub("", prose[start:end]).strip()
        if words or citations:
            yield Statement(words, tuple(citations), at, at + size, is_row, own)
        at += size
