"""Which numbered documents have which words, and how often."""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, compress, repeat

from language import spelling

BYTES_FOR_A_WORD = 220

_GAPS = bytes.maketrans(b'.,:;!?()[]"*', b" " * 12)


class Counting:
    """Counts the words of texts.

    They are only cut into rough chunks, by loops that run in C. Each distinct chunk is then folded
    once, however many texts have it.
    """

    def __init__(self) -> None:
        self._words_of = cache(lambda chunk: spelling.findable(chunk.decode()))

    def __call__(self, *texts: str) -> Counter[str]:
        text = " ".join(texts)
        text = " ".join([text, *spelling.plain_figures(text)])
        chunks = text.encode(errors="replace").lower().translate(_GAPS).split()
        return Counter(chain.from_iterable(map(self._words_of, chunks)))


def count_words(text: str) -> str:
    """All that an index needs of a text: its length, then a line of words for each frequency."""
    by_count = defaultdict(list)
    for word, count in Counting()(text).items():
        by_count[count].append(word)
    lines = (f"{count} {' '.join(words)}" for count, words in by_count.items())
    return "\n".join([str(len(text)), *lines])


class Postings:
    def __init__(self) -> None:
        # For each word: a document's number, how often it has the word, the next number...
        self._arrays: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def add(self, number: int, counts: Counter[str], counted: str = "0") -> int:
        """Add a document's words, with what `count_words` gave. Returns the counted length."""
        length, *lines = counted.split("\n")
        for line in lines:
            count, *words = line.split(" ")
            self._append(words, repeat(array("I", (number, int(count)))))
        for word in list(counts) if lines else ():
            if (entries := self._arrays.get(word)) and entries[-2] == number:
                entries[-1] += counts.pop(word)
        self._append(counts, zip(repeat(number), counts.values()))
        return int(length)

    def _append(self, words: Iterable[str], entries: Iterable[Iterable[int]]) -> None:
        deque(map(array.extend, map(self._arrays.__getitem__, words), entries), maxlen=0)

    def size(self) -> int:
        """Roughly, in bytes."""
        return BYTES_FOR_A_WORD * len(self._arrays) + 4 * sum(map(len, self._arrays.values()))

    def renumber(self, numbers: dict[int, int]) -> None:
        """Keep only these documents, under their new numbers."""
        for word in list(self._arrays):
            kept = [(numbers[old], count) for old, count in self._entries(word) if old in numbers]
            if kept:
                self._arrays[word] = array("I", chain.from_iterable(kept))
            else:
                del self._arrays[word]

    def remove(self, numbers: set[int]) -> None:
        for word, entries in list(self._arrays.items()):
            places = compress(range(0, len(entries), 2), map(numbers.__contains__, entries[::2]))
            for place in reversed(list(places)):
                del entries[place : place + 2]
            if not entries:
                del self._arrays[word]

    def spread(self, word: str) -> int:
        """How many documents have the word."""
        return len(self._arrays.get(word, ())) // 2

    def having(self, words: Iterable[str]) -> set[int]:
        return set(chain.from_iterable(self._arrays[word][::2] for word in words))

    def frequencies(self, weights: dict[str, float]) -> dict[int, float]:
        """How often each document has any of these spellings of one word."""
        counts: dict[int, float] = {}
        for word in sorted(weights, key=lambda word: (-self.spread(word), word)):
            weight = weights[word]
            if not counts and weight == 1:
                counts = dict(self._entries(word))
                continue
            for number, count in self._entries(word):
                counts[number] = counts.get(number, 0) + weight * count
        return counts

    def _entries(self, word: str) -> Iterator[tuple[int, int]]:
        entries = iter(self._arrays[word])
        return zip(entries, entries, strict=True)
