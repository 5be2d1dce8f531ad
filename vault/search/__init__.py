"""Ranked search over plain text in German, English and CJK, held in memory only."""

from vault.search.excerpts import highlight, passage
from vault.search.index import Index
from vault.search.words import keywords, terms

__all__ = ["Index", "highlight", "keywords", "passage", "terms"]
