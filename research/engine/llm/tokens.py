"""How many tokens a text has at most, estimated without the model's tokenizer.

The rates were fitted to SmolLM2's tokenizer. Its vocabulary is small and English, and it spells
numbers digit by digit, so nearly every other model needs fewer tokens for the same text.
"""

import math
import re
from collections.abc import Iterator

from research.engine.llm.contract import Prompt

TEMPLATE_TOKENS = 48  # role markers, and the preamble that some chat templates add

_SENTENCE = re.compile(r"[^\n.]{1,400}\.?|[\n.]")
_PIECE = re.compile(
    r"(?P<word> ?[a-z]+)|(?P<name> ?[A-Z][a-z]+)|(?P<capitals> ?[A-Z]+(?![a-z]))"
    r"|(?P<rule> {2,16}|-{2,4})|(?P<mark> ?[!-/:-@\[-`{-~])|(?P<other>.)",
    re.DOTALL,
)
_ENGLISH = re.compile(
    r"\b(?:the|and|of|that|with|from|by|it|its|this|which|are|were|be|been|has|have|not|or|you"
    r"|he|his|she|they|their|who|would|can|is an?|was a|in a|to a|for a)\b",
    re.IGNORECASE,
)
# Dutch shares some of those words, and any language may quote an English title.
_NOT_ENGLISH = re.compile(r"\b(?:der|die|das|und|ist|een|het|van|niet|de|le|les|que|og|och|en) ")
_CHARACTERS_PER_HINT = 100
# A piece is one token up to this many letters, and each further letter adds this much.
_ENGLISH_RATES = {"word": (6, 0.1), "name": (3, 0.22), "capitals": (1, 0.5)}
_FOREIGN_RATES = {"word": (2, 0.42), "name": (1, 0.42), "capitals": (1, 0.9)}
# The first and last code point of a script, and its tokens for each letter.
_SCRIPTS = (
    (0x00C0, 0x00FF, 1.5),  # accented Latin
    (0x03AC, 0x03CE, 1.1),  # lower-case Greek
    (0x0430, 0x044F, 0.74),  # lower-case Russian
    (0x0620, 0x064A, 1.1),  # Arabic
    (0x0900, 0x097F, 1.6),  # Devanagari
    (0x2013, 0x201D, 1.0),  # dashes and quotation marks
    (0x3000, 0x30FF, 1.7),  # kana
    (0x4E00, 0x9FFF, 2.3),  # Han
)


def estimate(text: str) -> int:
    return math.ceil(sum(tokens for _, tokens in _pieces(text)))


def size(prompt: Prompt) -> int:
    """The input tokens. Servers turn a schema into a grammar, which takes none of them."""
    return estimate(prompt.instructions) + estimate(prompt.material) + TEMPLATE_TOKENS


def shorten(text: str, tokens: int) -> str:
    """A start of `text` that fits. It ends with a line or a word, unless that would waste much."""
    while (end := _fitting_length(text, tokens)) < len(text):
        line = text.rfind("\n", end * 4 // 5, end + 1)
        word = max(text.rfind(space, end // 2, end + 1) for space in " \t\n")
        # The loop counts again, because a cut sentence may no longer look English.
        text = text[: next(cut for cut in (line, word, end) if cut >= 0)].rstrip()
    return text


def _fitting_length(text: str, limit: int) -> int:
    total = 0.0
    for start, tokens in _pieces(text):
        total += tokens
        if total > limit:
            return start
    return len(text)


def _pieces(text: str) -> Iterator[tuple[int, float]]:
    """Where each piece starts, and its tokens. An English word takes half as many as another."""
    for sentence in _SENTENCE.finditer(text):
        hints = len(_ENGLISH.findall(sentence[0])) - len(_NOT_ENGLISH.findall(sentence[0]))
        is_english = hints * _CHARACTERS_PER_HINT >= len(sentence[0])
        rates = _ENGLISH_RATES if is_english else _FOREIGN_RATES
        for piece in _PIECE.finditer(text, *sentence.span()):
            kind, letters = piece.lastgroup, piece[0]
            if kind in rates:
                is_common = letters[0] == " " and len(letters) <= 16
                free, rate = (rates if is_common else _FOREIGN_RATES)[kind]
                yield piece.start(), 1 + max(0, len(letters.lstrip()) - free) * rate
            else:
                yield piece.start(), 1 if letters.isascii() else _letter_tokens(letters)


def _letter_tokens(letter: str) -> float:
    """A letter that the vocabulary lacks takes a token for each of its bytes."""
    for first, last, tokens in _SCRIPTS:
        if first <= ord(letter) <= last:
            return tokens
    return len(letter.encode(errors="replace"))
