"""A run's changes as a message may carry them, to the addresses that asked for findings."""

from language.translation import current_language
from language.translation import gettext as _
from missions.changes import doubts
from missions.models import Run
from notices.news import Item, News
from research.checks import claims
from research.reports.links import REDIRECT_HOST, host_of
from research.tracking import differences
from research.tracking.results import Change, ChangeKind

MOST_ITEMS, MOST_UNREAD = 25, 10


def news_of(run: Run) -> News | None:
    """A run that drew on notes sends no content, nor does any change from a private value."""
    if (found := run.findings) is None or run.is_private or found.doubt:
        return None
    changes = sorted((c for c in found.changes if not c.is_private), key=lambda c: not c.alerts)
    # A review has its own words, which cannot be tied to the report's sentences.
    judged = doubts.claims_of(run) if found.by_model else ()
    tally = f" {claims.summary(judged)}" if doubts.among(judged) else ""
    is_worded = began_in_this_language(run)  # its jobs worded the causes
    unread = [
        f"{e.name}: {e.cause}" if is_worded else e.name for e in found.unread if e.is_relied_on
    ]
    asked = _("%(name)s: Is this the page? “%(words)s”")
    questions = [asked % {"name": each.name, "words": each.words} for each in found.unconfirmed]
    return News(
        summary=found.summary + tally,
        changed=has_changed(run),
        items=tuple(map(_item, changes[:MOST_ITEMS])),
        more=len(changes[MOST_ITEMS:]),
        unread=tuple(unread[:MOST_UNREAD]),
        unconfirmed=tuple(questions[:MOST_UNREAD]),
    )


def began_in_this_language(run: Run) -> bool:
    return all(job.reading_language.partition("-")[0] == current_language() for job in run.jobs())


def has_changed(run: Run) -> bool:
    """What is seen for the first time, with nothing to compare it with, has not."""
    if (found := run.findings) is None or found.is_first:
        return False
    earlier = run.mission.runs.filter(created_at__lte=run.created_at).exclude(pk=run.pk)
    if found.is_of_tracking and not earlier.exists():
        return False
    return any(each.old or each.kind != ChangeKind.VALUE for each in found.changes)


def _item(change: Change) -> Item:
    """Google's links are for the person on our page, and not for another program."""
    url = change.url if host_of(change.url) not in ("", REDIRECT_HOST) else ""
    pieces = differences.pieces_of(change)
    mark = f"[{change.verdict.label}] " if change.verdict else ""  # first, as a long line is cut
    return Item(
        change.kind, mark + change.text, mark + change.sentence, change.old, change.new, url, pieces
    )
