"""What a brief asks, as the words to look for. It knows English and German ways of asking."""

import re
from dataclasses import dataclass

from vault.search import spelling
from vault.search.stopwords import BY_LANGUAGE, STOP_WORDS
from vault.search.words import MAX_QUERY_WORDS, query_words

MAX_QUESTIONS = 12

_SENTENCE_BREAK = re.compile(r"(?<=[?!？。])\s*|(?<=\w{3}\.)\s+(?=[A-ZÄÖÜ])|\n")
_ABOUT_THE_TASK = re.compile(
    r"\b(?:(?:my|our|meine?n?|unsere?n?) (?:reports?|notes?|research|library|berichten?|notizen)"
    r"|(?:I|we) (?:want|need|would like) to know|(?:says?|said|know|found|find(?: out)?) about"
    r"|tell me|show me|compare|summari[sz]e|vergleiche?|sag(?:t|en|te|ten))\b"
    r"|^\W*(?:list|give|find|explain|describe|nenne|zeige?|erkläre|beschreibe)\b(?= \w)",
    re.IGNORECASE,
)
_EVERY = re.compile(
    r"\b(?:all|each|every|alle[nr]?|jede[mnrs]?|sämtliche[nr]?)"
    r"(?: (?:of|the|my|our|these|single|der|meiner?|unserer?|dieser?|\d+))* ([^\W\d_]{3,})",
    re.IGNORECASE,
)
# "Every year" and "all three" name no documents.
_NO_KIND = frozenset(
    spelling.split("day days week month year time two three four tag tage woche monat jahr")
)
_ANY_KIND = frozenset(
    spelling.split(
        "document documents note notes record records file files one "
        "dokument dokuments dokumente dokumenten notiz notizen datei dateien"
    )
)
_PART_BREAK = re.compile(r"[,;:?]|\s(?:and|und|as well as|sowie|&)\s")


@dataclass(frozen=True)
class Question:
    """`kind` is the "offer" of "every offer". It says which records are meant, not what in them."""

    words: tuple[str, ...]
    kind: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()  # its words that are capitalised within the sentence

    @property
    def all_words(self) -> tuple[str, ...]:
        return (*self.words, *self.kind)

    @property
    def enough(self) -> int:
        """How many of its words a text must have, for that to be more than chance."""
        count = len(self.all_words)
        return 1 if count < 3 else 2 if count < 12 else 3


def in_brief(text: str) -> list[Question]:
    """One for each sentence or line. Those with a question mark come first."""
    sentences = sorted(_sentences(text), key=lambda each: not each.endswith(("?", "？")))
    found = [each for each in dict.fromkeys(map(_question, sentences)) if each.words]
    if not found and 0 < len(words := tuple(query_words(text))) <= 2:  # such as “The Who”
        return [Question(words)]
    return found[:MAX_QUESTIONS]


def is_a_question(text: str) -> bool:
    """As opposed to a few words to look for."""
    has_filler = not STOP_WORDS.isdisjoint(spelling.split(text))
    return "?" in text or "？" in text or has_filler or bool(_ABOUT_THE_TASK.search(text))


def kind_in(text: str) -> tuple[str, ...]:
    named = (spelling.fold(each[1]) for each in _quantified(text))
    return tuple(dict.fromkeys(word for word in named if word not in _ANY_KIND))


def asks_for_every(text: str) -> bool:
    return bool(_quantified(text))


def parts_of(text: str) -> list[str]:
    """The things that are asked of each record, as typed: "total price" and "warranty"."""
    sentences = _sentences(text)
    asking = [each for each in sentences if asks_for_every(each) or each.endswith(("?", "？"))]
    parts = (_trimmed(p) for each in asking or sentences for p in _PART_BREAK.split(_asked(each)))
    return list(dict.fromkeys(filter(None, parts)))


def _sentences(text: str) -> list[str]:
    return [each for part in _SENTENCE_BREAK.split(text) if (each := part.strip())]


def _quantified(text: str) -> list[re.Match[str]]:
    found = _EVERY.finditer(text)
    return [each for each in found if spelling.fold(each[1]) not in _NO_KIND | STOP_WORDS]


def _asked(sentence: str) -> str:
    for each in reversed(_quantified(sentence)):
        sentence = f"{sentence[: each.start()]} {sentence[each.end() :]}"
    return _ABOUT_THE_TASK.sub(" ", sentence)


def _question(sentence: str) -> Question:
    words = dict.fromkeys(w for w in spelling.split(_asked(sentence)) if w not in STOP_WORDS)
    if not words:
        return Question(kind_in(sentence))
    capitalised = [word for word in spelling.WORD.findall(sentence)[1:] if word[0].isupper()]
    names = frozenset() if _is_german(sentence) else frozenset(map(spelling.fold, capitalised))
    kind = tuple(word for word in kind_in(sentence) if word not in words)
    return Question(tuple(words)[:MAX_QUERY_WORDS], kind, names.intersection(words))


def _is_german(sentence: str) -> bool:
    """There every noun has a capital."""
    words = spelling.split(sentence)
    english, german = (len(BY_LANGUAGE[code].intersection(words)) for code in ("en", "de"))
    return german > english


def _trimmed(part: str) -> str:
    telling = [w for w in spelling.WORD.finditer(part) if spelling.fold(w[0]) not in STOP_WORDS]
    return " ".join(part[telling[0].start() : telling[-1].end()].split()) if telling else ""
