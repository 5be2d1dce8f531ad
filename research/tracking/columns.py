"""The columns that a brief asks of every record. It knows English and German ways of asking."""

import re

from language import sentences, spelling
from language.stopwords import STOP_WORDS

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


def kind_in(text: str) -> tuple[str, ...]:
    named = (spelling.fold(each[1]) for each in _quantified(text))
    return tuple(dict.fromkeys(word for word in named if word not in _ANY_KIND))


def asks_for_every(text: str) -> bool:
    return bool(_quantified(text))


def parts_of(text: str) -> list[str]:
    """The things that are asked of each record, as typed: "total price" and "warranty"."""
    said = _sentences(text)
    asking = [each for each in said if asks_for_every(each) or each.endswith(("?", "？"))]
    parts = (_trimmed(p) for each in asking or said for p in _PART_BREAK.split(_asked(each)))
    return list(dict.fromkeys(filter(None, parts)))


def _sentences(text: str) -> list[str]:
    return [each for line in text.splitlines() for each in sentences.split(line)]


def _quantified(text: str) -> list[re.Match[str]]:
    found = _EVERY.finditer(text)
    return [each for each in found if spelling.fold(each[1]) not in _NO_KIND | STOP_WORDS]


def _asked(sentence: str) -> str:
    for each in reversed(_quantified(sentence)):
        sentence = f"{sentence[: each.start()]} {sentence[each.end() :]}"
    return _ABOUT_THE_TASK.sub(" ", sentence)


def _trimmed(part: str) -> str:
    telling = [w for w in spelling.WORD.finditer(part) if spelling.fold(w[0]) not in STOP_WORDS]
    return " ".join(part[telling[0].start() : telling[-1].end()].split()) if telling else ""
