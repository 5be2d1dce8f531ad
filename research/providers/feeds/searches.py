"""Fills in the addresses of the site's default feeds, which may be news searches."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from research.providers.feeds import objective

# A news search wants a country with each language. For these the two codes differ.
COUNTRIES = {
    "ar": "EG", "bn": "BD", "ca": "ES", "cs": "CZ", "da": "DK", "el": "GR", "en": "US", "et": "EE",
    "he": "IL", "hi": "IN", "ja": "JP", "ko": "KR", "ms": "MY", "nb": "NO", "sl": "SI", "sr": "RS",
    "sv": "SE", "ta": "IN", "te": "IN", "uk": "UA", "vi": "VN", "zh": "CN",
}  # fmt: skip


def addresses(feeds: Sequence[str], brief: str, *, language: str, days: int) -> list[str]:
    """A search is left out if the brief has no word to search for."""
    language = language or "en"
    values = {
        "query": quote(objective.query(brief), safe=""),
        "language": language,
        "country": COUNTRIES.get(language, language.upper()),
        "days": str(days),
    }
    return [
        re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), feed)
        for feed in feeds
        if values["query"] or "{query}" not in feed
    ]
