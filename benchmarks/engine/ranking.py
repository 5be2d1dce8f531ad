"""The ranking of stored texts on public data, beside plain BM25."""

import math
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from language import texts
from language.ranking import Query
from language.texts import Text, Texts

WEIGHED = 20  # as for an agent's search of notes


class Baseline:
    """SQLite's FTS5 with the Porter stemmer. Any of the words may match."""

    def __init__(self, bodies: Sequence[str]) -> None:
        self.index = sqlite3.connect(":memory:")
        self.index.execute("CREATE VIRTUAL TABLE texts USING fts5(body, tokenize=porter)")
        self.index.executemany("INSERT INTO texts (rowid, body) VALUES (?, ?)", enumerate(bodies))

    def best(self, question: str, most: int) -> list[int]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        query = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return [number for (number,) in self.index.execute(query, [words, most])]


class Library:
    """Each body is a note without a title, embedded and searched as notes are."""

    def __init__(self, bodies: Sequence[str]) -> None:
        plain = (Text("", body) for body in bodies)
        self.texts = [replace(each, vectors=each.embed(math.inf)[0]) for each in plain]
        self.known = Texts[int]()
        self.known.add(enumerate(self.texts))

    def best(self, question: str, most: int) -> list[int]:
        """Whether or not they would be shown."""
        return self._find(question, (), every=True)[:most]

    def shown(self, question: str, without: Sequence[int] = ()) -> list[int]:
        return self._find(question, without, every=False)

    def _find(self, question: str, without: Sequence[int], *, every: bool) -> list[int]:
        query = Query(question)
        likeliest = self.known.likeliest(query, WEIGHED, lambda number: number not in without)
        found = texts.find([query], {n: self.texts[n] for n in likeliest}, every=every)
        return [each.key for each in found]
