"""Which of a feed's items bear on what is asked, by the one ranking."""

from collections.abc import Iterable

from language import ranking
from research.providers.feeds import objective
from research.providers.feeds.documents import Item

EMBEDDED = 150  # items, at about 0.05 s each
EMBEDDED_TEXT = 160


class _Headline(ranking.Entry[Item]):
    """All of its words can be found, but only its opening is embedded."""

    @property
    def as_embedded(self) -> str:
        return f"{self.heading[:EMBEDDED_TEXT]}\n{self.key.text[:EMBEDDED_TEXT]}".strip()


def ranker_of(items: Iterable[Item]) -> ranking.Ranker[Item]:
    """Of those that share no word with a query, the newest are embedded first."""
    return ranking.Ranker(
        _Headline(item, item.title, f"{item.text} {item.tags} {item.publisher}")
        for item in sorted(items, key=lambda item: -(item.published or 0))
    )


def scores(items: Iterable[Item], wanted: str) -> dict[Item, float]:
    """Only of the items that match. If the objective names no subject, all do equally."""
    if not objective.names_a_subject(wanted):
        return dict.fromkeys(items, 0.0)
    ranker, queries = ranker_of(items), ranking.queries_in(objective.subject(wanted))
    best: dict[Item, float] = {}
    for query in queries:
        for match in ranker.rank(query, embed=EMBEDDED // len(queries)):
            # A missed item costs more than a stray one, so a name or two words are enough.
            if match.bears or match.shared & query.names or len(match.shared) > 1:
                best[match.key] = max(match.score, best.get(match.key, 0))
    return best
