"""Telling whether a text repeats another, of which only a fingerprint is left.

Fingerprints are stored and their texts may be gone, so how they are made must not change.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Annotated

from pydantic import PlainSerializer

PHRASE = 3  # words
SHARED_PHRASES = 0.5  # of the shorter text
SHARED_WORDS = 0.75  # of both texts together
LONGEST_COINCIDENCE = 20  # words in a row

_PUNCTUATION = re.compile(r"[^\w\s|]|_")
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff"  # each of these characters counts as a word
_WORD = re.compile(f"[{_UNSPACED}]|[^\\s|{_UNSPACED}]+")
_FIGURE = re.compile(r"\d+")

Hashes = Annotated[frozenset[int], PlainSerializer(sorted, list[int])]


@dataclass(frozen=True)
class Fingerprint:
    phrases: Hashes = frozenset()
    words: Hashes = frozenset()  # all figures count as the same word

    def __or__(self, other: "Fingerprint") -> "Fingerprint":
        return Fingerprint(self.phrases | other.phrases, self.words | other.words)

    def __sub__(self, other: "Fingerprint") -> "Fingerprint":
        return Fingerprint(self.phrases - other.phrases, self.words - other.words)


class Sample:
    """A text that is ready to be held against fingerprints."""

    def __init__(self, text: str) -> None:
        lines = _words_by_line(text)
        words = [word for line in lines for word in line]
        shifted = (words[at:] for at in range(PHRASE))
        self._phrases_in_order = _hashed(map(" ".join, zip(*shifted, strict=False)))
        short_lines = _hashed(" ".join(line) for line in lines if 0 < len(line) < PHRASE)
        self.fingerprint = Fingerprint(
            frozenset(self._phrases_in_order + short_lines),
            frozenset(_hashed(_FIGURE.sub("0", word) for word in set(words))),
        )

    def repeats(self, other: Fingerprint) -> bool:
        """Whether either is mostly in the other, or they share their words or a long passage."""
        own = self.fingerprint
        words = len(own.words & other.words)
        if words and words >= SHARED_WORDS * (len(own.words) + len(other.words) - words):
            return True
        shared = own.phrases & other.phrases
        if shared and len(shared) >= SHARED_PHRASES * min(len(own.phrases), len(other.phrases)):
            return True
        return self._shares_a_passage(shared)

    def _shares_a_passage(self, shared: frozenset[int]) -> bool:
        most = LONGEST_COINCIDENCE - PHRASE + 1
        if len(shared) <= most:
            return False
        runs = groupby(self._phrases_in_order, shared.__contains__)
        return any(is_shared and len(set(run)) > most for is_shared, run in runs)


def keeps_all_words(earlier: str, text: str) -> bool:
    """Whether `text` has the words of `earlier` in their order, whatever was added between them."""
    remaining = chain.from_iterable(_words_by_line(text))
    return all(word in remaining for line in _words_by_line(earlier) for word in line)


def _words_by_line(text: str) -> list[list[str]]:
    plain = _PUNCTUATION.sub("", unicodedata.normalize("NFKC", text).casefold())
    return [_WORD.findall(line) for line in plain.splitlines()]


def _hashed(texts: Iterable[str]) -> list[int]:
    return [zlib.crc32(text.encode(errors="replace")) for text in texts]
