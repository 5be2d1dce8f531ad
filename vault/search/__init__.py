"""Ranked search over plain text in German, English and CJK, held in memory only."""

from vault.search.excerpts import highlight, passage
from vault.search.index import Document, Index
from vault.search.postings import count_words
from vault.search.words import keywords, terms

__all__ = ["Document", "Index", "count_words", "highlight", "keywords", "passage", "terms"]
