"""Public questions that need several pages, in the formats of the HippoRAG repository."""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.figures import require

NAMES = {"hotpotqa": "HotpotQA", "musique": "MuSiQue", "2wiki": "2WikiMultihopQA"}


@dataclass(frozen=True)
class Question:
    text: str
    answer: str
    needed: frozenset[str]  # the titles of its pages


@dataclass(frozen=True)
class Data:
    """A folder with NAME-questions.json and NAME-corpus.json, which may be gzipped."""

    folder: Path

    def has(self, name: str) -> bool:
        return bool(self._files(f"{name}-questions"))

    def has_file(self, stem: str) -> bool:
        return bool(self._files(stem))

    def read(self, stem: str) -> Any:
        require(self.has_file(stem), f"{self.folder} has no {stem}.json")
        return _load(self._files(stem)[0])

    def questions(self, name: str) -> list[Question]:
        """In the file's order. An address in a question would be fetched, so none may have one."""
        every = (_question(e) for file in self._files(f"{name}-questions") for e in _load(file))
        return [q for q in every if q.answer.lower() not in ("yes", "no") and "://" not in q.text]

    def pages(self) -> dict[str, list[str]]:
        """The paragraphs of every corpus in the folder, by title."""
        pages: defaultdict[str, list[str]] = defaultdict(list)
        for corpus in map(_load, self._files("*-corpus")):
            if isinstance(corpus, dict):
                corpus = [{"title": title, "text": "".join(s)} for title, s in corpus.items()]
            for entry in corpus:
                if entry["text"] not in pages[entry["title"]]:
                    pages[entry["title"]].append(entry["text"])
        return dict(pages)

    def _files(self, stem: str) -> list[Path]:
        return sorted([*self.folder.glob(f"{stem}.json"), *self.folder.glob(f"{stem}.json.gz")])


def _load(file: Path) -> Any:
    data = file.read_bytes()
    return json.loads(gzip.decompress(data) if file.suffix == ".gz" else data)


def _question(entry: dict[str, Any]) -> Question:
    if "supporting_facts" in entry:
        needed = [title for title, _ in entry["supporting_facts"]]
    else:
        needed = [each["title"] for each in entry["paragraphs"] if each["is_supporting"]]
    return Question(entry["question"], entry["answer"], frozenset(needed))
