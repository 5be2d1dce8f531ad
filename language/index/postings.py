"""Which numbered documents have which words, and how often."""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, compress, repeat

from language import spelling

BYTES_FOR_A_WORD = 220

_GAPS = bytes.maketrans(b'.,:;!?()[]"*', b" " * 12)


class Occurrences:
    """Collects a document's number once for each time it uses a word.

    Texts are only cut into rough chunks, by loops that run in C. Each distinct chunk is then folded
    once, however often it occurs.
    """

    def __init__(self) -> None:
        self._by_chunk: defaultdict[bytes, list[int]] = defaultdict(list)

    def collect(self, number: int, text: str, times: int = 1) -> None:
        text = " ".join([text, *spelling.plain_figures(text)])
        chunks = text.encode(errors="replace").lower().translate(_GAPS).split() * times
        deque(map(list.append, map(self._by_chunk.__getitem__, chunks), repeat(number)), maxlen=0)

    def by_word(self) -> dict[str, list[int]]:
        by_word: defaultdict[str, list[int]] = defaultdict(list)
        while self._by_chunk:
            chunk, numbers = self._by_chunk.popitem()
            for word in spelling.findable(chunk.decode()):
                by_word[word] += numbers
        return by_word


def count_words(text: str) -> str:
    """All that an index needs of a text: its length, then a line of words for each frequency."""
    occurrences, by_count = Occurrences(), defaultdict(list)
    occurrences.collect(0, text)
    for word, numbers in occurrences.by_word().items():
        by_count[len(numbers)].append(word)
    lines = (f"{count} {' '.join(words)}" for count, words in by_count.items())
    return "\n".join([str(len(text)), *lines])


class Postings:
    def __init__(self) -> None:
        # For each word: a document's number, how often it has the word, the next number...
        self._arrays: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def extend(self, occurrences: Occurrences) -> None:
        for word, numbers in occurrences.by_word().items():
            if len(numbers) == 1:  # as half of all words are, and a Counter is slow to make
                self._arrays[word].extend((numbers[0], 1))
            else:
                self._arrays[word].fromlist(list(chain.from_iterable(Counter(numbers).items())))

    def add_counted(self, number: int, counted: str, more: Occurrences) -> int:
        """Add what `count_words` gave, and `more` of that document. Returns the counted length."""
        length, *lines = counted.split("\n")
        for line in lines:
            count, *words = line.split(" ")
            entry = array("I", (number, int(count)))
            deque(map(array.extend, map(self._arrays.__getitem__, words), repeat(entry)), maxlen=0)
        for word, numbers in more.by_word().items():
            entries = self._arrays[word]
            if not entries or entries[-2] != number:
                entries.extend((number, 0))
            entries[-1] += len(numbers)
        return int(length)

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
