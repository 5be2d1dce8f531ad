"""Which words of a quote its sentence has too, and which it differs from."""

from collections.abc import Iterator

from language import spelling
from language.words import terms
from research.checks import facts
from research.checks.facts import Facts

SAME, OTHER = "same", "other"


def pieces(quote: str, said: Facts, conflict: str = "") -> Iterator[tuple[str, str]]:
    """The quote in parts, each with `SAME`, `OTHER` or ""."""
    spans = []
    for given in facts.figures_in(quote, ""):
        is_shared = any(facts.agrees(figure, given) for figure in said.figures)
        is_conflict = quote[given.start : given.end] == conflict
        spans.append((given.start, given.end, OTHER if is_conflict else SAME * is_shared))
    words = spelling.WORD.finditer(quote)
    spans += [(*word.span(), SAME) for word in words if not said.terms.isdisjoint(terms(word[0]))]
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if kind and start >= done:
            yield quote[done:start], ""
            yield quote[start:end], kind
            done = end
    yield quote[done:], ""
