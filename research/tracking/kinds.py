"""Whether a page's own words say that something is of the kind that a brief seeks.

The entailment model is no help here. It is as sure that "X is a heat pump" where X sells one.
"""

from itertools import dropwhile, takewhile

from language import spelling, words


class Kind:
    """Such as "PostgreSQL index type". Its names may stand anywhere in the `page`."""

    def __init__(self, kind: str, page: str) -> None:
        self.terms = set(words.terms(kind))
        phrase = _first_phrase(kind)
        self.noun = phrase[-1] if phrase and self.terms <= set(words.terms(page)) else ""
        plain = [word for word in kind.split() if word.islower()]
        self.needed = set(words.terms(" ".join([*plain[-2:], self.noun])))

    def is_named_by(self, text: str) -> bool:
        """As by "quiet heat pump for flats", but not "heat pump kit" or "kit for heat pumps"."""
        return self._ends(_first_phrase(text)) and self.needed <= set(words.terms(text))

    def heads(self, heading: str) -> bool:
        """As "Heat pumps in Denmark" does, but not "Installing heat pumps"."""
        phrase = _first_phrase(heading)
        return (
            self.is_named_by(heading)
            and self._is_plural(phrase[-1])
            and set(words.terms(" ".join(phrase))) <= self.terms
        )

    def is_announced_by(self, lead: str) -> bool:
        """As by "We sell three heat pumps", but not "Advantages of heat pumps"."""
        said = spelling.split(lead)
        before = list(dropwhile(self.has, reversed(said)))
        return (
            self._ends(said)
            and self._is_plural(said[-1])
            and self.needed <= set(words.terms(" ".join(said[len(before) :])))
            and not any(map(words.is_stop_word, before[:1]))
        )

    def has(self, word: str) -> bool:
        return not self.terms.isdisjoint(words.terms(word))

    def _ends(self, said: list[str]) -> bool:
        return bool(said and self.noun) and words.terms(said[-1]) == words.terms(self.noun)

    def _is_plural(self, noun: str) -> bool:
        return noun != self.noun or noun.endswith(("s", "en"))


def _first_phrase(text: str) -> list[str]:
    """Its words up to the first stop word, without figures."""
    said = (word for word in spelling.split(text) if any(map(str.isalpha, word)))
    return list(takewhile(lambda word: not words.is_stop_word(word), said))
