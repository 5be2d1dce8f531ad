"""Counts each scholarly work once, however many indexes and versions list it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace

from research.engine.sources.contract import Hit, Paper
from research.reports.names import SUFFIXES

_RETRACTED = re.compile(
    r"\s*(?:\[(?:retracted|withdrawn)\]:?|(?:retracted(?: article)?|withdrawn)\s*:"
    r"|(?P<notice>retraction (?:note|notice)(?: to)?\s*:))",
    re.I,
)
# A preprint often leads with a name that the journal drops, as in "ChemCrow: Augmenting…".
_LEADING_NAME = re.compile(
    r"\s*(?!(?:addendum|comment|correction|corrigendum|erratum|re|reply|response|review)\b)"
    r"[^\s:]+:\s+(?=(?:\S+\s+){3})",
    re.I,
)

Copy = tuple[Hit, Paper]


def merge(hits: Iterable[Hit]) -> list[Hit]:
    """Each work takes the place of its first copy. Hits that are not papers pass through."""
    merged = dict(enumerate(hits))
    copies = {place: (hit, hit.paper) for place, hit in merged.items() if hit.paper}
    for places in _works(copies):
        merged[places[0]] = _combined([copies[place] for place in places])
        for place in places[1:]:
            del merged[place]
    return list(merged.values())


def _works(copies: dict[int, Copy]) -> Iterable[list[int]]:
    """The places of each work's copies. A copy can join two others that share nothing."""
    leaders = {place: place for place in copies}

    def leader(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    for one, other in _pairs(copies):
        first, second = sorted((leader(one), leader(other)))
        leaders[second] = first
    works: dict[int, list[int]] = {}
    for place in copies:
        works.setdefault(leader(place), []).append(place)
    return works.values()


def _pairs(copies: dict[int, Copy]) -> Iterator[tuple[int, int]]:
    by_id: dict[str, int] = {}
    by_title: dict[tuple[str, str], int] = {}
    for place, (hit, paper) in copies.items():
        for each in paper.all_ids:
            yield place, by_id.setdefault(each, place)
        for key in _title_keys(_unmarked(hit.title), paper):
            yield place, by_title.setdefault(key, place)
    for place, (hit, paper) in copies.items():
        title = _unmarked(hit.title)
        if name := _LEADING_NAME.match(title):
            for key in _title_keys(title[name.end() :], paper):
                other = by_title.get(key, place)
                if paper.is_preprint or copies[other][1].is_preprint:
                    yield place, other


def _combined(copies: list[Copy]) -> Hit:
    ranked = sorted(copies, key=lambda copy: (_is_notice(copy[0]), copy[1].is_preprint))
    hit, best = ranked[0]
    papers = [paper for _, paper in ranked]
    named = next((each for each in papers if each.authors), best)
    # A preprint's year and venue are not the article's.
    alike = [each for each in papers if each.is_preprint == best.is_preprint]
    placed = next((each for each in alike if each.venue), best)
    ids = dict.fromkeys(each for paper in papers for each in paper.all_ids)
    paper = replace(
        best,
        authors=named.authors,
        names=named.names,
        year=next((each.year for each in alike if each.year), None),
        venue=placed.venue,
        volume=placed.volume,
        issue=placed.issue,
        pages=placed.pages,
        ids=tuple(each for each in ids if each != f"doi:{best.doi.lower()}"),
        abstract=next((each.abstract for each in papers if each.abstract), ""),
        full_text_url=next((each.full_text_url for each in papers if each.full_text_url), ""),
        is_retracted=any(p.is_retracted or _RETRACTED.match(h.title) for h, p in copies),
    )
    snippet = next((each.snippet for each, _ in ranked if each.snippet), "")
    return replace(hit, snippet=snippet, paper=paper)


def _is_notice(hit: Hit) -> bool:
    mark = _RETRACTED.match(hit.title)
    return bool(mark and mark["notice"])


def _unmarked(title: str) -> str:
    mark = _RETRACTED.match(title)
    return title[mark.end() :] if mark else title


def _title_keys(title: str, paper: Paper) -> list[tuple[str, str]]:
    if not (letters := _letters(title)):
        return []
    return [(letters, surname) for surname in map(_surname, paper.authors) if surname]


def _surname(author: str) -> str:
    """Of "Marie Curie" or "Curie, Marie"."""
    parts = filter(None, map(_letters, author.partition(",")[0].split()))
    return next((part for part in reversed(list(parts)) if part not in SUFFIXES), "")


def _letters(text: str) -> str:
    """Indexes differ in case, accents, hyphens and full stops."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
