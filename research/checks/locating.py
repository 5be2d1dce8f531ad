"""Whether a page gives a figure for the same thing as the sentence does.

A page with many numbers has almost any small number or recent year somewhere, so a figure counts
only in its place, and only if the page gives no other figure in a better one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from language.words import terms
from research.checks import dates, facts
from research.checks.evidence import Evidence, Passage
from research.engine.figures import Figure

SMALL = 100  # a bare number below this must stand next to one of the same words
FEWEST_KEYS = 2  # of the sentence's other words, figures and its unit, in the figure's line


@dataclass(frozen=True)
class Mention:
    """A figure in a quoted line."""

    figure: Figure
    passage: Passage
    terms: frozenset[str]  # the sentence's terms that its line has
    weight: int  # those, and the sentence's other figures
    subject: frozenset[str]  # the terms that its clause shares with that of the sentence's figure

    @property
    def text(self) -> str:
        return self.passage.page.text[self.figure.start : self.figure.end]


@dataclass(frozen=True)
class Location:
    is_on_a_page: bool
    is_in_place: bool
    has_other_sign: bool
    rival: Mention | None  # another figure, in a better place
    is_contradicted: bool  # the rival is plainly of the same thing


def locate(figure: Figure, evidence: Evidence) -> Location:
    claim, pages = evidence.claim, evidence.pages
    mentions = list(_mentions(figure, evidence))
    placed = [each for each in mentions if _is_in_place(figure, each, evidence)]
    in_a_title = any(facts.agrees(figure, f) for page in pages.values() for f in page.own_figures)
    agreeing = {each.figure.start for each in mentions if facts.agrees(figure, each.figure)}
    others = [
        each
        for each in mentions
        if (facts.are_alike(figure, each.figure) or figure.values == each.figure.values)
        and each.figure.start not in agreeing
        and (each.figure.unit or _is_in_words(each.figure) <= _is_in_words(figure))
    ]
    unclaimed = [
        each for each in others if not any(facts.agrees(f, each.figure) for f in claim.figures)
    ]
    nearest = [(each.source, each.best) for each in evidence.nearest]
    of_the_same = [
        each
        for each in (others if placed else unclaimed)
        if (each.passage.source, each.passage.page.place_of(each.figure)) in nearest
        and each.subject
        and all(own.subject < each.subject for own in placed)
    ]
    best = max((each.weight for each in placed), default=FEWEST_KEYS)
    nearer = [
        each for each in unclaimed if each.weight > best and _could_be(figure, each, evidence)
    ]
    rivals = of_the_same or _of_another_year(figure, mentions, evidence) or nearer
    return Location(
        is_on_a_page=in_a_title or any(evidence.agreeing[number, figure] for number in pages),
        is_in_place=bool(placed) or in_a_title,
        has_other_sign=bool(placed)
        and all(each.figure.is_negative != figure.is_negative for each in placed),
        rival=max(rivals, key=lambda each: (len(each.subject), each.weight), default=None),
        is_contradicted=bool(of_the_same) and not in_a_title,
    )


def _mentions(figure: Figure, evidence: Evidence) -> Iterator[Mention]:
    claim = evidence.claim
    subject = claim.terms & set(terms(facts.clause_at(claim.text, figure.start, figure.end)))
    if len(claim.figures) == 1 or not subject:
        subject = claim.terms
    for passage in dict.fromkeys([*evidence.passages, *evidence.nearest]):
        page = passage.page
        for place in passage.places:
            keys = evidence.keys_at(passage.source, place) - {figure}
            shared = claim.terms & (keys | page.surroundings(place))
            for given in page.figures_at(place):
                about = subject & page.subject_of(given)
                yield Mention(given, passage, shared, len(keys | shared), about)


def _is_in_place(figure: Figure, mention: Mention, evidence: Evidence) -> bool:
    if not facts.agrees(figure, mention.figure):
        return False
    is_in_the_main_quote = [mention.passage] == evidence.passages[:1]
    is_near = is_in_the_main_quote or mention.weight + bool(figure.unit) >= FEWEST_KEYS
    return is_near and _could_be(figure, mention, evidence)


def _is_in_words(figure: Figure) -> bool:
    return figure.text[:1].isalpha()


def _could_be(figure: Figure, mention: Mention, evidence: Evidence) -> bool:
    """A bare 5 is told from another by the words next to it, or by its row and column."""
    page, given = mention.passage.page, mention.figure
    if (figure.unit and given.unit) or not figure.values or figure.values[0] >= SMALL:
        return True
    if page.lines[page.place_of(given)].header >= 0 or " · " in evidence.claim.text:
        return bool(mention.terms)
    around = facts.neighbours(evidence.claim.text, figure)
    return not around or not around.isdisjoint(facts.neighbours(page.text, given))


def _of_another_year(figure: Figure, mentions: list[Mention], evidence: Evidence) -> list[Mention]:
    """Where the sentence has 4 May 2026, and the quotes have 4 May only with other years."""
    if figure.unit not in (dates.DAY, dates.MONTH):
        return []
    same_day = [each for each in mentions if facts.agrees(figure, each.figure)]
    years = {facts.year_after(each.passage.page.text, each.figure) for each in same_day} - {""}
    own = facts.year_after(evidence.claim.text, figure)
    others = [each for each in mentions if each.figure.is_year and each.figure.text in years]
    return others if own and own not in years else []
