"""Seeded text in made-up words, which are as unevenly common as those of a real language."""

import random
from itertools import accumulate, product

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtv" for vowel in "aiou"]
_SHORT = ["".join(parts) for parts in product(_SYLLABLES, repeat=2)]
_LONG = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
WORDS = _SHORT + random.Random(0).sample(_LONG, 30_000 - len(_SHORT))
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


class Writer(random.Random):
    def words(self, count: int) -> str:
        return " ".join(self.choices(WORDS, cum_weights=_ZIPF, k=count))

    def sentence(self) -> str:
        return f"{self.words(self.randint(10, 26)).capitalize()}."

    def paragraph(self, characters: int) -> str:
        text = self.sentence()
        while len(text) < characters:
            text += f" {self.sentence()}"
        return text[:characters]

    def query(self, words: int) -> str:
        """Of common words, which match the most texts and so cost the most to rank."""
        return " ".join(self.sample(WORDS[:300], words))
