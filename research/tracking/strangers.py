"""Which of a table's documents are about something else than the others."""

from collections import Counter
from collections.abc import Sequence

from language.detection import language_of
from research.engine.documents import Document
from research.tracking.naming import meaning
from research.tracking.reading import Reading
from research.tracking.tables import Column

OPENING = 3000  # characters, in which a document names its subject
FEWEST = 3  # documents that must share a word


class Subject:
    """The words that most of the documents have, other than those of the columns."""

    def __init__(self, documents: Sequence[Document], columns: Sequence[Column]) -> None:
        counts = Counter(term for each in documents for term in _terms(each))
        least = max(FEWEST, len(documents) / 2)
        asked = meaning(" ".join(column.name for column in columns))
        self.terms = {term for term, count in counts.items() if count >= least} - asked
        self.example = next((each for each in documents if self.terms & _terms(each)), None)

    def is_foreign_to(self, document: Document, readings: Sequence[Reading]) -> bool:
        """One value in a sentence can be chance. A labelled one is not, and nor are two."""
        quotes = [each.passage.text for each in readings if each.value and each.passage]
        is_chance = len(quotes) < 2 and all(q.endswith(".") and ":" not in q for q in quotes)
        has_failed = any(each.has_failed for each in readings)
        if has_failed or not (self.example and is_chance) or self.terms & _terms(document):
            return False
        own, usual = (language_of(e.page.text[:OPENING]) for e in (document, self.example))
        return own == usual


def _terms(document: Document) -> set[str]:
    said = meaning(f"{document.page.title}\n{document.page.text[:OPENING]}")
    return {term for term in said if len(term) > 3 and not any(map(str.isdigit, term))}
