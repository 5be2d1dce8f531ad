"""Whether a name in running prose is a column's value.

Any capitalised word near the column's own could pass for one, and in real contracts and articles
most are something else. So a name counts only where the sentence itself gives it that role.
"""

from itertools import dropwhile

from language.cues import Cue
from research.tracking.naming import essence
from research.tracking.restating import are_related

_BY, _AT = ("by", "through"), ("in", "at", "on")
_ARTICLES = ("the", "a", "an", "der", "die", "das")


def gives_it_the_role(before: str, column: str) -> bool:
    """`before` is the clause up to the name."""
    earlier, word, link = _around_its_word(before, column)
    if not word:
        return False
    if word.endswith("ed"):  # "published by", "located in"
        return _names_the_doer(link) or (len(link) == 1 and link[0] in _AT)
    if verb := Cue.IS.pattern.search(text := " ".join(link)):  # "the supplier of the boat is"
        attribute, rest = text[: verb.start()].split(), text[verb.end() :].strip()
        return rest in ("", *_AT) and all(map(Cue.OF.is_all_of, attribute[:1]))
    # In "the terms of the Lease", unlike "governed by the laws of Utah", it says whose they are.
    is_apart = essence(column) - essence(" ".join([*earlier, word][-len(column.split()) :]))
    return " " in column and bool(is_apart and link) and Cue.OF.is_all_of(link[0])


def is_not_the_doer(before: str, column: str) -> bool:
    """A "Founder" is neither in "founded in Texas" nor in "founded on 3 June"."""
    __, word, link = _around_its_word(before, column)
    noun = column.split()[-1].lower()
    if not noun.endswith(("er", "or")) or noun in word:
        return False
    is_its_verb = word.startswith(noun[:-2]) or word.endswith("ed")
    return is_its_verb and not _names_the_doer(link)


def _names_the_doer(link: list[str]) -> bool:
    """As "by" and "in 2014 by" do."""
    is_dated = len(link) == 3 and link[0] in _AT and link[1].isdecimal()
    return (len(link) == 1 or is_dated) and link[-1] in _BY


def _around_its_word(before: str, column: str) -> tuple[list[str], str, list[str]]:
    """The words before the last one that is the column's, that word, and those after it."""
    said = [*dropwhile(_ARTICLES.__contains__, before.lower().split()[::-1])][::-1]
    places = [n for n, word in enumerate(said) if are_related(essence(word), essence(column))]
    if not places:
        return said, "", []
    return said[: places[-1]], said[places[-1]], said[places[-1] + 1 :]
