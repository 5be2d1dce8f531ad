"""The words that code adds to a report's text, in the report's language where we have it."""

from dataclasses import dataclass

from language.detection import language_of, name_of
from research.engine.assignment import Assignment


@dataclass(frozen=True)
class Phrases:
    untitled: str
    no_model: str
    model_failed: str
    section_of_quotes: str
    by_words_alone: str
    no_clear_answer: str
    nothing_found: str
    not_found: str
    no_passage_on: str
    never_mentioned: str
    unsupported_figures: str
    unsupported: str
    not_verbatim: str
    own_note: str
    undated: str
    page: str
    below: str
    every_record: str
    record: str
    no_answer: str
    not_stated: str
    elsewhere_too: str
    picked: str


ENGLISH = Phrases(
    untitled="Research",
    no_model="Evidence brief: no model wrote this. These passages fit best, word for word.",
    by_words_alone="They were chosen by their words alone, as the small models were not ready.",
    no_clear_answer="Nothing that was read clearly answers this. These passages come nearest.",
    model_failed="A report could not be written. {cause}",
    section_of_quotes="The model gave no usable text here, so these are quotes.",
    nothing_found="No passage was found for this.",
    not_found="Not found",
    no_passage_on="Nothing that was read bears on: {question}",
    never_mentioned="These words of the question are in nothing that was read: {words}.",
    unsupported_figures="not in the sources: {figures}",
    unsupported="no source found for this",
    not_verbatim="not a verbatim quote",
    own_note="your note",
    undated="undated",
    page="page {number}",
    below="below “{label}”",
    every_record="Every shared record was read in turn. Each cell is the record's own words.",
    record="Record",
    no_answer="No answer found in",
    not_stated="not found",
    elsewhere_too="and in other places",
    picked="a model's choice",
)

GERMAN = Phrases(
    untitled="Recherche",
    no_model="Belegsammlung: Kein Modell hat dies geschrieben. Es folgen die passendsten Stellen "
    "im Wortlaut.",
    by_words_alone="Sie wurden nur nach ihren Wörtern gewählt, da die kleinen Modelle fehlten.",
    no_clear_answer="Nichts Gelesenes beantwortet dies klar. Diese Stellen kommen am nächsten.",
    model_failed="Ein Bericht konnte nicht geschrieben werden. {cause}",
    section_of_quotes="Das Modell hat hier keinen brauchbaren Text geliefert, daher folgen Zitate.",
    nothing_found="Dazu wurde keine Stelle gefunden.",
    not_found="Nicht gefunden",
    no_passage_on="Nichts Gelesenes betrifft: {question}",
    never_mentioned="Diese Wörter der Frage stehen in nichts Gelesenem: {words}.",
    unsupported_figures="nicht in den Quellen: {figures}",
    unsupported="dafür wurde keine Quelle gefunden",
    not_verbatim="kein wörtliches Zitat",
    own_note="eigene Notiz",
    undated="ohne Datum",
    page="Seite {number}",
    below="unter „{label}“",
    every_record="Jedes freigegebene Dokument wurde gelesen. Die Zellen sind Zitate.",
    record="Dokument",
    no_answer="Keine Antwort gefunden in",
    not_stated="nicht gefunden",
    elsewhere_too="und an weiteren Stellen",
    picked="Wahl eines Modells",
)


def language_code(assignment: Assignment) -> str:
    return assignment.language_code if assignment.language else language_of(assignment.topic) or ""


def language_name(assignment: Assignment) -> str:
    """For the model. A small one keeps to a named language better than to "the brief's"."""
    own = name_of(language_code(assignment)) or "the brief's language"
    return assignment.language[:100] or own


def of(assignment: Assignment) -> Phrases:
    return GERMAN if language_code(assignment) == "de" else ENGLISH
