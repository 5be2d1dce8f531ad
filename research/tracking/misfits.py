"""Values that stand beside a column's words, and are still the answer to another question."""

import re
from itertools import dropwhile, takewhile

from language import quantities, units
from language.cues import Cue
from research.tracking.naming import Names, essence

LINKING_WORDS = 3  # between a span of time and its date, as in "ten days starting on"


def subject_of(before: str, asked: set[str]) -> list[set[str]]:
    """The terms of each word that the column's is said of. `before` is a sentence up to a value."""
    *earlier, clause = re.split("[,;:(]", before.rstrip(":"))
    said = [essence(word) for word in clause.split() if not Cue.NOW.is_all_of(word)]
    said = said[: next((n for n, word in enumerate(said) if word & asked), 0)]
    if earlier and said and not any(said) and clause.split()[0] == "which":
        return [*takewhile(bool, map(essence, earlier[-1].split()[::-1]))][::-1]
    return list(takewhile(bool, dropwhile(lambda word: not word, said)))


def is_anothers(before: str, asked: set[str], name: str, context: str) -> bool:
    """As after "A spare key costs", unless the thing's `name` or its `context` is about keys."""
    if not essence("".join(before.split()[-1:])) & asked:
        return False
    *opening, rest = re.split(" (?:and|but|und|aber) ", before)[-1].rsplit(" the ", 1)
    # In "Next year the Auk costs", unlike "A key for the Auk costs", the subject starts there.
    is_an_object = opening and not essence("".join(opening[0].split()[-1:]))
    subject = subject_of(" ".join([*opening, rest]) if is_an_object else rest, asked)
    is_named = essence(name) <= set().union(*subject)
    return bool(subject) and not (is_named or subject[-1] & essence(f"{name} {context}"))


def is_a_yardstick(sentence: str, names: Names) -> bool:
    """Whether it names a row only to compare, as "It costs €90, which is less than the Auk"."""
    if not (found := Cue.COMPARED.pattern.search(sentence)):
        return False
    before = sentence[: found.start()]
    return any(map(str.isdigit, before)) and not names.rows_in(before)


def is_another_day(before: str, column: str, language: str | None) -> bool:
    """One that a span counts from, a start where the column asks for an end, or the reverse."""
    last = [word.strip(":,") for word in before.split()[-2:]]
    said = next(filter(None, map(_side, last[::-1])), None)
    if said and (asked := _side(column)):
        return said != asked
    for span in quantities.find(before, language)[-1:]:
        link = before[span.end :].split()
        is_linked = 0 < len(link) <= LINKING_WORDS and all(map(str.isalpha, link))
        is_a_span = units.is_duration(span.unit or units.named_in(before[span.start :]))
        if is_a_span and is_linked and link[-1].islower() and said != Cue.UNTIL:
            return not essence(" ".join(link)) & essence(column)
    return False


def _side(words: str) -> Cue | None:
    found = [cue for cue in (Cue.SINCE, Cue.UNTIL) if cue.is_in(words)]
    return found[0] if len(found) == 1 else None
