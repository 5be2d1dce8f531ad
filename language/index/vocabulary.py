"""Finds the words of a text or an index that a query word stands for."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os.path import commonprefix

from language.stopwords import STOP_WORDS
from language.words import LONGEST_WORD, stems

EXACT, INFLECTED, IN_A_COMPOUND, PART = 1.0, 0.8, 0.35, 0.2

_LONGEST_ENDING = 7
_SHORTEST_PART = 4
_SHORTEST_INNER_PART = 6
# Any three letters would make "rent" a part of "current", so short German nouns are listed.
_SHORT_PARTS = frozenset(
    {"amt", "bad", "bau", "bus", "ehe", "eis", "gas", "hof", "job", "kfz", "lkw", "not", "ort"}
    | {"pkw", "rad", "rat", "see", "tag", "tee", "tur", "uhr", "weg", "zug"}
)
_AFFIXES = frozenset(
    {"able", "ably", "ally", "ance", "ation", "ations", "ence", "ible", "ical", "ings", "inter"}
    | {"ions", "less", "ment", "ments", "ness", "ship", "sion", "tion", "tions", "trans"}
    | {"chen", "heit", "isch", "keit", "lich", "schaft", "ungen"}
)


@dataclass(frozen=True)
class Matches:
    """Known words and how much each counts for the query word."""

    whole: dict[str, float]
    first_parts: set[str]
    last_parts: set[str]

    @property
    def is_known(self) -> bool:
        return bool(self.whole or (self.first_parts and self.last_parts))

    def is_in(self, words: set[str]) -> bool:
        has_parts = not (self.first_parts.isdisjoint(words) or self.last_parts.isdisjoint(words))
        return has_parts or not words.isdisjoint(self.whole)

    @property
    def weights(self) -> dict[str, float]:
        return dict.fromkeys(self.first_parts | self.last_parts, PART) | self.whole


class Vocabulary:
    """A set of folded words. Only the few that look like a query word are ever stemmed."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(words)
        # One string, because str.find is the fastest way to look inside every word.
        self._lines = "\n".join(["", *self._words, ""])

    def match(self, word: str) -> Matches:
        if len(word) > LONGEST_WORD or word in STOP_WORDS or not word.isalpha():
            return Matches({word: EXACT} if word in self else {}, set(), set())
        whole = dict.fromkeys(self._compounds(word), IN_A_COMPOUND)
        whole |= {form: EXACT if form == word else INFLECTED for form in self._forms(word)}
        first_parts: set[str] = set()
        last_parts: set[str] = set()
        for cut in range(3, len(word) - 2):
            first, last = word[:cut], word[cut:]
            if _is_part(first) and _is_part(last):
                first_parts.update(self._forms(first))
                last_parts.update(self._forms(last))
        return Matches(whole, first_parts - whole.keys(), last_parts - whole.keys())

    def __contains__(self, word: str) -> bool:
        return next(self._starting_with(word), None) == word

    def _starting_with(self, prefix: str) -> Iterator[str]:
        position = bisect_left(self._words, prefix)
        while position < len(self._words) and self._words[position].startswith(prefix):
            yield self._words[position]
            position += 1

    def _forms(self, word: str) -> Iterator[str]:
        """Inflections: Haus and Häuser, study and studies."""
        if len(word) > 4 and next(self._starting_with(word[:3]), None) is None:
            return
        english, german = stems(word)
        root = _root(word, english, german)
        if len(root) < 3:
            yield from (form for form in (word, f"{word}s", root) if form in self)
            return
        for form in self._starting_with(root):
            if form not in STOP_WORDS and _has_stem(form, english, german):
                yield form

    def _compounds(self, word: str) -> Iterator[str]:
        """Longer words that hold this one: Krankenversicherung for Versicherung."""
        if not _is_part(word):
            return
        english, german = stems(word)
        root = _root(word, english, german)
        if len(root) < 3:
            return
        heads = {word, *(stem for stem in (english, german) if len(stem) >= _SHORTEST_PART)}
        found = self._lines.find(root)
        while found >= 0:
            start = self._lines.rfind("\n", 0, found) + 1
            end = self._lines.find("\n", found)
            if end - start > LONGEST_WORD:
                found = self._lines.find(root, end)
                continue
            before, rest = self._lines[start:found], self._lines[found:end]
            leads = any(rest.startswith(head) and _is_part(rest[len(head) :]) for head in heads)
            if not before:
                if leads:
                    yield rest
            elif _is_part(before) and _is_part(rest):  # an owner is not in "downtown"
                is_inside = leads and len(word) >= _SHORTEST_INNER_PART
                if is_inside or _has_stem(rest, english, german):
                    yield before + rest
            found = self._lines.find(root, found + 1)


def _root(word: str, english: str, german: str) -> str:
    """What every inflection starts with. English stems can end in a letter that some lack."""
    root = commonprefix([word, english, german])  # noqa: RUF071 (letters, not paths)
    return root[:-1] if len(root) > 3 and root[-1] in "eiy" else root


def _has_stem(word: str, english: str, german: str) -> bool:
    if len(word) > max(len(english), len(german)) + _LONGEST_ENDING:
        return False
    own_english, own_german = stems(word)
    return own_english == english or own_german == german


def _is_part(letters: str) -> bool:
    return letters in _SHORT_PARTS or (len(letters) >= _SHORTEST_PART and letters not in _AFFIXES)
