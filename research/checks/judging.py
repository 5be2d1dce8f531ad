"""The verdict on one sentence, from its words and figures alone.

It cannot follow reasoning or a paraphrase, so it says `unclear` wherever it has no plain cause.
docs/performance.md gives its error rates.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from language import spelling
from language.words import terms
from research.checks import facts
from research.checks.claims import Claim, Verdict
from research.checks.evidence import Evidence, Key, Passage
from research.checks.facts import Facts
from research.checks.locating import locate
from research.checks.pages import CitedPage
from research.engine.figures import Figure

# Shares of the sentence's words.
TO_MATCH = 0.6  # in its quotes
SAME_STATEMENT = 0.6  # in one sentence of the page, for its sense or figure to count against it

MATCHES = "The page has this sentence's figures, names and most of its words."
VERBATIM = "The page has this sentence word for word."


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str
    conflict: str = ""
    passage: Passage | None = None  # the one to show first
    is_absence: bool = False  # it rests on what the pages lack, which an unread one may have


def judge(
    claim: Facts,
    sources: tuple[int, ...],
    pages: Mapping[int, CitedPage],
    unread: Mapping[int, str],
) -> Claim:
    """`unread` has the cause for each source that is not among the `pages`."""
    cited = {number: pages[number] for number in sources if number in pages}
    missed = [number for number in sources if number not in cited]
    if not cited:
        return Claim(claim.text, sources, Verdict.UNREADABLE, unread[missed[0]])
    evidence = Evidence(claim, cited)
    found = _Judge(evidence).finding()
    if found.verdict == Verdict.DIFFERS and missed:
        reason = f"{found.reason} But source {missed[0]} could not be read, and may have it."
        found = replace(found, verdict=Verdict.UNCLEAR, reason=reason)
    elif found.is_absence and any(
        page.page.is_cut or page.page.scanned_pages for page in cited.values()
    ):
        reason = f"{found.reason} But only part of the page could be read."
        found = replace(found, verdict=Verdict.UNCLEAR, reason=reason)
    passages = dict.fromkeys(filter(None, [found.passage, *evidence.passages]))
    quotes = tuple(dict.fromkeys(passage.quote for passage in passages))
    return Claim(claim.text, sources, found.verdict, found.reason, quotes, found.conflict)


class _Judge:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.claim, self.passages = evidence, evidence.claim, evidence.passages
        self.pages = list(evidence.pages.values())
        self.quoted: set[Key] = set().union(*(passage.keys for passage in self.passages))
        self.quoted |= {term for page in self.pages for term in page.own_terms & self.claim.terms}
        languages = {page.language for page in self.pages}
        self.is_comparable = bool({self.claim.language, ""} & languages) or not self.claim.language

    def finding(self) -> Finding:
        if self._is_verbatim():
            return Finding(Verdict.MATCHES, VERBATIM)
        doubts = [
            *map(self._on_figure, self.claim.figures),
            self._on_sense(),
            *map(self._on_name, self.claim.names),
            self._on_words(),
        ]
        found = list(filter(None, doubts))
        differing = (each for each in found if each.verdict == Verdict.DIFFERS)
        return next(differing, found[0] if found else Finding(Verdict.MATCHES, MATCHES))

    def _is_verbatim(self) -> bool:
        """Whole sentences only, since a part of one may leave out its "not"."""
        own = _squeezed(self.claim.text)
        return any(
            own == _squeezed(each.page.words(place))
            for each in self.passages[:1]
            for place in each.places
        )

    def _share(self, keys: set[Key] | frozenset[Key]) -> float:
        return len(self.claim.terms & keys) / len(self.claim.terms) if self.claim.terms else 1

    def _on_figure(self, figure: Figure) -> Finding | None:
        written = self.claim.written(figure)
        found = locate(figure, self.evidence)
        is_counted = figure in self.claim.spelled
        if rival := found.rival:
            is_same = self._share(rival.terms) >= SAME_STATEMENT
            if found.is_contradicted and (is_same or not (found.is_on_a_page or is_counted)):
                reason = f"The page says “{rival.text}” where this says “{written}”."
                return Finding(Verdict.DIFFERS, reason, rival.text, rival.passage)
            reason = f"The page has “{written}”, but “{rival.text}” nearer to these words."
            if found.is_on_a_page:
                return Finding(Verdict.UNCLEAR, reason, rival.text, rival.passage)
        if found.has_other_sign:
            return Finding(Verdict.UNCLEAR, f"The page has “{written}”, but with another sign.")
        if found.is_in_place:
            return None
        if found.is_on_a_page:
            return Finding(
                Verdict.UNCLEAR, f"The page has “{written}”, but not beside these words."
            )
        verdict = Verdict.UNCLEAR if is_counted else Verdict.DIFFERS
        return Finding(verdict, f"The page does not have “{written}”.", is_absence=True)

    def _on_sense(self) -> Finding | None:
        for passage in self.evidence.nearest:
            text = passage.page.words(passage.best)
            theirs = passage.page.terms(text)
            shared = theirs & self.claim.terms
            denials = (facts.denied(self.claim.text) ^ facts.denied(text)) & shared
            is_denied = denials and facts.is_negated(text) != facts.is_negated(self.claim.text)
            is_opposed = facts.are_opposed(self.claim.terms, theirs)
            if bool(is_denied) == is_opposed:  # "did not rise" may well be "fell"
                continue
            if self._share({*shared}) >= SAME_STATEMENT:
                return Finding(Verdict.DIFFERS, "The page says the opposite.", passage=passage)
            return Finding(Verdict.UNCLEAR, "The page may say the opposite.", passage=passage)
        return None

    def _on_name(self, name: str) -> Finding | None:
        own = set(terms(name)) & self.claim.terms
        if not self.is_comparable or own <= self.quoted:
            return None
        known = {term for term in own if any(page.has(term) for page in self.pages)}
        if not known:
            return Finding(Verdict.DIFFERS, f"The page does not name “{name}”.", is_absence=True)
        if len(known) < len(own) and len(own) < 4:
            return Finding(Verdict.UNCLEAR, f"The page has only part of the name “{name}”.")
        if not own & self.quoted:
            return Finding(Verdict.UNCLEAR, f"The page names “{name}”, but not beside these words.")
        return None

    def _on_words(self) -> Finding | None:
        if self.passages and self._share(self.quoted) >= TO_MATCH:
            return None
        if not self.is_comparable:
            reason = "The page is in another language, so only the figures could be compared."
        elif self.passages:
            reason = "The nearest passage has too few of this sentence's words to tell."
        else:
            reason = "The page has none of this sentence's words."
        return Finding(Verdict.UNCLEAR, reason)


def _squeezed(text: str) -> str:
    return "".join(spelling.fold(text).replace("|", "").replace("·", "").split()).rstrip(".")
