"""What a writer's sentence should cite, and what is doubtful in it, while it is still a draft."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from language import figures, support, words
from language.figures import Figure
from language.support import Passage, Sentence
from research.checks import calculations
from research.checks.claims import Basis, Verdict
from research.checks.judging import Judge
from research.checks.pages import CitedPage

# Shares of a sentence's words that a page must have, to be cited although the writer did not.
TO_CITE, TO_ADD = 0.6, 0.4
OWN = 0  # the number with which a writer marks its own judgement
FEWEST_WORDS = 4  # to take a sentence that shares none for one on something else


@dataclass(frozen=True)
class Review:
    sources: tuple[int, ...]
    is_doubtful: bool = False
    figures: tuple[str, ...] = ()  # those that it has no source for
    reason: str = ""


class Reviewer:
    """`pages` are the short passages that the writer was shown. What is unclear is no doubt."""

    def __init__(self, pages: Mapping[int, CitedPage], language: str | None, brief: str) -> None:
        self.judge = Judge(pages, {}, language, brief, of_these_copies=True)
        self.lines = {n: list(map(p.passage, range(len(p.lines)))) for n, p in pages.items()}
        self.keys = {n: support.keys_of(f"{p.page.title}\n{p.text}") for n, p in pages.items()}
        self.known = self.judge.brief.keys.union(*self.keys.values())
        self.given = [self.judge.brief]  # and the writer's sound sentences so far
        self.results: list[Figure] = []

    def note_results(self, sentences: Iterable[str]) -> None:
        """An answer comes first, so it may state what a sum works out further down or elsewhere."""
        said = map(self.judge.sentence, sentences)
        self.results += [c.result for each in said for c in calculations.find(each) if c.is_right]

    def review(
        self, text: str, given: Sequence[int], nearby: Sequence[int], *, is_own: bool
    ) -> Review:
        """`nearby` is what its paragraph cites. If it `is_own`, only a figure needs a source."""
        review = self._review(text, given, nearby, is_own=is_own)
        if not review.is_doubtful and any(map(str.isdigit, text)):
            self.given.append(Passage(text, self.judge.language))
        return review

    def _review(
        self, text: str, given: Sequence[int], nearby: Sequence[int], *, is_own: bool
    ) -> Review:
        said, is_labelled = self.judge.sentence(text), OWN in given
        is_a_sum = any(calculations.find(said))
        sources = tuple(number for number in given if number in self.lines)
        if is_labelled and not (sources or is_a_sum):
            return Review(())
        if not (is_a_sum or is_labelled) and (not is_own or self._lacking(said, self.given)):
            sources = self._repaired(said, sources, nearby)
        claim = self.judge.remember(self.judge.claim(text, sources))
        if claim.verdict == Verdict.MATCHES:
            return Review(sources)
        is_own_too = is_labelled or any(map(self._is_a_result, said.figures))
        known = [*self._passages(sources), *(self.given if is_own_too or not sources else [])]
        differs = claim.verdict == Verdict.DIFFERS
        if claim.basis == Basis.CALCULATION:
            is_unfounded = is_a_sum and bool(self.judge.unfounded(said, [*known, *self.given]))
            return Review(sources, differs or is_unfounded, reason=claim.reason)
        if lacking := self._lacking(said, known):
            return Review(sources, True, lacking, claim.reason if differs else "")
        if sources and not self._is_unrelated(said, sources):
            return Review(sources, differs, reason=claim.reason)
        # In German, every noun has a capital.
        names = words.names(text) if said.language == "en" else []
        has_new_name = not all(self.known.issuperset(words.terms(name)) for name in names)
        return Review((), bool(given) or has_new_name or self._is_unrelated(said, self.keys))

    def _is_a_result(self, figure: Figure) -> bool:
        return any(figures.agrees(figure, each) for each in self.results)

    def _lacking(self, said: Sentence, known: Sequence[Passage]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(f.text for f in said.lacking(known) if not self._is_a_result(f)))

    def _repaired(
        self, said: Sentence, given: tuple[int, ...], nearby: Sequence[int]
    ) -> tuple[int, ...]:
        shares = {number: said.share(keys) for number, keys in self.keys.items()}
        # Among equals, the passage that the rest of the paragraph cites is the likelier.
        ranked = sorted(shares, key=lambda number: (-shares[number], number not in nearby))
        cited = list(given)
        if said.keys and ranked and shares[ranked[0]] >= TO_CITE:
            cited = cited if any(shares[number] for number in cited) else ranked[:1]
        for number in ranked:
            if not (lacking := said.lacking(self._passages(cited))):
                break
            is_near = shares[number] >= TO_ADD or number in nearby
            if is_near and len(said.lacking(self._passages([*cited, number]))) < len(lacking):
                cited.append(number)
        return tuple(cited)

    def _passages(self, sources: Sequence[int]) -> list[Passage]:
        return [passage for number in sources for passage in self.lines[number]]

    def _is_unrelated(self, said: Sentence, sources: Collection[int]) -> bool:
        """It shares not a word with them, although it is no translation."""
        languages = {self.judge.pages[number].language for number in sources}
        can_tell = len(said.keys) >= FEWEST_WORDS and said.language and languages == {said.language}
        return bool(can_tell) and not any(said.keys & self.keys[number] for number in sources)
