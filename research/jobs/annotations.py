"""A reader's highlights, comments and corrections. The report itself is never changed."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from language.translation import grouped
from plumbing.errors import Conflict, Refusal
from research.jobs import intake, storage
from research.models import Annotation, Job, Report
from research.reports import marks, statements
from research.reports.marks import Mark, MarkKind
from research.reports.tree import parse
from vault import memory

MAX_WORDS = 3000
MAX_TEXT = 1000
MOST_FOR_A_REPORT = 200
NOT_FOUND = gettext_noop(
    "Those words were not found in the report's text. Select them again, without any "
    "formula, block of code or source."
)


def place(job: Job, words: str, before: str = "") -> Mark:
    """Find the words in the report. It is parsed for that, so hold no transaction."""
    words = " ".join(intake.storable(words).split())
    if len(words) > MAX_WORDS:
        raise Refusal(
            _("Select up to %(most)s characters at a time.") % {"most": grouped(MAX_WORDS)}
        )
    if (report := storage.report_of(job)) is None:
        raise Conflict(_("This job has no report."))
    content = report.content
    body = parse(content).body
    letters = marks.letters(body)
    if (span := marks.find(letters, words, before)) is None:
        raise Refusal(_(NOT_FOUND))
    start, end = span
    around = (s.text for s in statements.in_tree(body, content) if s.start < end and start < s.end)
    before = letters[max(0, start - marks.CONTEXT) : start]
    return Mark(MarkKind.HIGHLIGHT, words, before, sentence=" ".join(around)[:MAX_WORDS] or words)


@transaction.atomic
def add(job: Job, placed: Mark, kind: MarkKind, text: str = "") -> Annotation:
    """The same mark twice is one, and new right words for the same place replace the old."""
    text = "" if kind == MarkKind.HIGHLIGHT else " ".join(intake.storable(text).split())
    if kind != MarkKind.HIGHLIGHT and not 0 < len(text) <= MAX_TEXT:
        advice = _("Write your correction first, in up to %(most)s characters.")
        if kind == MarkKind.COMMENT:
            advice = _("Write your comment first, in up to %(most)s characters.")
        raise Refusal(advice % {"most": grouped(MAX_TEXT)})
    job = Job.objects.select_for_update(no_key=True).get(pk=job.pk)
    if not Report.objects.filter(job=job).exists():
        raise Conflict(_("That report has been deleted."))
    rows = list(job.annotations.all())
    mark = replace(placed, kind=kind, text=text)
    row = next((row for row in rows if row.mark and _is_the_same(row.mark, mark)), None)
    if row is None and len(rows) >= MOST_FOR_A_REPORT:
        raise Refusal(
            _("A report may have %(most)s marks. Remove one first.") % {"most": MOST_FOR_A_REPORT}
        )
    row = row or Annotation(owner_id=job.owner_id, job=job)
    row.mark = replace(mark, id=str(row.pk))
    row.save()
    return row


def remove(job: Job, annotation_id: UUID) -> None:
    job.annotations.filter(pk=annotation_id).delete()
    memory.note_deletion(job.owner_id)


def marks_of(job: Job) -> tuple[Mark, ...]:
    return tuple(filter(None, (row.mark for row in job.annotations.order_by("created_at"))))


def corrections(jobs: Iterable[Job]) -> list[tuple[UUID, Mark]]:
    """Each with the id of its job, oldest first."""
    rows = Annotation.objects.filter(job__in=[job.pk for job in jobs]).order_by("created_at")
    found = ((row.job_id, row.mark) for row in rows)
    return [(id, mark) for id, mark in found if mark and mark.kind == MarkKind.CORRECTION]


def in_words(correction: Mark) -> str:
    where = "" if correction.sentence == correction.words else f"In “{correction.sentence[:400]}”, "
    return f"{where}“{correction.words[:400]}” should be “{correction.text}”."


def _is_the_same(one: Mark, other: Mark) -> bool:
    is_another_comment = one.kind == MarkKind.COMMENT and one.text != other.text
    is_at_the_same_place = (one.words, one.before) == (other.words, other.before)
    return one.kind == other.kind and is_at_the_same_place and not is_another_comment
