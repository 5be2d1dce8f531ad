"""What a report states, sentence by sentence, and whether another has stated it before."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from language.words import terms
from missions.changes.reading_ahead import remembered
from research.engine import phrases
from research.reports.content import Content, cited_numbers
from research.reports.plain import plain_text
from research.reports.sentences import passages, sentences_of
from research.reports.tree import parse

SAME, RELATED = 0.8, 0.5  # shares of words in common

_MARKS = re.compile(r"\d+(?:[.,]\d+)*|\b(?:no|not|never|nicht|kein\w*)\b", re.IGNORECASE)
_NOT_FOUND = "|".join(each.not_found for each in phrases.BY_LANGUAGE.values())
# The engine's preface, bylines and list of gaps are about the research, not about its subject.
_ABOUT_THE_RESEARCH = re.compile(
    rf"^(?:> )?\*[^*\s](?:\\.|[^*\\\n])*(?<!\])\*$"
    rf"|^## (?:{_NOT_FOUND})\n\n(?:- .*\n?)+\Z",
    re.MULTILINE,
)
_END_OF_AN_ENTRY = re.compile(r'[{}\n]|,(?= ?")')
_REFUSAL = re.compile(
    r"\bI(?: cannot| can ?not| can['’]t| could ?n[o'’]t|(?: am|['’]m| was) (?:unable|not able))\b"
    r"|\b(?:[Ii]ch (?:kann|konnte)|(?:kann|konnte) ich)\b.*\b(?:nicht|kein\w*)\b"
)
_DENIAL = re.compile(r"\b(?:no|not|nothing|nichts?|kein\w*|unchanged|unverändert)\b|n['’]t\b", re.I)
_NOVELTY = re.compile(
    r"\b(?:news?|happened|(?:un)?change[ds]?|developments?|updates?|to report"
    r"|neu\w*|passiert|geschehen|\w*(?:ändert|änderung\w*)|entwicklung\w*)\b",
    re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?\.\d\d?\.\d{{4}}"
    rf"|(?:\d\d?(?:\.|st|nd|rd|th)? {_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?\b)(?:,? \d{{4}})?)",
    re.IGNORECASE,
)
_FILLER = frozenset(
    terms(
        "since last previous earlier prior report research run update check time today yesterday "
        "week period meantime significant material major notable relevant substantive further "
        "found occurred reported announced published information findings regarding topic remains "
        "situation everything seit letzten Bericht Recherche wesentlichen nennenswerten relevanten "
        "gibt gab hat gefunden Zwischenzeit Thema Lage still stand valid could"
    )
)


@dataclass(frozen=True)
class Statement:
    text: str
    sources: tuple[int, ...]
    words: frozenset[str]
    marks: frozenset[str]  # figures and negations, which change a claim but hardly its wording

    @classmethod
    def of(cls, sentence: str) -> "Statement":
        text = short(sentence)
        marks = frozenset(_MARKS.findall(text.lower()))
        return cls(text, tuple(cited_numbers(sentence)), frozenset(terms(text)), marks)


@dataclass(frozen=True)
class Said:
    """A report's statements about its subject, apart from what it says of itself."""

    statements: tuple[Statement, ...]
    is_calm: bool  # all that it says is that nothing has happened
    is_refusal: bool  # all that it says is that it cannot answer


@remembered
def read(text: str, objective: str = "") -> Said:
    subject = frozenset(terms(objective))
    found, calm, refuses = [], False, False
    for sentence in _sentences(_ABOUT_THE_RESEARCH.sub("", text)):
        statement = Statement.of(sentence)
        if _only_denies_news(statement.text, subject):
            calm = True
        elif not statement.sources and _REFUSAL.search(statement.text):
            refuses = True
        elif len(statement.words) >= 2 and (statement.sources or statement.words - _FILLER):
            found.append(statement)
    return Said(tuple(found), calm and not (found or refuses), refuses and not found)


def _sentences(text: str) -> Iterator[str]:
    """Each entry of a code block counts as one, since a brief may ask for its facts as data."""
    body = parse(Content(text)).body
    for passage in passages(body):
        yield from sentences_of(passage)
    for block in body.iter("pre"):
        entries = _END_OF_AN_ENTRY.split("".join(block.itertext()))
        yield from (each.strip(" ,") for each in entries if each.strip(" ,"))


def _only_denies_news(text: str, subject: frozenset[str]) -> bool:
    """Any word beyond the objective's makes it a statement, so that doubt counts as news."""
    if not (_DENIAL.search(text) and _NOVELTY.search(text)):
        return False
    rest = _DENIAL.sub(" ", _NOVELTY.sub(" ", _DATE.sub(" ", text)))
    return set(terms(rest)) <= _FILLER | subject


class Likeness(Enum):
    REPEATED = auto()
    ALTERED = auto()


class Known:
    """The statements of one report, indexed by their words."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._verbatim = {each.text: each for each in statements}
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)
        for index, statement in enumerate(statements):
            for word in statement.words:
                self._by_word[word].append(index)

    def match(self, statement: Statement) -> tuple[Likeness, Statement] | None:
        """The closest statement, unless none is about the same thing."""
        if same := self._verbatim.get(statement.text):
            return Likeness.REPEATED, same
        shared = Counter(index for word in statement.words for index in self._by_word[word][:200])
        share, index = max(
            (
                (count / len(statement.words | self.statements[index].words), index)
                for index, count in shared.most_common(10)
            ),
            default=(0.0, 0),
        )
        if share < RELATED:
            return None
        closest = self.statements[index]
        is_same = share >= SAME and statement.marks == closest.marks
        return Likeness.REPEATED if is_same else Likeness.ALTERED, closest


def short(text: str) -> str:
    text = " ".join(plain_text(text).split())
    return text if len(text) <= 400 else f"{text[:399]}…"
