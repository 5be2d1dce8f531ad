"""Orders items by how well they answer the objective, and how fresh they are."""

import math
from collections import Counter
from collections.abc import Sequence

from language.words import terms
from research.providers.feeds.documents import DAY, Item

TITLE_WEIGHT = 2.5
HALF_LIFE = 7 * DAY
# What is left of the score of a very old or undated item.
STALE = 0.3


def score(items: Sequence[Item], subject: str, *, now: float) -> dict[Item, float]:
    """Zero for an item that has no word of the subject. Without a subject, every item counts."""
    wanted = set(terms(subject))
    if not wanted:
        return {item: _freshness(item, now) for item in items}
    hits = {item: _hits(item, wanted) for item in items}
    spread = Counter(term for found in hits.values() for term in found)
    rarity = {term: math.log(2 + len(hits) / count) for term, count in spread.items()}
    return {
        item: sum(weight * rarity[term] for term, weight in found.items())
        * math.sqrt(len(found))
        * _freshness(item, now)
        for item, found in hits.items()
    }


def _hits(item: Item, wanted: set[str]) -> dict[str, float]:
    in_body = wanted.intersection(terms(f"{item.text} {item.tags} {item.publisher}"))
    in_title = wanted.intersection(terms(item.title))
    return dict.fromkeys(in_body, 1.0) | dict.fromkeys(in_title, TITLE_WEIGHT)


def _freshness(item: Item, now: float) -> float:
    if item.published is None:
        return STALE
    return STALE + (1 - STALE) * 0.5 ** (max(now - item.published, 0) / HALF_LIFE)
