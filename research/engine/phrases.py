"""The language of a report, and the words that code adds to it in that language."""

from language.detection import language_of, name_of
from research.engine.assignment import Assignment
from research.reports.remarks import BY_LANGUAGE, ENGLISH, Phrases


def language_code(assignment: Assignment) -> str:
    return assignment.language_code if assignment.language else language_of(assignment.topic) or ""


def language_name(assignment: Assignment) -> str:
    """For the model. A small one keeps to a named language better than to "the brief's"."""
    own = name_of(language_code(assignment)) or "the brief's language"
    return assignment.language[:100] or own


def of(assignment: Assignment) -> Phrases:
    return BY_LANGUAGE.get(language_code(assignment), ENGLISH)
