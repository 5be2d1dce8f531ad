"""Going through a model's draft line by line, to set right its citations and mark its doubts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from language import spelling
from language.detection import language_of
from language.markdown import CELL
from research.checks.drafts import OWN, Reviewer
from research.checks.pages import CitedPage
from research.engine import prompts
from research.engine.assignment import CellQuoter
from research.engine.passages import Passage
from research.engine.steps import Result
from research.engine.writing import tidying
from research.reports.content import MARKER, cited_numbers, marker, without_markers
from research.reports.layout import DIVIDER, FENCE, HEADING, ITEM
from research.reports.plain import plain_text
from research.reports.remarks import Phrases
from research.reports.sentences import sentence_spans

FEWEST_OWN_CITATIONS = 5  # in a draft, to take its model for one that cites
NOT_COPIED = "A cell's value must stand in the passage that it cites, in the same words."

_QUOTED = re.compile(r"[\"“„]([^\"“”„]{30,})[\"”“]")
_AFTER_A_CITED_SENTENCE = re.compile(r"(?<=\d\]\.) (?=[a-z])")
_OPENING_MARKER = re.compile(r"^(\[cite: [\d, ]+\]) *(?:Answer: )?(.*)")
_CODE = re.compile(r"`[^`]*`")
_ENDING = re.compile(r"[.!?:。]?[*_]*(?: *\|)?\s*$")


@dataclass(frozen=True)
class Checked(Result):
    text: str = field(default="", repr=False)  # it cites passages by their numbers
    cited: int = 0
    doubts: tuple[str, ...] = field(default=(), repr=False)  # each a sentence, and what is wrong
    sound: tuple[str, ...] = field(default=(), repr=False)  # the other sentences
    own: tuple[str, ...] = field(default=(), repr=False)  # sentences that need no citation
    cells: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # a row, and a cell's quote

    @property
    def is_usable(self) -> bool:
        return self.cited > 0 and self.cited >= len(self.doubts)


class Checker:
    """`brief` is what the model may repeat without a source, such as its earlier sections."""

    def __init__(
        self,
        shown: Mapping[int, Passage],
        brief: str,
        phrases: Phrases,
        quote_for: CellQuoter | None = None,
    ) -> None:
        self.shown, self.phrases, self.brief, self.quote_for = shown, phrases, brief, quote_for
        self.texts = {number: prompts.describe(passage) for number, passage in shown.items()}
        self.titles = {
            prompts.describe(passage, with_site=with_site).partition("\n")[0]
            for passage in shown.values()
            for with_site in (True, False)
        }
        self.pages = {number: _as_a_page(passage) for number, passage in shown.items()}
        self.own: list[str] = []
        self.cites_by_itself = False
        self.seen: set[str] = set()
        self.doubts: list[str] = []
        self.sound: list[str] = []
        self.cells: list[tuple[str, str]] = []
        self.cited = 0

    def check(self, draft: str, *, is_cut: bool = False, level: int = 2) -> Checked:
        """Its highest headings get this `level`."""
        text = tidying.tidy(draft, "\n".join(self.texts.values()), is_cut=is_cut)
        self.reviewer = Reviewer(self.pages, language_of(text), self.brief)
        stated = (without_markers(line) for line in [*self.brief.split("\n"), *text.split("\n")])
        self.reviewer.note_results(
            _as_stated(line) for line in stated if "=" in line or "≈" in line
        )
        self.cites_by_itself = len(MARKER.findall(text)) >= FEWEST_OWN_CITATIONS
        lines, in_code, headers = [], False, list[str]()
        rows = [row for row in text.split("\n") if not self._is_a_passages_title(row)]
        top = min((len(found[1]) for row in rows if (found := HEADING.match(row))), default=level)
        for row, below in zip(rows, [*rows[1:], ""], strict=True):
            is_fence = bool(FENCE.match(row))
            in_code ^= is_fence
            headers = headers if "|" in row else []
            if in_code or is_fence:
                lines.append(without_markers(row))
            elif heading := HEADING.match(row):
                hashes = "#" * min(6, max(level, len(heading[1]) - top + level))
                lines += ["", f"{hashes} {without_markers(row[heading.end() :])}", ""]
            elif "|" in row and (DIVIDER.match(row) or DIVIDER.match(below)):
                lines.append(without_markers(row))
                headers = headers if DIVIDER.match(row) else cells_of(lines[-1])
            elif self.quote_for and headers[1:]:
                lines.append(self._row(row, headers))
            elif (line := self._line(row)) or not row.strip():
                lines.append(line)
        whole = "\n".join([*lines, "```"] if in_code else lines)
        whole = tidying.without_empty_sections(whole)
        doubts, sound, own = tuple(self.doubts), tuple(self.sound), tuple(self.own)
        return Checked("", whole, self.cited, doubts, sound, own, tuple(self.cells))

    def _is_a_passages_title(self, row: str) -> bool:
        """A small model copies these from its prompt."""
        return without_markers(row).strip() in self.titles - {""}

    def _row(self, row: str, headers: list[str]) -> str:
        """Each cell cites the passage that bears it. What none of them cites goes to the name."""
        (name, *cells), numbers = cells_of(row), cited_numbers(row)
        if not spelling.split(without_markers(" ".join(cells))):  # the first cell says it all
            return self._line(f"| {' | '.join([name, *cells])} |")
        name = without_markers(name)
        pairs = zip_longest(headers[1:], cells, fillvalue="")
        checked = [self._cell(name, header, cell, numbers) for header, cell in pairs]
        written = " | ".join(cell for cell, __ in checked)
        rest = [n for n in numbers if n in self.shown and n not in cited_numbers(written)]
        whole = f"| {name}{_cites(rest)} | {written} |"
        as_read = _as_read(without_markers(whole))
        self.cells += [(as_read, quote) for __, quote in checked if quote]
        self.own += [] if MARKER.search(whole) else [as_read]
        return whole

    def _cell(self, name: str, header: str, cell: str, of_row: list[int]) -> tuple[str, str]:
        """As it is to be shown, and its quote."""
        assert self.quote_for
        said, given = without_markers(cell).strip(), cited_numbers(cell) or of_row
        if not said:  # as in a column of sources
            return _cites([n for n in cited_numbers(cell) if n in self.shown]), ""
        claim = f"| {name} | {header} | {said} |"
        # Prose seldom has the header's words, but only they tell a page's own columns apart.
        cited, doubt, reason = self._review(f"| {name} | {said} |", given, of_row)
        is_from_a_table = any("\n| " in self.texts[number] for number in cited)
        if is_from_a_table and not (doubt or any(map(str.isdigit, header))):
            cited, doubt, reason = self._review(claim, cited, of_row)
        if not doubt and {"=", "≈"}.isdisjoint(said):  # a sum has been recomputed instead
            words = plain_text(name), plain_text(header), plain_text(said)
            quotes = {n: self.quote_for(*words, self.shown[n]) for n in cited}
            cited = [n for n in cited if quotes[n]][:1]
            if not cited and "" in quotes.values() and OWN not in given:
                doubt, reason = self.phrases.unsupported, NOT_COPIED
            quote = "".join(quotes[n] or "" for n in cited)
        else:
            cited, quote = [] if doubt else cited, ""
        return said + _cites(cited) + self._noted(claim, cited, doubt, reason), quote

    def _line(self, line: str) -> str:
        if line.lstrip().startswith("|"):
            return self._sentence(line, [], may_repeat=True)
        bullet = item[0] if (item := ITEM.match(line)) else line[: -len(line.lstrip()) or None]
        text = _OPENING_MARKER.sub(r"\2 \1", line[len(bullet) :].strip()).strip()
        parts = _AFTER_A_CITED_SENTENCE.split(text)
        sentences = [each for part in parts for each in _sentences(part)]
        kept = " ".join(filter(None, (self._sentence(s, cited_numbers(text)) for s in sentences)))
        return kept and bullet + kept

    def _sentence(self, sentence: str, nearby: list[int], *, may_repeat: bool = False) -> str:
        claim = without_markers(sentence)
        spelled = spelling.split(claim)
        is_stuck = len(spelled) > 11 and len(set(spelled)) < len(spelled) / 3
        if is_stuck or (" ".join(spelled) in self.seen and len(spelled) > 5 and not may_repeat):
            return ""
        self.seen.add(" ".join(spelled))
        if not spelled:
            return claim
        given = cited_numbers(sentence)
        cited, doubt, reason = self._review(claim, given, nearby)
        note = self._noted(claim, cited, doubt, reason)
        self.own += [] if cited or doubt else [_as_read(claim)]
        if cited == given:  # the model's own places for them stay
            return _before_the_end(sentence, note)
        return _before_the_end(claim, _cites(cited) + note)

    def _review(
        self, claim: str, given: list[int], nearby: list[int]
    ) -> tuple[list[int], str, str]:
        """What it should cite, and any doubt with its reason."""
        # A model that cites by itself leaves out the number where it draws its own conclusion.
        is_own = self.cites_by_itself and not given
        review = self.reviewer.review(_as_stated(claim), given, nearby, is_own=is_own)
        cited, doubt = list(review.sources), ""
        if review.figures:
            doubt = self.phrases.unsupported_figures.format(figures=", ".join(review.figures[:5]))
        elif self._misquotes(claim, cited):
            doubt = self.phrases.not_verbatim
        elif review.is_doubtful:
            doubt = self.phrases.unsupported
        return cited, doubt, review.reason

    def _noted(self, claim: str, cited: list[int], doubt: str, reason: str) -> str:
        """Counts it, and returns the mark for its doubt."""
        self.cited += bool(cited and not doubt)
        if doubt:
            self.doubts.append(f"“{claim.strip()}”: {doubt}. {reason}".strip())
        else:
            self.sound.append(_as_stated(claim))
        return f" *({doubt})*" if doubt else ""

    def _misquotes(self, claim: str, cited: list[int]) -> bool:
        evidence = "\n".join(self.texts[number] for number in cited) if cited else self.brief
        in_words = " ".join(spelling.split(evidence))
        return any(" ".join(spelling.split(q)) not in in_words for q in _QUOTED.findall(claim))


def cells_of(row: str) -> list[str]:
    """The outer bars are optional."""
    return [cell.strip() for cell in CELL.findall(f"|{row.strip().removeprefix('|')}")] or [""]


def _cites(numbers: list[int]) -> str:
    return f" {marker(numbers)}" if numbers else ""


def _sentences(text: str) -> list[str]:
    """None ends within bold words, where a stop may close an initial or a one-word answer."""
    ends = [end for _, end in sentence_spans(text) if text.count("**", 0, end) % 2 == 0]
    cuts = dict.fromkeys([0, *ends, len(text)])
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def _as_a_page(passage: Passage) -> CitedPage:
    heading = f"# {passage.section}\n\n" if passage.section else ""
    return CitedPage(replace(passage.document.page, text=heading + passage.text))


def _as_stated(claim: str) -> str:
    """A number in an example such as `rows[1]` claims nothing. One in `128MB` does."""
    return _as_read(_CODE.sub(lambda code: "" if set(code[0]) & set("([") else code[0], claim))


def _as_read(claim: str) -> str:
    cells = cells_of(claim) if claim.lstrip().startswith("|") else [claim]
    return " · ".join(filter(None, (plain_text(cell).strip() for cell in cells)))


def _before_the_end(sentence: str, addition: str) -> str:
    ending = _ENDING.search(sentence)
    at = ending.start() if ending and not ending[0].startswith(("*", "_")) else len(sentence)
    at = len(sentence.rstrip(" |")) if sentence.rstrip().endswith("|") else at
    return sentence[:at] + addition + sentence[at:]
