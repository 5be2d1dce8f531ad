"""A table with a row for each of a person's shared records."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from language import spelling
from language.detection import language_of
from language.translation import gettext as _
from language.translation import grouped
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.documents import Document
from research.engine.passages import Passage
from research.engine.writing.composing import Finished
from research.reports.content import Content
from research.tracking.lines import MAX_CHARACTERS
from research.tracking.reading import CellReader, Reading
from research.tracking.reporting import TableReport
from research.tracking.rereading import RowReader
from research.tracking.results import Listed, Listing, Sighting, Tracked
from research.tracking.strangers import Subject
from research.tracking.tables import Row, Table

MAX_RECORDS = 2000
TELL_EVERY = 25  # records


def read(
    table: Table,
    known: Sequence[Sighting],
    assignment: Assignment,
    kit: Kit,
    reader: CellReader,
    also: Callable[[Document], None] = lambda document: None,
) -> Finished:
    """`also` is given each record."""
    assert kit.notes
    rows, report = RowReader(reader, known), TableReport(Finished(Content("")), assignment)
    listed: list[Listed] = []
    named: list[Passage] = []
    done = []
    for count, document in enumerate(kit.notes.everything(), 1):
        also(document)
        done.append((document, rows.read(document, table.columns)))
        if count % TELL_EVERY == 0:
            kit.journal.say(
                _("Reading every document"), _("%(count)s are read.") % {"count": grouped(count)}
            )
    subject = Subject([document for document, __ in done], table.columns)
    answering = {language_of(d.page.text) for d, found in done if any(e.value for e, __ in found)}
    for document, readings in done:
        row = Row(document.page.title, document.record_id)
        if is_foreign := subject.is_foreign_to(document, [reading for reading, __ in readings]):
            # A value that is held back has no version, since that depends on the other documents.
            readings = [(Reading(None, e.passage), "") if e.value else (e, v) for e, v in readings]
        for column, (reading, version) in zip(table.columns, readings, strict=True):
            report.add(row, column, reading, version=version, is_private=True)
        near = any(reading.passage for reading, __ in readings)
        is_silent = not (near or any(e.has_failed for e, __ in readings))
        # Columns in one language find little in another, whatever the document is about.
        is_foreign = is_foreign or (is_silent and language_of(document.page.text) in answering)
        remark = report.words.something_else if is_foreign else ""
        if len(document.page.text) > MAX_CHARACTERS:
            remark = _("Only its first %(count)s characters were read.")
            remark %= {"count": grouped(MAX_CHARACTERS)}
        listed.append(Listed(row, remark=remark, url=document.page.url))
        named += [] if near else [Passage(document, 0, 0)]  # its title goes on the receipt
    for name, cause in kit.notes.unreadable():
        remark = _("Could not be read. %(cause)s") % {"cause": cause}
        listed.append(Listed(row := Row(name, f"unreadable {name}"), remark=remark))
        for column in table.columns:
            report.add(row, column, Reading(has_failed=True), is_private=True)
    if not listed:
        raise GaveUp("no_documents")
    listed.sort(key=lambda each: _in_order(each.row.name))
    kit.notes.record([*report.passages, *named], sent=False)
    summary = _("Documents: %(rows)s. Cells read in this run: %(new)s.") % {
        "rows": grouped(len(listed)),
        "new": grouped(rows.read_anew),
    }
    if count := kit.notes.count_kept_back():
        summary += " " + _("Documents that you keep back, and that have no row: %(count)s.") % {
            "count": grouped(count)
        }
    whole = replace(table, rows=tuple(each.row for each in listed))
    drawn = report.as_markdown(whole, report.words.record, {e.row.key: e.remark for e in listed})
    tracked = Tracked(listing=Listing(tuple(listed), summary, is_private=True))
    return report.finished([f"*{report.words.every_record}*", drawn], tracked, reader.notices)


def _in_order(title: str) -> list[str]:
    """So that offer 2 comes before offer 10."""
    return [word.zfill(12) if word.isdecimal() else word for word in spelling.split(title)]
