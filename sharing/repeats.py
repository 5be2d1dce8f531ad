"""Where a text repeats a brief, or another report.

A report on heat pumps says "heat pump", as its brief did. So a word of the brief gives the brief
away only if the sources do not have it: then the brief is the only place that it can come from.
"""

import re
from collections.abc import Iterable, Iterator

from language.words import terms
from research.reports.sentences import sentence_spans
from sharing.page import Reason

RUN = 4  # words in a row, which two texts seldom share by chance
_WORD = re.compile(r"([^\W_]+)")


class Repeats:
    def __init__(self, brief: str, *, public: Iterable[str], reports: Iterable[str] = ()) -> None:
        """`public` is what the visitor may read anyway, such as the sources' quotes."""
        known = "\n".join(public)
        self._public, self._reports = _line(known), _line("\n".join(reports))
        words = _WORD.findall(brief)
        self._secret = _terms(words) - _terms(_WORD.findall(known))
        self._names = _terms(word for word in words if not word.islower())
        self._runs = set(_runs(words))
        sentences = (
            _line(line[start:end])
            for line in brief.splitlines()
            for start, end in sentence_spans(line)
        )
        self._sentences = [s for s in sentences if len(s.split()) >= RUN and s not in self._public]

    def reason(self, text: str, *, only_names: bool = False) -> Reason | None:
        """`only_names` is for a sentence that cites a page of which we have no words.

        Its ordinary words may well be that page's, so only names, figures and runs count.
        """
        words, line = _WORD.findall(text), _line(text)
        telling = words
        if only_names:
            names = (w for n, w in enumerate(words) if self._is_a_name(w, is_first=n == 0))
            telling = [*names, *(w for run in _runs(words) if run in self._runs for w in run)]
        if self._secret & _terms(telling) or any(each in line for each in self._sentences):
            return Reason.REPEATS_BRIEF
        if len(words) >= RUN and line in self._reports and line not in self._public:
            return Reason.REPEATS_REPORT
        return None

    def make_public(self, text: str) -> None:
        self._secret -= _terms(_WORD.findall(text))

    def _is_a_name(self, word: str, *, is_first: bool) -> bool:
        return bool(self._names & _terms_of(word)) or not (is_first or word.islower())


def highlight(text: str, brief: str) -> list[tuple[str, bool]]:
    """Pieces that join to `text`, each True if it is a word of the brief."""
    wanted = _terms_in(brief)
    return [(piece, bool(wanted & _terms_of(piece))) for piece in _WORD.split(text)]


def words_in_common(brief: str, text: str) -> list[str]:
    """As the brief spells them."""
    there = _terms_in(text)
    found = {_terms_of(word): word for word in _WORD.findall(brief) if there & _terms_of(word)}
    return list(found.values())


def _terms_in(text: str) -> set[str]:
    return _terms(_WORD.findall(text))


def _terms(words: Iterable[str]) -> set[str]:
    return {term for word in set(words) for term in _terms_of(word)}


def _terms_of(word: str) -> frozenset[str]:
    return frozenset(terms(word))


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    folded = [word.casefold() for word in words]
    return (tuple(folded[at : at + RUN]) for at in range(len(folded) - RUN + 1))


def _line(text: str) -> str:
    """Only its words, with a space at each end, so that `in` finds whole ones."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "
