"""Checking a model's draft against the passages that it was shown, sentence by sentence.

A sentence keeps the citations that exist, gains one where a passage plainly carries it, and is
marked where none does. This compares words and figures, so it cannot tell a wrong conclusion.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from language import spelling
from language.words import names, terms
from research.engine import figures, prompts, tidying, words
from research.engine.passages import Passage
from research.engine.phrases import Phrases
from research.reports.content import MARKER, cited_numbers, marker
from research.reports.layout import DIVIDER, FENCE, HEADING, ITEM
from research.reports.sentences import sentence_spans

# Shares of a sentence's words that a passage must have.
TO_CITE = 0.6
TO_REPAIR = 0.4
TO_KEEP = 0.2
FEWEST_OWN_CITATIONS = 5  # in a draft, to take its model for one that cites
FEWEST_WORDS = 4  # to judge a sentence by its words at all

_MARKERS = re.compile(rf" ?{MARKER.pattern}")
_QUOTED = re.compile(r"[\"“„]([^\"“”„]{30,})[\"”“]")
_AFTER_A_CITED_SENTENCE = re.compile(r"(?<=\d\]\.) (?=[a-z])")
_OPENING_MARKER = re.compile(r"^(\[cite: [\d, ]+\]) *(?:Answer: )?(.*)")
_CODE = re.compile(r"`[^`]*`")
_ENDING = re.compile(r"[.!?:。]?[*_]*(?: *\|)?\s*$")


@dataclass(frozen=True)
class Checked:
    text: str  # it cites passages by their numbers
    cited: int
    marked: int

    @property
    def is_usable(self) -> bool:
        return self.cited > 0 and self.cited >= self.marked


class Checker:
    """`brief` is what the model may repeat without a source."""

    def __init__(self, shown: Mapping[int, Passage], brief: str, phrases: Phrases) -> None:
        self.phrases, self.brief = phrases, brief
        self.texts = {number: prompts.describe(passage) for number, passage in shown.items()}
        self.titles = {
            prompts.describe(passage, with_site=with_site).partition("\n")[0]
            for passage in shown.values()
            for with_site in (True, False)
        }
        self.terms = {number: set(terms(text)) for number, text in self.texts.items()}
        self.known = set(terms(brief)).union(*self.terms.values())
        self.languages = {n: words.language_of(passage.text) for n, passage in shown.items()}
        self.language = ""
        self.cites_by_itself = False
        self.seen: set[str] = set()
        self.cited = self.marked = 0

    def check(self, draft: str, *, is_cut: bool = False, level: int = 2) -> Checked:
        """Its highest headings get this `level`."""
        text = tidying.tidy(draft, "\n".join(self.texts.values()), is_cut=is_cut)
        self.language = words.language_of(text)
        self.cites_by_itself = len(MARKER.findall(text)) >= FEWEST_OWN_CITATIONS
        lines, in_code = [], False
        rows = [row for row in text.split("\n") if not self._is_a_passages_title(row)]
        top = min((len(found[1]) for row in rows if (found := HEADING.match(row))), default=level)
        for row, below in zip(rows, [*rows[1:], ""], strict=True):
            is_fence = bool(FENCE.match(row))
            in_code ^= is_fence
            if in_code or is_fence:
                lines.append(_MARKERS.sub("", row))
            elif heading := HEADING.match(row):
                hashes = "#" * min(6, max(level, len(heading[1]) - top + level))
                lines += ["", f"{hashes} {_MARKERS.sub('', row[heading.end() :])}", ""]
            elif "|" in row and (DIVIDER.match(row) or DIVIDER.match(below)):
                lines.append(_MARKERS.sub("", row))
            elif (line := self._line(row)) or not row.strip():
                lines.append(line)
        whole = "\n".join([*lines, "```"] if in_code else lines)
        return Checked(tidying.without_empty_sections(whole), self.cited, self.marked)

    def _is_a_passages_title(self, row: str) -> bool:
        """A small model copies these from its prompt."""
        return _MARKERS.sub("", row).strip() in self.titles - {""}

    def _line(self, line: str) -> str:
        if line.lstrip().startswith("|"):
            return self._sentence(line, [], may_repeat=True)
        bullet = item[0] if (item := ITEM.match(line)) else line[: -len(line.lstrip()) or None]
        text = _OPENING_MARKER.sub(r"\2 \1", line[len(bullet) :].strip()).strip()
        parts = _AFTER_A_CITED_SENTENCE.split(text)
        sentences = [part[a:b].strip() for part in parts for a, b in sentence_spans(part)]
        kept = " ".join(filter(None, (self._sentence(s, cited_numbers(text)) for s in sentences)))
        return kept and bullet + kept

    def _sentence(self, sentence: str, nearby: list[int], *, may_repeat: bool = False) -> str:
        claim = _MARKERS.sub("", sentence)
        spelled = spelling.split(claim)
        is_stuck = len(spelled) > 11 and len(set(spelled)) < len(spelled) / 3
        if is_stuck or (" ".join(spelled) in self.seen and len(spelled) > 5 and not may_repeat):
            return ""
        self.seen.add(" ".join(spelled))
        if not spelled:
            return claim
        own = set(terms(claim))
        given = cited_numbers(sentence)
        valid = [number for number in given if number in self.texts]
        # A model that cites by itself leaves out the number where it draws its own conclusion.
        is_own = self.cites_by_itself and not given and not figures.in_text(claim)
        cited = [] if is_own else self._sources(claim, own, valid, nearby)
        doubt = self._doubt(claim, own, cited, was_cited=bool(given))
        self.cited += bool(cited and not doubt)
        self.marked += bool(doubt)
        note = f" *({doubt})*" if doubt else ""
        if cited == given:  # the model's own places for them stay
            return _before_the_end(sentence, note)
        return _before_the_end(claim, (f" {marker(cited)}" if cited else "") + note)

    def _sources(self, claim: str, own: set[str], valid: list[int], nearby: list[int]) -> list[int]:
        def share(number: int) -> float:
            return len(own & self.terms[number]) / (len(own) or 1)

        # Among equals, the passage that the rest of the paragraph cites is the likelier.
        ranked = sorted(self.texts, key=lambda number: (-share(number), number not in nearby))
        together = set().union(*(self.terms[number] for number in valid))
        is_comparable = all(self._is_in_its_language(number) for number in valid)
        is_unrelated = len(own) >= FEWEST_WORDS and len(own & together) < TO_KEEP * len(own)
        cited = [] if is_unrelated and is_comparable else list(valid)
        if not cited and ranked and own and share(ranked[0]) >= TO_CITE:
            cited = ranked[:1]
        for number in ranked:
            lacking = self._lacking(claim, cited)
            if not lacking or (share(number) < TO_REPAIR and number not in nearby):
                break
            if len(self._lacking(claim, [*cited, number])) < len(lacking):
                cited.append(number)
        return cited

    def _doubt(self, claim: str, own: set[str], cited: list[int], *, was_cited: bool) -> str:
        evidence = "\n".join(self.texts[number] for number in cited) if cited else self.brief
        if lacking := _unfounded(claim, evidence):
            return self.phrases.unsupported_figures.format(figures=", ".join(lacking[:5]))
        in_words = " ".join(spelling.split(evidence))
        if any(" ".join(spelling.split(q)) not in in_words for q in _QUOTED.findall(claim)):
            return self.phrases.not_verbatim
        if cited:
            return ""
        can_tell = len(own) >= FEWEST_WORDS and any(map(self._is_in_its_language, self.texts))
        has_new_name = self.language == "en" and any(
            not self.known.issuperset(terms(name)) for name in names(claim)
        )
        is_foreign = can_tell and len(own & self.known) < 0.3 * len(own)
        return self.phrases.unsupported if was_cited or has_new_name or is_foreign else ""

    def _lacking(self, claim: str, cited: list[int]) -> list[str]:
        return _unfounded(claim, "\n".join(self.texts[number] for number in cited))

    def _is_in_its_language(self, number: int) -> bool:
        """A translation shares few words with its passage, and is checked by its figures alone."""
        return bool(self.language) and self.languages[number] == self.language


def _unfounded(claim: str, evidence: str) -> list[str]:
    """A number in an example such as `rows[1]` claims nothing. One in `128MB` does."""
    stated = _CODE.sub(lambda code: "" if set(code[0]) & set("([") else code[0], claim)
    return figures.missing(stated, evidence)


def _before_the_end(sentence: str, addition: str) -> str:
    ending = _ENDING.search(sentence)
    at = ending.start() if ending and not ending[0].startswith(("*", "_")) else len(sentence)
    at = len(sentence.rstrip(" |")) if sentence.rstrip().endswith("|") else at
    return sentence[:at] + addition + sentence[at:]
