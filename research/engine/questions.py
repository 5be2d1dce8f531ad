"""The questions in a brief, and the searches for each, found without a model."""

import re
from dataclasses import dataclass

from language.markdown import BULLET
from language.sentences import shortened
from language.words import names, terms
from research.engine import words
from research.providers.feeds import objective
from research.reports.sentences import sentence_spans

MAX_LENGTH = 400
SUBJECT_WORDS = 4

_ASKS = re.compile(
    r"(?:please )?(?:compare|explain|describe|list|find out|vergleiche|erkläre|beschreibe)\b", re.I
)
_AND_ASKS = re.compile(
    r", (?:and|und) (?=(?:what|how|why|when|which|where|was|wie|warum|wann|welche\w?)\b)"
)
_ABOUT_THE_TASK = re.compile(
    r"\b(?:compare|comparison|explain|describe|differ(?:s|ences?)?|vs|versus"
    r"|vergleiche?|erkläre|beschreibe)\b|\b(?:I|[Ww]e) (?:want|need|would like) to know\b"
    r"|^(?:Compare|Comparison|Explain|Describe|List|Vergleiche?|Erkläre|Beschreibe)\b"
)


@dataclass(frozen=True)
class Question:
    text: str
    searches: tuple[str, ...]
    facets: tuple[str, ...] = ()  # the searches that a model wrote for its several parts

    @property
    def wording(self) -> str:
        return about(self.text)


def about(text: str) -> str:
    """Without the words that say what to do rather than what about."""
    rest = _ABOUT_THE_TASK.sub(" ", text if "?" in text else objective.subject(text))
    rest = words.without_filler(rest)
    return words.without_addresses(rest if terms(rest) else text)


def in_brief(topic: str, subject: str = "", limit: int = 8) -> list[Question]:
    """`subject` is what an earlier report was about, for a follow-up that does not say."""
    asked, background = [], []
    for line in topic.splitlines():
        bullet = BULLET.match(line)
        line = words.without_addresses(line[bullet.end() if bullet else 0 :])
        for sentence in [line] if bullet else [line[a:b].strip() for a, b in sentence_spans(line)]:
            if bullet or sentence.endswith(("?", "？")) or _ASKS.match(sentence):
                asked += _parts(sentence)
            else:
                background.append(sentence)
    whole = words.without_addresses(topic)
    asked = [each for each in dict.fromkeys(asked) if terms(each)]
    if not asked or (len(asked) == 1 and len(whole) <= MAX_LENGTH and not names(asked[0])):
        return [question(whole, subject)]

    def setting(text: str) -> str:
        """The background may be confidential, so a question that names its subject does without."""
        told = " ".join([subject, *([] if names(text) else background[:3])]).strip()
        return told or ("" if text == asked[0] else asked[0])

    found = [question(each, setting(each)) for each in asked]
    if len(found) > limit:  # the last ones share a heading, so that none is dropped
        rest = found[limit - 1 :]
        searches = tuple(each.searches[0] for each in rest if each.searches)
        found[limit - 1 :] = [Question(" ".join(each.text for each in rest), searches)]
    return found


def question(text: str, subject: str = "") -> Question:
    """It is searched as a whole, and then for each thing that it names."""
    own = words.search_words(about(text))
    known = set(terms(own))
    missing = [
        word
        for word in words.search_words(about(subject), SUBJECT_WORDS).split()
        if not known.issuperset(terms(word))
    ]
    named = names(text)[:3]
    searches = [" ".join([own, *missing]).strip(), *([own] if len(known) > 2 else []), *named]
    return Question(shortened(text, MAX_LENGTH), tuple(dict.fromkeys(filter(None, searches))))


def _parts(sentence: str) -> list[str]:
    """ "What is it, and how much is it?" asks two things."""
    parts = _AND_ASKS.split(sentence)
    if len(parts) == 1:
        return parts
    return [f"{part[0].upper()}{part[1:].rstrip('?.')}?" for part in parts if part]
