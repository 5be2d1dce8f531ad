"""The words that an export adds to a report, in the report's language."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Wording:
    sources: str = "Sources"
    further_sources: str = "Further sources"
    trail: str = "How this was researched"
    report: str = "Report"
    chart: str = "Chart"
    quotes: str = "Quotes"
    correction: str = "the reader's correction: {}"
    evidence: str = "The evidence"
    no_proof: str = "A program compared each cited sentence with its page. A match is not proof."
    verdicts: str = "matches|differs|unclear|not checked"
    private_note: str = "private note"
    published: str = "published {}"
    undated: str = "undated"
    read: str = "read {}"
    day_and_month: str = "{} {}"
    months: str = (
        "January February March April May June July August September October November December"
    )

    def day(self, day: date) -> str:
        return (
            f"{self.day_and_month.format(day.day, self.months.split()[day.month - 1])} {day.year}"
        )


ENGLISH = Wording()
GERMAN = Wording(
    sources="Quellen",
    further_sources="Weitere Quellen",
    trail="So wurde recherchiert",
    report="Bericht",
    chart="Diagramm",
    quotes="Zitate",
    correction="Korrektur beim Lesen: {}",
    evidence="Die Belege",
    no_proof="Ein Programm hat jeden belegten Satz mit seiner Seite verglichen. "
    "Eine Übereinstimmung ist kein Beweis.",
    verdicts="stimmt überein|weicht ab|unklar|nicht geprüft",
    private_note="private Notiz",
    published="veröffentlicht {}",
    undated="ohne Datum",
    read="gelesen {}",
    day_and_month="{}. {}",
    months="Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
)


def of(language: str) -> Wording:
    return GERMAN if language == "de" else ENGLISH
