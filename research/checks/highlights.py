"""Which words of a quote its sentence has too, and which it differs from."""

from collections.abc import Iterator

from language import figures, spelling
from language.support import Sentence
from language.words import terms
from research.checks.limits import MAX_SENTENCE

SAME, OTHER = "same", "other"


def pieces(quote: str, sentence: str, conflict: str = "") -> Iterator[tuple[str, str]]:
    """The quote in parts, each with `SAME`, `OTHER` or ""."""
    said, given = Sentence.of(sentence[:MAX_SENTENCE]), figures.find(quote, None)
    at = next((f.start for f in given if f.text == conflict), quote.find(conflict))
    spans = [(at, at + len(conflict), OTHER)] if conflict and at >= 0 else []
    shared = [(f.start, f.end) for f in given if any(figures.agrees(s, f) for s in said.figures)]
    shared += [w.span() for w in spelling.WORD.finditer(quote) if said.keys & {*terms(w[0])}]
    spans += [(start, end, SAME) for start, end in shared]
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], span[2], -span[1])):
        if start >= done:
            yield quote[done:start], ""
            yield quote[start:end], kind
            done = end
    yield quote[done:], ""
