"""Whether some passages support a sentence, contradict it, or leave it open.

Code compares the figures, and the entailment model reads the rest. The model knows English only.
docs/performance.md says how the thresholds were chosen, and gives the error rates.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import dropwhile

from language import figures, models, spelling, words
from language.detection import language_of
from language.figures import Figure
from language.translation import gettext as _
from language.translation import gettext_noop

PASSAGES = 4
# Shares of the sentence's words that one passage must have, to be about the same thing.
SAME_SUBJECT = 0.6
TO_CONTRADICT = 0.5
SURE_OF_CONTRADICTION = 0.9
# The model's log-odds of support over contradiction are added to the shares of the sentence's
# words that the best passage has, and that all of them have.
IN_THE_BEST, IN_ALL, TO_SUPPORT = 16, 12, 14.5
# Whatever the words, the model must see this much support, and less contradiction than this.
SOME_SUPPORT, SOME_CONTRADICTION = 0.01, 0.25
LONGEST_SWAP = 6  # in words

NO_MODELS = gettext_noop(
    "The small models are not ready, so only a sentence that is word for word can match."
)
NOT_ENGLISH = gettext_noop(
    "Only English is compared by meaning, and no whole sentence of the page is this one."
)


def keys_of(text: str) -> frozenset[str]:
    """Its terms. Identifiers and acronyms, such as work_mem and US, also count whole."""
    whole = (t for t in words.TOKEN.findall(text) if "_" in t or (t.isalpha() and t[1:].isupper()))
    return frozenset([*words.terms(text), *map(str.casefold, whole)])


@dataclass(frozen=True, eq=False)
class Passage:
    """A sentence or a table's row."""

    text: str
    language: str | None = None
    heading: str = ""
    header: str = ""  # of its table
    about: str = ""  # the page's title, authors and date, which hold for all that it says
    is_close: bool = False  # in meaning, whatever its words

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_of(f"{self.heading}\n{self.header}\n{self.text}")

    @cached_property
    def figures(self) -> list[Figure]:
        return figures.find(self.text, self.language, self.header)

    @cached_property
    def figures_around(self) -> list[Figure]:
        return figures.find(f"{self.about}\n\n{self.heading}\n\n{self.header}", self.language)

    @property
    def as_prose(self) -> str:
        if not self.header:
            return self.text
        cells = zip(self.header.split("|"), self.text.split("|"), strict=False)
        return ", ".join(f"{name.strip()}: {c.strip()}" for name, c in cells if c.strip()) + "."

    def has(self, figure: Figure) -> bool:
        return any(figures.agrees(figure, each) for each in self.figures + self.figures_around)

    def is_alike(self, own: Figure, other: Figure) -> bool:
        """What a bare number in a table counts is said by its row and its column."""
        if self.header and own.quantity and other.quantity and not own.quantity.counted:
            counted = other.quantity.counted
            if counted and self.subject_of(own).issuperset(words.terms(counted)):
                own = replace(own, value=replace(own.quantity, counted=counted))
        return figures.are_alike(other, own)

    def subject_of(self, figure: Figure) -> frozenset[str]:
        if self.header:
            name = self.text.strip("| ").partition("|")[0]
            said = f"{name} {figures.column_at(self.header, self.text, figure.start)}"
        else:
            said = figures.clause_of(figure, self.text, self.figures)
        return keys_of(f"{self.heading}\n{said}")


@dataclass(frozen=True)
class Sentence:
    text: str
    language: str | None
    figures: tuple[Figure, ...]
    keys: frozenset[str]  # without the figures

    @classmethod
    def of(cls, text: str, language: str | None = None) -> "Sentence":
        """`language` is that of the whole text, since one sentence may be too short to tell."""
        found = [
            each
            for each in figures.find(text, language)
            if not (each.is_a_word and each.quantity and each.quantity.value == 1)
        ]
        rest = _rewritten(text, ((each, " ") for each in found if each.value))
        own = None if language and " · " in text else language_of(text)  # a row is mostly names
        return cls(text, own or language, tuple(found), keys_of(rest))

    def share(self, keys: Iterable[str]) -> float:
        return len(self.keys.intersection(keys)) / len(self.keys) if self.keys else 1

    def lacking(self, passages: Sequence[Passage]) -> list[Figure]:
        """Its figures that none of them has. A date stands for its year too."""
        lacked = [f for f in self.figures if not (f.is_a_word or any(p.has(f) for p in passages))]
        return [f for f in lacked if not any(o.start < f.start < o.end for o in lacked)]


class Stance(Enum):
    SUPPORTS = auto()
    CONTRADICTS = auto()
    OPEN = auto()


@dataclass(frozen=True)
class Finding:
    stance: Stance
    reason: str = field(repr=False)
    passages: tuple[Passage, ...] = field(default=(), repr=False)  # the most telling one first
    conflict: str = field(default="", repr=False)  # the first one's words that say otherwise


def weigh(sentence: Sentence, candidates: Sequence[Passage]) -> Finding:
    """`candidates` are in reading order, and may come from several pages."""
    if not (chosen := choose(sentence, candidates)):
        return Finding(Stance.OPEN, _("Nothing on the page comes near this sentence."))
    if conflict := other_figure(sentence, candidates, chosen):
        return conflict
    if lacking := sentence.lacking(chosen):
        reason = _("The passages nearest to this sentence do not have “%(text)s”.") % {
            "text": lacking[0].text
        }
        return Finding(Stance.OPEN, reason, chosen)
    together = [each for each in candidates if each in chosen]
    languages = {sentence.language, *(language_of(p.text) or p.language for p in chosen[:1])}
    if languages - {None} != {"en"}:
        return Finding(Stance.OPEN, _(NOT_ENGLISH), chosen)
    try:
        return _read(sentence, chosen, together)
    except models.Unavailable:
        return Finding(Stance.OPEN, _(NO_MODELS), chosen)


def choose(sentence: Sentence, candidates: Sequence[Passage]) -> tuple[Passage, ...]:
    """Each adds what the earlier ones lack. A figure counts only beside some of the words."""
    having: dict[Passage, set[str | Figure]] = {}
    for each in candidates:
        if (shared := sentence.keys & each.keys) or each.is_close or not sentence.keys:
            having[each] = {*shared, *filter(each.has, sentence.figures)}
    counts = {key: sum(key in keys for keys in having.values()) for key in sentence.keys}
    covered: set[str | Figure] = set()

    def worth(keys: set[str | Figure]) -> float:
        return math.fsum(counts[key] ** -0.3 if isinstance(key, str) else 1 for key in keys)

    chosen = [each for each in having if each.is_close]
    while len(chosen) < PASSAGES and (left := [p for p in having if having[p] - covered]):
        best = max(left, key=lambda p: worth(having[p] - covered) + 0.3 * worth(having[p]))
        covered |= having[best]
        if best not in chosen:
            chosen.append(best)
    return tuple(sorted(chosen, key=lambda p: (not p.is_close, -worth(having[p]))))


def other_figure(
    sentence: Sentence, candidates: Sequence[Passage], chosen: Sequence[Passage]
) -> Finding | None:
    """Where a page gives another figure for the same thing, and the sentence's only for others."""
    near = [each for each in candidates if sentence.share(each.keys) >= SAME_SUBJECT]
    for figure in sentence.figures:
        subject = sentence.keys
        if sum(figures.are_alike(figure, each) for each in sentence.figures) > 1:
            subject &= keys_of(figures.clause_of(figure, sentence.text, sentence.figures))
        own = [
            subject & passage.subject_of(given)
            for passage in candidates
            for given in passage.figures
            if figures.agrees(figure, given)
        ]
        rivals = [
            (fit, passage, given)
            for passage in near
            if not any(figures.agrees(figure, each) for each in passage.figures_around)
            for given in passage.figures
            if passage.is_alike(given, figure) and given.is_a_word <= figure.is_a_word
            if not any(figures.agrees(each, given) for each in sentence.figures if not own)
            if not _is_denied(given, passage) or words.denials(sentence.text)
            if 2 * len(fit := subject & passage.subject_of(given)) >= len(subject) > 0
            if all(each < fit for each in own)
        ]
        if rivals:
            __, passage, given = max(rivals, key=lambda rival: len(rival[0]))
            said = given.text if _is_plain(passage) else passage.as_prose
            reason = _("The page says “%(said)s” where this says “%(text)s”.") % {
                "said": said,
                "text": figure.text,
            }
            passages = tuple(dict.fromkeys([passage, *chosen]))
            return Finding(Stance.CONTRADICTS, reason, passages, given.text)
    return None


def _is_denied(given: Figure, passage: Passage) -> bool:
    """A page's "not 49 EUR" leaves any other price open. "Not more than 64" sets a limit."""
    before = figures.clause_of(given, passage.text, passage.figures).partition(given.text)[0]
    return bool(words.denials(before)) and not (given.quantity and given.quantity.bound)


def _is_plain(passage: Passage) -> bool:
    """Whether a figure can be quoted alone without losing a "not". Only English ones are known."""
    language = language_of(passage.text) or passage.language or "en"
    return (bool(passage.header) or language == "en") and not words.denials(passage.text)


def _read(sentence: Sentence, chosen: tuple[Passage, ...], together: list[Passage]) -> Finding:
    best, said = chosen[0], _as_the_page_writes(sentence, chosen)
    parts = (part for p in together for part in (p.about.partition("\n")[0], p.heading, p.as_prose))
    whole = " ".join(p if p.endswith(tuple(".!?")) else f"{p}." for p in dict.fromkeys(parts) if p)
    [reading] = models.entail([(whole, said)])
    if (
        reading.contradicts >= SURE_OF_CONTRADICTION
        and sentence.share(best.keys) >= TO_CONTRADICT
        # The passage that is shown for it must say so by itself.
        and models.entail([(best.as_prose, said)])[0].contradicts >= SURE_OF_CONTRADICTION
    ):
        return Finding(
            Stance.CONTRADICTS,
            _("The page says instead: “%(as_prose)s”") % {"as_prose": best.as_prose},
            chosen,
        )
    # A name and a figure make no sentence for the model, and the figure's place has been checked.
    is_a_cell = best.header and sentence.figures and sentence.text.count(" · ") == 1
    if not (_is_borne_out(sentence, chosen, reading) or (is_a_cell and sentence.keys <= best.keys)):
        return Finding(
            Stance.OPEN, _("The nearest passages do not clearly say all of this."), chosen
        )
    if doubt := _misplaced_figure(sentence, chosen) or _blind_spot(sentence, chosen):
        return Finding(Stance.OPEN, doubt, chosen)
    reason = _("The page says this in other words.")
    if sentence.figures:
        reason = _("The page says this in other words, with the same figures.")
    return Finding(Stance.SUPPORTS, reason, chosen)


def _is_borne_out(
    sentence: Sentence, chosen: Sequence[Passage], reading: models.Entailment
) -> bool:
    best = chosen[0]
    had = {key for each in chosen for key in each.keys | keys_of(each.about)}
    # The model sees no support where the page says "she" or "the firm" for the opening name.
    rest = dropwhile(
        lambda word: word[0].isupper() and had.isdisjoint(words.terms(word)),
        words.TOKEN.findall(sentence.text),
    )
    has_the_rest = sentence.keys & keys_of(" ".join(rest)) <= best.keys | keys_of(best.about)
    score = math.log(reading.supports / reading.contradicts)
    score += IN_THE_BEST * sentence.share(best.keys) + IN_ALL * sentence.share(had)
    return (
        score >= TO_SUPPORT
        and reading.contradicts < SOME_CONTRADICTION
        and (reading.supports >= SOME_SUPPORT or has_the_rest)
    )


def _misplaced_figure(sentence: Sentence, chosen: Sequence[Passage]) -> str:
    """The page may have "episode 3" and "season 5", which the model takes for "season 3"."""
    texts = (text for p in chosen if not p.header for text in (p.text, p.heading, p.about))
    given = [
        (each, figures.neighbours(each, text))
        for text in dict.fromkeys(texts)
        for each in figures.find(text, chosen[0].language)
    ]
    for figure in sentence.figures:
        ours = figures.neighbours(figure, sentence.text)
        ours -= {word for each, theirs in given if figures.agrees(figure, each) for word in theirs}
        for each, theirs in given:
            if ours & theirs and type(each.value) is type(figure.value):
                return _("The page may give “%(text)s” for something else.") % {"text": figure.text}
    return ""


def _as_the_page_writes(sentence: Sentence, chosen: Sequence[Passage]) -> str:
    """The model cannot convert, and would take 8 KiB and 8,192 bytes for a contradiction."""
    spellings = []
    for figure in sentence.figures:
        same = (g for p in chosen if not p.header for g in p.figures if figures.agrees(figure, g))
        if (ours := figure.quantity) and (given := next(same, None)) and given.quantity:
            is_kept = ours.is_year or figures.are_opposite(figure, given)
            spellings += [] if is_kept else [(figure, given.text)]
    return _rewritten(sentence.text, spellings)


def _blind_spot(sentence: Sentence, chosen: Sequence[Passage]) -> str:
    """Differences that the model tends to read over."""
    theirs = {w for p in chosen for w in spelling.split(f"{p.about} {p.heading} {p.as_prose}")}
    ours = spelling.split(sentence.text)
    known = frozenset().union(*(each.keys for each in chosen))
    for word in ours:
        if word[3:].isalpha() and word not in theirs and not known.issuperset(words.terms(word)):
            for other in sorted(theirs.difference(ours)):
                if word == other[:-1] or word[:-1] == other:
                    return _("The page has “%(other)s” where this has “%(word)s”.") % {
                        "other": other,
                        "word": word,
                    }
    match words.TOKEN.findall(sentence.text), words.TOKEN.findall(chosen[0].text):
        case [name, verb, *_], [other, its_verb, *_] if verb == its_verb and verb.islower():
            if _is_new(name, theirs) and _is_new(other, ours):
                return _("The page has “%(other)s” where this has “%(word)s”.") % {
                    "other": other,
                    "word": name,
                }
    beginning = next(_up_to_a_swap(ours, spelling.split(chosen[0].text)), "")
    if beginning and models.entail([(chosen[0].as_prose, beginning)])[0].supports < 0.5:
        return _("The page has these words the other way round.")
    return ""


def _is_new(word: str, among: Iterable[str]) -> bool:
    """Whether it may be a name, and is none of these words."""
    is_a_name = word[0].isupper() and not words.is_stop_word(word)
    return is_a_name and set(spelling.split(word)).isdisjoint(among)


def _up_to_a_swap(ours: list[str], theirs: list[str]) -> Iterator[str]:
    """For "A, not B" against "B, not A", it gives "A". That holds if it was "B and A"."""
    page = f" {' '.join(theirs)} "
    for first in range(len(ours)):
        for last in range(first + 2, min(first + LONGEST_SWAP, len(ours))):
            one, *between, other = ours[first : last + 1]
            swapped = " ".join([other, *between, one])
            if f" {swapped} " in page and " ".join(ours[first : last + 1]) not in page:
                yield " ".join(ours[: first + 1])


def _rewritten(text: str, spellings: Iterable[tuple[Figure, str]]) -> str:
    parts, done = [], 0
    for figure, spelled in spellings:
        if figure.start >= done:
            parts += [text[done : figure.start], spelled]
            done = figure.end
    return "".join([*parts, text[done:]])
