"""Stems, and the words that carry a text's meaning."""

import math
import threading
from collections import Counter

import Stemmer

from vault.search import spelling
from vault.search.stopwords import STOP_WORDS

LONGEST_WORD = 64
MAX_QUERY_WORDS = 64


class _Stemmers(threading.local):
    """One pair per thread, as PyStemmer requires, and no cache in which private words linger."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0).stemWord
        self.german = Stemmer.Stemmer("german", 0).stemWord


_stemmers = _Stemmers()


def stems(word: str) -> tuple[str, str]:
    """A folded word's English and German stem. Notes mix languages, so none is detected."""
    return _stemmers.english(word), _stemmers.german(word)


def terms(text: str) -> list[str]:
    """The normalised, stemmed terms of a text, in order and without stop words."""
    return [_term(word) for word in spelling.split(text) if word not in STOP_WORDS]


def query_words(query: str) -> Counter[str]:
    """The folded words to look for. Stop words count only when there is nothing else."""
    words = spelling.split(query)
    return Counter([word for word in words if word not in STOP_WORDS] or words)


def telling(word: str, count: int) -> float:
    """How much a word says about its text. With no corpus to ask, length stands in for rarity."""
    length = 3 * len(word) if spelling.is_unspaced(word) else len(word)
    return (1 + math.log(count)) * math.log(1 + min(length, 12))


def keywords(text: str, limit: int) -> list[str]:
    """The text's most telling words as typed, best first, one for each stem."""
    typed: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for word in spelling.WORD.findall(text):
        folded = spelling.fold(word)
        if folded in STOP_WORDS or (len(word) > LONGEST_WORD and not spelling.is_unspaced(word)):
            continue
        term = _term(folded)
        typed.setdefault(term, word[:LONGEST_WORD])
        counts[term] += 1
    ranked = sorted(typed, key=lambda term: -telling(typed[term], counts[term]))
    return [typed[term] for term in ranked[: max(limit, 0)]]


def _term(word: str) -> str:
    if len(word) > LONGEST_WORD:
        return word
    # English twice: the German stemmer can uncover an s (Preises, Preis) that English removes.
    return _stemmers.english(_stemmers.german(_stemmers.english(word)))
