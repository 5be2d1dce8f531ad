"""Stems, and the words that carry a text's meaning."""

import math
import re
import threading
from collections import Counter

import Stemmer

from language import spelling
from language.detection import language_of
from language.stopwords import STOP_WORDS

LONGEST_WORD = 64
MAX_QUERY_WORDS = 64

TOKEN = re.compile(r"\w+(?:[.'’&-]\w+)*(?:\+\+|#)?")
# "t" is the end of "isn't".
_DENIALS = frozenset({"no", "not", "t", "cannot", "never", "none", "neither", "nor", "without"})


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
    words = spelling.split(spelling.with_plain_figures(query))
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


def is_stop_word(word: str) -> bool:
    return all(part in STOP_WORDS for part in spelling.split(word))


def denials(text: str) -> int:
    """How many words of negation an English text has."""
    return sum(word in _DENIALS for word in spelling.split(text))


def names(text: str) -> list[str]:
    """Runs of capitalised words. A lone one is no name at a sentence's start, or in German."""
    runs: list[list[re.Match[str]]] = []
    for token in TOKEN.finditer(text):
        between = text[runs[-1][-1].end() : token.start()] if runs else "\n"
        is_initial = between == ". " and len(runs[-1][-1][0]) == 1
        # One or two short words may stand within a name: Bank of the West, Ludwig van Beethoven.
        joins = between.startswith(" ") and between.endswith(" ") and _joins(between.split())
        if token[0][0].isupper() and (is_initial or joins):
            runs[-1].append(token)
        elif token[0][0].isupper():
            runs.append([token])
    has_capital_nouns = bool(runs) and language_of(text) == "de"
    return list(dict.fromkeys(filter(None, (_name(run, has_capital_nouns) for run in runs))))


def _joins(between: list[str]) -> bool:
    is_short = all(word.isalpha() and len(word) <= 3 for word in between)
    return (
        len(between) <= 2
        and is_short
        and all(w in ("of", "the") or not is_stop_word(w) for w in between)
    )


def _name(run: list[re.Match[str]], has_capital_nouns: bool) -> str:
    text = run[0].string
    before = text[max(0, run[0].start() - 8) : run[0].start()].rstrip(' "“(*-')
    opens = not before or before[-1] in ".!?:\n|"
    if opens and is_stop_word(run[0][0]) and not run[0][0][1:].isupper():
        run, opens = run[1:], False
    if not 0 < len(run) <= 8 or (
        len(run) == 1 and run[0][0].istitle() and (opens or has_capital_nouns)
    ):
        return ""
    name = text[run[0].start() : run[-1].end()].removesuffix("'s").removesuffix("’s")
    return name if len(name) > 1 else ""


def _term(word: str) -> str:
    if len(word) > LONGEST_WORD:
        return word
    # English twice: the German stemmer can uncover an s (Preises, Preis) that English removes.
    return _stemmers.english(_stemmers.german(_stemmers.english(word)))
