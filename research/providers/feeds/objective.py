"""What an objective is about, once the words that only give instructions are gone."""

import re

from language.words import keywords, terms

QUERY_WORDS = 6
INSTRUCTIONS = re.compile(
    r"""\b(?:
      deep[ -](?:dive|research) | (?:tiefe|umfassende)[ ]recherche | (?:hintergrund)?recherche
    | keep[ ](?:an[ ]eye|track|tabs|me[ ]\w+) | let[ ]me[ ]know | find[ ]out | look[ ]for
    | (?:tell|give|show|send|brief|update|alert|notify)[ ]me | ^\s*(?:research|find|watch|report)
    | (?:every|each|this|last|past)[ ](?:morning|night|day|week|month) | what['’]?s
    | track(?:ing)? | monitor | follow | summari[sz]e | summary | overview | please | regarding
    | news | (?-i:new) | latest | recent | updates | developments | daily | weekly | anything
    | verfolgen? | beobachten? | recherchiere | bitte | nachrichten | neuigkeiten | neue[sn]?
    | aktuelle[ns]? | neueste[ns]? | entwicklungen | täglich | wöchentlich | überblick
    )\b(?!-)""",
    re.IGNORECASE | re.VERBOSE,
)
# Alone they ask for whatever is new. Beside other words they may be the subject: "fish feeds".
ANY_NEWS = frozenset(
    terms(
        "important interesting top big biggest main major headlines stories items articles posts "
        "feeds sources today everything happened happening going know new "
        "wichtig wichtigste Schlagzeilen Meldungen Artikel heute passiert neu"
    )
)


def names_a_subject(objective: str) -> bool:
    return not ANY_NEWS.issuperset(terms(subject(objective)))


def subject(objective: str) -> str:
    return INSTRUCTIONS.sub(" ", objective)


def query(objective: str) -> str:
    """Few words, since a news search wants all of them to match. In the order typed."""
    text = subject(objective)
    return " ".join(sorted(keywords(text, QUERY_WORDS), key=text.find))
