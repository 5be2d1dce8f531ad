"""Pairs the sentences that differ between two reports, and tells which are only reworded."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from django.db import connection

from language import dates, models, quantities, spelling, words
from language.detection import language_of
from missions.changes.reading_ahead import remembered
from missions.changes.statements import LONGEST, Statement

Pair = tuple[str, str]  # the old text and the new

NEAR = 0.25  # the share of words in common, from which one may be a rewording of the other
RELATED = 0.5  # and from which it is shown in the other's place
SURE = 0.95
MOST_JUDGED = 60  # pairs, at about 0.1 s each
# The model often overlooks these. They can only make a pair a change.
_CONDITIONS = frozenset(
    {"or", "if", "unless", "only", "except", "until", "before", "after", "all", "some", "most"}
    | {"may", "might", "can", "could", "must", "should", "will", "would"}
)


def paired(
    gone: Sequence[Statement], come: Sequence[Statement]
) -> dict[Statement, tuple[Statement, float]]:
    """For a new statement, the closest old one and their share of words. Each is used once."""
    theirs = [set(words.terms(each.text)) or {each.text} for each in gone]
    by_word = defaultdict(list)
    for index, terms in enumerate(theirs):
        for word in terms:
            by_word[word].append(index)
    candidates = []
    for new in come:
        own = set(words.terms(new.text)) or {new.text}
        shared = Counter(index for word in own for index in by_word[word][:200])
        for index, count in shared.most_common(10):
            if (share := count / len(own | theirs[index])) >= NEAR:
                candidates.append((share, gone[index].heading == new.heading, gone[index], new))
    pairs, taken = {}, set()
    for share, _, old, new in sorted(candidates, key=lambda each: each[:2], reverse=True):
        if new not in pairs and old not in taken:
            pairs[new] = old, share
            taken.add(old)
    return pairs


@remembered
def reworded(pairs: tuple[Pair, ...]) -> frozenset[Pair]:
    """Those that surely mean the same. A lock cannot wait for the model, so under one none does."""
    if not models.ready() or connection.in_atomic_block:
        return frozenset()
    asked = [pair for pair in pairs[: 5 * MOST_JUDGED] if _may_mean_the_same(*pair)][:MOST_JUDGED]
    with suppress(models.Unavailable):
        forth = zip(asked, models.entail(asked), strict=True)
        asked = [pair for pair, verdict in forth if verdict.supports >= SURE]
        back = zip(asked, models.entail([(new, old) for old, new in asked]), strict=True)
        return frozenset(pair for pair, verdict in back if verdict.supports >= SURE)
    return frozenset()


def _may_mean_the_same(old: str, new: str) -> bool:
    if any(len(each) > LONGEST or language_of(each) != "en" for each in (old, new)):
        return False
    before, after = set(words.terms(old)), set(words.terms(new))
    if before < after or after < before:  # something was only added or only taken away
        return False
    tokens = words.TOKEN.findall(f"{old} {new}")
    names = {t.casefold() for t in tokens if t.isupper() or t[0].isupper() > words.is_stop_word(t)}
    return _fixed_parts(old, names - {"a"}) == _fixed_parts(new, names - {"a"})


def _fixed_parts(text: str, names: set[str]) -> tuple[object, ...]:
    """What no rewording touches, in order."""
    said, tokens = spelling.split(text), words.TOKEN.findall(text.casefold())
    return (
        [(q.readings, q.unit, q.per, q.bound) for q in quantities.find(text, "en")],
        [(day.year, day.month, day.day) for day in dates.find(text, "en")],
        [each for each in tokens if each in names or any(map(str.isdigit, each))],
        words.denials(text),
        sorted(word for word in said if word in _CONDITIONS),
    )
