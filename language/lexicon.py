"""Looks up the longest known phrase at a place in a text."""

from collections.abc import Mapping

# From here on, Unicode holds the scripts of East Asia, which put no space between words.
UNSPACED = "\u2e80"


class Lexicon:
    """Capitals matter only in `exact`, in single letters, and where they tell two phrases apart."""

    def __init__(self, phrases: Mapping[str, str], exact: Mapping[str, str] | None = None) -> None:
        self.exact = {**(exact or {}), **phrases}
        self.folded = {key.lower(): value for key, value in phrases.items() if len(key) > 1}
        self.longest = max(map(len, self.exact))

    def at(self, text: str, start: int) -> tuple[str, int]:
        """Its meaning and its end, or "" and `start`."""
        for end in range(min(start + self.longest, len(text)), start, -1):
            if (found := self._get(text[start:end])) and _is_edge(text, end):
                return found, end
        return "", start

    def before(self, text: str, end: int) -> tuple[str, int]:
        """Its meaning and its start, or "" and `end`."""
        for start in range(max(end - self.longest, 0), end):
            if (found := self._get(text[start:end])) and _is_edge(text, start):
                return found, start
        return "", end

    def _get(self, phrase: str) -> str | None:
        return self.exact.get(phrase) or self.folded.get(phrase.lower())


def _is_edge(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or not pair.isalpha() or max(pair) >= UNSPACED
