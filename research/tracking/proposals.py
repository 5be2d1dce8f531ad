"""The columns and conditions that a brief asks for, as a proposal for the person to edit.

It knows English and German ways of asking. In another language, it splits at the punctuation.
"""

import re
from dataclasses import replace
from enum import StrEnum

from language import quantities, sentences, spelling
from language.cues import Cue
from language.stopwords import STOP_WORDS
from language.translation import gettext as _
from research.tracking import typed, values
from research.tracking.tables import (
    MAX_COLUMNS,
    MAX_NAME,
    SCREENED,
    Column,
    RowsFrom,
    Table,
    TableError,
    Type,
    folded,
)

_ABOUT_THE_TASK = re.compile(
    r"\b(?:(?:my|our|meine?n?|unsere?n?) (?:reports?|notes?|research|library|berichten?|notizen)"
    r"|(?:I|we) (?:want|need|would like) to know|(?:says?|said|know|found|find(?: out)?) about"
    r"|(?:(?:make|create|erstelle) )?(?:in |as |als )?(?:an?|one|einer?) (?:table|tabelle)"
    r"|tell me|show me|compare|summari[sz]e|vergleiche?|sag(?:t|en|te|ten))\b"
    r"|^\W*(?:list|give|find|finde|extract|explain|describe|nenne|zeige?|erkläre|beschreibe)"
    r"\b(?= \w)",
    re.IGNORECASE,
)
_EVERY = re.compile(
    r"\b(?:all|each|every|these|alle[nr]?|jede[mnrs]?|sämtliche[nr]?|dieser)"
    r"(?: (?:of|the|my|our|these|single|der|meiner?|unserer?|dieser?|\d+))* ([^\W\d_]{3,})",
    re.IGNORECASE,
)
# "Every year" and "all three" name no documents.
_NO_KIND = frozenset(
    spelling.split("day days week month year time two three four tag tage woche monat jahr")
)
_PART_BREAK = re.compile(r"[,;:?、]|\s(?:and|und|as well as|sowie|&)\s")
_CLAUSE = re.compile(r",? (?:that|which|who|and|und|welche[rs]?) |, (?:die|der|das) |;")
_WITH_COLUMNS = re.compile(
    r",? with (?:its|their|the) |, with |,? mit (?:ihre[mnr]?|deren) |, mit |: "
    r"|,? (?:and|with|und) (?=whether |ob )"
)


class PaperFact(StrEnum):
    """The keys of the columns that a scholarly index fills."""

    YEAR = "paper year"
    VENUE = "paper venue"
    DOI = "paper doi"
    RETRACTED = "paper retracted"


def table_for(brief: str, rows_from: RowsFrom) -> Table:
    conditions: list[str] = []
    if rows_from in SCREENED:
        kind, conditions, rest = _sought(brief)
        if rows_from == RowsFrom.PAPERS and kind:  # or whatever an index offers would be kept
            conditions.insert(0, kind)
        asked = _parts(rest)
    else:
        asked = _parts(brief) or {" ".join(brief.split()).strip(".?") or _("Summary"): ""}
    columns = [
        Column(_capital(name), Type.YESNO) if typed.asks_whether(whole) else _typed(name)
        for name, whole in asked.items()
    ]
    columns += [Column(_capital(name), Type.YESNO, is_a_condition=True) for name in conditions]
    return with_columns(rows_from, columns[: MAX_COLUMNS - len(PaperFact)])


def with_columns(rows_from: RowsFrom, columns: list[Column]) -> Table:
    """A table of papers starts with what the indexes know. Raises `TableError`."""
    facts = [
        Column(_("Year"), Type.DATE, key=PaperFact.YEAR),
        Column(_("Venue"), key=PaperFact.VENUE),
        Column("DOI", key=PaperFact.DOI),
        Column(_("Retracted"), Type.YESNO, key=PaperFact.RETRACTED),
    ]
    named: dict[str, Column] = {}
    for column in (*(facts if rows_from == RowsFrom.PAPERS else ()), *columns):
        if any(map(str.isalnum, column.name)):
            named.setdefault(folded(column.name), column)
    table = Table(rows_from=rows_from)
    return table.with_parts((), named.values()) if named else table


def kind_in(brief: str) -> str:
    """Such as "heat pump", in a brief that looks for things."""
    return _sought(brief)[0]


def asks_for_every(text: str) -> bool:
    return bool(_quantified(text))


def parts_of(text: str) -> list[str]:
    """The things that are asked of each record, as typed: "total price" and "warranty"."""
    return list(_parts(text))


def _parts(text: str) -> dict[str, str]:
    """Each with its words before they were trimmed."""
    said = _sentences(text)
    asking = [each for each in said if asks_for_every(each) or each.endswith(("?", "？"))]
    parts = (p for each in asking or said for p in _PART_BREAK.split(_asked(each)))
    return {name: part.strip() for part in parts if (name := _trimmed(part))}


def _sought(brief: str) -> tuple[str, list[str], str]:
    """The kind of thing, its conditions, and the words that name the columns."""
    first, *rest = _sentences(brief) or [""]
    first, *listed = _WITH_COLUMNS.split(first.rstrip(".?"), maxsplit=1)
    subject, *clauses = _CLAUSE.split(_ABOUT_THE_TASK.sub(" ", first))
    for bound in quantities.find(subject)[::-1]:
        if bound.bound in ("above", "below") and bound.unit:
            subject = subject.replace(bound.text, " ")
            clauses.insert(0, bound.text)
    conditions = [" ".join(each.split()) for each in clauses if _trimmed(each)]
    return _trimmed(subject), conditions, "\n".join([*listed, *rest])


def _typed(name: str) -> Column:
    column = typed.column_named(_capital(name))
    try:
        Table(rows_from=RowsFrom.DOCUMENTS).with_parts((), [column])
    except TableError:  # a brief's brackets need not be meant as a type
        return Column(_capital(name))
    return replace(column, type=Type.MONEY) if values.is_money(column) else column


def _capital(name: str) -> str:
    return (name[0].upper() + name[1:])[:MAX_NAME]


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
    if not telling:
        return ""
    end = telling[-1].end() + part.startswith(")", telling[-1].end())
    # "Valid until" keeps its last word. In "price from each offer", a gap follows that.
    __, following, *rest = f"{part[end:].rstrip('.!?')} .".split(" ")
    if rest[:1] != [""] and any(cue.is_all_of(following) for cue in (Cue.SINCE, Cue.UNTIL)):
        end = part.index(following, end) + len(following)
    return " ".join(part[telling[0].start() : end].split())
