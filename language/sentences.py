"""Splits prose into sentences. sentencex proposes the cuts, and we drop the doubtful ones."""

import re
from collections.abc import Iterator
from itertools import takewhile

from language.detection import language_of
from language.locales import locale_of, months

# A single line break may be mere wrapping, unless a list item, a row or a heading follows.
BREAK = re.compile(r"\n[^\S\n]*+(?:\n|(?=[-*+•] |\d{1,3}[.)] |\||#{1,6} ))")
# A citation after the stop belongs to the sentence before it, and ends it for certain.
CITED = re.compile(r"[.!?…؟।。！？][\"'”“’»«)」』）]{0,3}(?> ?\[\d[\d, –-]*+\])++")
LAST_WORD = re.compile(r"(?<![\w.,:/'’-])(\w+)\.$")
# What sentencex lacks, or knows in one language only, although offers and papers mix them.
ABBREVIATIONS = frozenset(
    {"incl", "excl", "approx", "inkl", "exkl", "zzgl", "bzw", "bspw", "evtl", "ggf", "vgl", "sog"}
    | {"ca", "cf", "vs", "gem", "lt", "rd", "Mio", "Mrd", "Tsd", "Dr", "Prof"}
)
BEFORE_A_FIGURE = frozenset(
    {"max", "min", "est", "avg", "env", "aprox", "fr", "rs", "nr", "abs", "abb", "art", "eq", "vol"}
)
# The library's time grows faster than the length of a paragraph.
WINDOW = 10_000


def spans(text: str, language: str | None = None) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it."""
    language = language or language_of(text) or "en"
    breaks = sorted(
        {0, len(text), *(m.end() for m in BREAK.finditer(text))}
        | {m.end() for m in CITED.finditer(text) if _is_free(text[m.end() : m.end() + 1])}
    )
    found, start = [], 0
    for last in breaks[1:]:
        for end in [*_cuts(text, start, last, language), last]:
            piece = text[start:end]
            if trimmed := piece.strip():
                first = end - len(piece.lstrip())
                found.append((first, first + len(trimmed)))
            start = end
    return found


def split(text: str, language: str | None = None) -> list[str]:
    return [text[start:end] for start, end in spans(text, language)]


def pieces(text: str, start: int, end: int, most: int) -> Iterator[tuple[int, int]]:
    """A sentence in pieces of at most so many characters, cut between words where it has any."""
    while end - start > most:
        space = max(text.rfind(each, start + 1, start + most) for each in " \n")
        cut = space if space > 0 else start + most
        yield start, cut
        start = cut + 1 if text[cut] in " \n" else cut
    if start < end:
        yield start, end


def shortened(text: str, most: int) -> str:
    """One line, with "…" for the words beyond so many characters."""
    return text if len(text) <= most else f"{text[:most].rsplit(' ', 1)[0]}…"


def clipped(text: str, most: int) -> str:
    """At most so many characters with its "…", wherever that cuts."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _is_free(following: str) -> bool:
    return following.isspace() or following.isalpha()


def _cuts(text: str, start: int, end: int, language: str) -> Iterator[int]:
    from sentencex import get_sentence_boundaries

    while start < end:
        window = text[start : min(start + WINDOW, end)].encode(errors="replace").decode()
        window = re.sub(r"[^\S\0-\x7f]", " ", window)  # it panics at a wide space before a stop
        cuts = [start + s["start_index"] for s in get_sentence_boundaries(language, window)[1:]]
        for cut in cuts:
            before, after = text[max(cut - 40, 0) : cut], text[cut : min(cut + 40, end)]
            if _is_ending(before.rstrip(), after.lstrip(), language):
                yield cut
        is_cut_short = cuts and start + WINDOW < end and cuts[-1] > start + WINDOW // 2
        start = cuts[-1] if is_cut_short else start + WINDOW


def _is_ending(before: str, after: str, language: str) -> bool:
    if after[:1] in ",;:" or (after[0] == "[" and after[1:2].isdigit()):
        return False
    if not (last := LAST_WORD.search(before)):
        return True
    word, following = last[1], "".join(takewhile(str.isalnum, after))
    if word.isdigit() and len(word) <= 2:
        has_dotted_ordinals = "d. " in locale_of(language).date_formats["long"].pattern
        return not has_dotted_ordinals and following not in months(language, "en", "de")
    is_a_figure = following[:1].isdigit() or after[0] in "$€£¥"
    if is_a_figure and (word.casefold() in BEFORE_A_FIGURE or word in months(language)):
        return False
    return word not in ABBREVIATIONS and not (word.istitle() and word.lower() in ABBREVIATIONS)
