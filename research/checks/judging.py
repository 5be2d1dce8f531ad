"""The verdict on each sentence of a text, from the pages that it cites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from language import figures, support
from language.figures import Figure
from language.ranking import Query
from language.support import Finding, Passage, Sentence, Stance
from language.translation import gettext as _
from language.translation import gettext_noop
from research.checks import calculations
from research.checks.calculations import Calculation
from research.checks.claims import Basis, Claim, Quote, Verdict
from research.checks.limits import MAX_SENTENCE
from research.checks.pages import CitedPage

FOUND_BY_WORDS = 0.5  # the share of a sentence's words, below which meaning is searched too
BY_MEANING = 2  # the pages that are then searched
FROM_THE_BRIEF = 0.8  # the share of them that the brief must have

VERBATIM = gettext_noop("The page has this sentence word for word.")
RIGHT_SUM = gettext_noop(
    "The calculation is right, and its inputs are given. Its other words were not judged."
)
BRIEF = gettext_noop("This repeats what the brief says, and cites no page.")
JUDGEMENT = gettext_noop("This is the writer's own judgement, and cites no page.")
TEASER = gettext_noop(
    "But the page shows only the start of its text, as before a paywall, and the rest may have it."
)
_VERDICTS = {
    Stance.SUPPORTS: Verdict.MATCHES,
    Stance.CONTRADICTS: Verdict.DIFFERS,
    Stance.OPEN: Verdict.UNCLEAR,
}


class Judge:
    """For one text, in reading order, since a calculation may build on the sentences before it.

    `unread` has the cause for each source that is not among the `pages`. A text whose writer saw
    only what the `pages` hold is `of_these_copies`, so nothing beyond them can bear it out.
    """

    def __init__(
        self,
        pages: Mapping[int, CitedPage],
        unread: Mapping[int, str],
        language: str | None,
        brief: str = "",
        *,
        of_these_copies: bool = False,
    ) -> None:
        self.pages, self.unread, self.language = pages, unread, language
        self.brief = Passage(brief, language)
        self._teasers = {n for n, e in pages.items() if e.page.is_a_teaser and not of_these_copies}
        self._sound: set[Claim] = set()

    def sentence(self, text: str) -> Sentence:
        return Sentence.of(text[:MAX_SENTENCE], self.language)

    def claim(self, text: str, sources: tuple[int, ...]) -> Claim:
        said = self.sentence(text)
        cited = {number: self.pages[number] for number in sources if number in self.pages}
        for number, page in cited.items():
            if places := page.word_for_word(text):
                quote = _quote(number, page, places[0], places[-1])
                return Claim(text, sources, Verdict.MATCHES, _(VERBATIM), (quote,))
        sums = list(calculations.find(said))
        if not (cited or sums):
            if sources:
                return Claim(text, sources, Verdict.UNREADABLE, self.unread[sources[0]])
            if not said.lacking([self.brief]) and (
                said.lacking([]) or said.share(self.brief.keys) >= FROM_THE_BRIEF
            ):
                return Claim(text, (), Verdict.UNCLEAR, _(BRIEF), basis=Basis.BRIEF)
            return Claim(text, (), Verdict.UNCLEAR, _(JUDGEMENT), basis=Basis.JUDGEMENT)
        quotes = _candidates(said, cited)
        passages, basis = list(quotes), Basis.CALCULATION if sums else Basis.SOURCE
        found = self._recomputed(said, sums, passages) if sums else support.weigh(said, passages)
        if not sums and (worked_out := _worked_out(said, passages, found)):
            found, basis = worked_out, Basis.CALCULATION
        verdict, reason = _VERDICTS[found.stance], found.reason
        missed = [number for number in sources if number not in cited]
        if verdict != Verdict.MATCHES and (found.passages or not sums):
            if missed:
                verdict = Verdict.UNCLEAR
                reason += " " + _("But source %(missed)s could not be read, and may have it.") % {
                    "missed": missed[0]
                }
            elif self.cites_a_teaser(sources):
                verdict, reason = Verdict.UNCLEAR, f"{reason} {_(TEASER)}"
            elif verdict == Verdict.UNCLEAR and any(map(_is_partial, cited.values())):
                reason += " " + _("Only part of the page could be read.")
        shown = tuple(quotes[each] for each in found.passages)
        return Claim(text, sources, verdict, reason, shown, found.conflict, basis)

    def cites_a_teaser(self, sources: Sequence[int]) -> bool:
        return not self._teasers.isdisjoint(sources)

    def remember(self, claim: Claim) -> Claim:
        """Its figures may be the inputs of later calculations, as far as they were borne out."""
        if claim.is_checked and claim.verdict in (Verdict.MATCHES, Verdict.UNCLEAR):
            self._sound.add(claim)
        return claim

    def with_quotes(self, claim: Claim, texts: Sequence[str]) -> Claim:
        """With the lines of its pages that hold these too, as those behind a row's cells."""
        more = (
            _quote(number, page, page.place_at(at), page.place_at(at + len(text) - 1))
            for number in claim.sources
            for text in texts
            if (page := self.pages.get(number)) and (at := page.text.find(text)) >= 0
        )
        return replace(claim, quotes=tuple(dict.fromkeys([*claim.quotes, *more])))

    def quoted(self, claim: Claim) -> list[Passage]:
        pages = ((self.pages[quote.source], quote.start) for quote in claim.quotes)
        return [page.passage(page.place_at(start)) for page, start in pages]

    def unfounded(self, said: Sentence, passages: Sequence[Passage]) -> list[Figure]:
        """A calculation's inputs that are not in these, the brief or an earlier sentence."""
        lacking = _inputs(said, list(calculations.find(said))).lacking([*passages, self.brief])
        for claim in self._sound:
            if lacking and any(map(str.isdigit, claim.text)):
                given, quoted = self.sentence(claim.text).figures, self.quoted(claim)
                is_right = claim.verdict == Verdict.MATCHES
                given = tuple(f for f in given if is_right or any(p.has(f) for p in quoted))
                lacking = [f for f in lacking if not any(figures.agrees(f, g) for g in given)]
        return lacking

    def _recomputed(
        self, said: Sentence, sums: Sequence[Calculation], passages: Sequence[Passage]
    ) -> Finding:
        for each in sums:
            if not each.is_right:
                value = f"{each.value:,.4f}".rstrip("0").rstrip(".")
                reason = _("%(written)s is %(value)s, where this says “%(text)s”.") % {
                    "written": each.written,
                    "value": value,
                    "text": each.result.text,
                }
                if each.may_convert:
                    return Finding(Stance.OPEN, f"{reason} " + _("Its units may account for that."))
                return Finding(Stance.CONTRADICTS, reason)
        inputs = _inputs(said, sums)
        chosen = support.choose(replace(inputs, keys=frozenset()), passages)
        if conflict := support.other_figure(inputs, passages, chosen):
            return conflict
        if lacking := self.unfounded(said, chosen):
            reason = _("The calculation is right, but no source was found for “%(text)s”.") % {
                "text": lacking[0].text
            }
            return Finding(Stance.OPEN, reason, chosen)
        return Finding(Stance.SUPPORTS, _(RIGHT_SUM), chosen)


def _inputs(said: Sentence, sums: Sequence[Calculation]) -> Sentence:
    """Without the figures that need no source."""
    free = [each.result for each in sums]
    free += [figure for each in sums for figure in each.inputs if calculations.is_constant(figure)]
    needed = (f for f in said.figures if not any(figures.agrees(f, each) for each in free))
    return replace(said, figures=tuple(needed))


def _candidates(said: Sentence, pages: Mapping[int, CitedPage]) -> dict[Passage, Quote]:
    """In reading order."""
    places = {(n, place) for n, page in pages.items() for place in page.by_words(said.text)}
    best = support.choose(said, [pages[n].passage(place) for n, place in sorted(places)])
    close = set()
    if said.share(key for each in best for key in each.keys) < FOUND_BY_WORDS:
        query = Query(said.text)
        likely = sorted(
            pages,
            key=lambda n: not any(m == n and pages[n].passage(at) in best for m, at in places),
        )
        close = {(n, at) for n in likely[:BY_MEANING] for at in pages[n].by_meaning(query)}
    found = {}
    for number, place in sorted(places | close):
        passage = pages[number].passage(place)
        passage = replace(passage, is_close=True) if (number, place) in close else passage
        found[passage] = _quote(number, pages[number], place, place)
    return found


def _worked_out(said: Sentence, passages: Sequence[Passage], found: Finding) -> Finding | None:
    """A gap between two prices is on no page, and is no error for that."""
    near = {f: p for p in passages if said.keys & p.keys for f in p.figures}
    for figure in said.lacking(passages)[:1]:
        if pair := calculations.from_two(figure, list(near)):
            one, other = (each.text for each in pair)
            reason = _(
                "“%(text)s” may be worked out from the page's “%(one)s” and “%(other)s”."
            ) % {"text": figure.text, "one": one, "other": other}
            shown = dict.fromkeys([*(near[each] for each in pair), *found.passages])
            return Finding(Stance.OPEN, reason, tuple(shown))
    return None


def _quote(source: int, page: CitedPage, first: int, last: int) -> Quote:
    line = page.lines[first]
    text = page.text[line.start : page.lines[last].end]
    return Quote(source, line.start, text, page.words(line.header))


def _is_partial(page: CitedPage) -> bool:
    return bool(page.page.is_cut or page.page.scanned_pages)
