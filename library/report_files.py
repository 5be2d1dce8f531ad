"""Writing finished reports into a folder. Each is written once, and is then the person's own."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from accounts.models import User
from plumbing.errors import Conflict, Refusal
from research.jobs import exports
from research.jobs.clearance import Clearance
from research.models import RESEARCH_KINDS, Job, State
from research.reports.export import as_files

LEDGER = ".nightbrief-reports"  # so that a report which was deleted or moved is not written again
MARK = "nightbrief_report"


def written_in(folder: Path) -> dict[str, str]:
    """File names, by job."""
    try:
        return dict(json.loads((folder / LEDGER).read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise Refusal(f"{folder / LEDGER} is damaged. Delete it, and sync again.") from None


def is_a_report(data: bytes) -> bool:
    """By its front matter, wherever it has been moved to."""
    return f"\n{MARK}:".encode() in data[:100_000].partition(b"\n---")[0] and data.startswith(
        b"---"
    )


def write_new(owner: User, folder: Path, *, with_private: bool) -> Iterator[Path]:
    written = written_in(folder)
    finished = Job.objects.filter(
        owner=owner, kind__in=RESEARCH_KINDS, state=State.COMPLETED, erased_at=None
    )
    clearance = Clearance(reads_private=with_private)
    for job in list(finished.order_by("created_at").only("consent", "mission_id")):
        if str(job.pk) not in written and clearance.allows(job):
            with suppress(Conflict):  # it was deleted just now
                written[str(job.pk)] = name = _write(Job.objects.get(pk=job.pk), folder)
                (draft := folder / f"{LEDGER}.new").write_text(json.dumps(written, indent=0))
                draft.replace(folder / LEDGER)
                yield folder / name


def _write(job: Job, folder: Path) -> str:
    short = job.pk.hex[:8]
    name = f"{timezone.localdate(job.created_at)}-{exports.file_name(job)[:50]}-{short}.md"
    facts = {MARK: str(job.pk), "url": settings.PUBLIC_URL + job.get_absolute_url()}
    facts |= {"never_share": "yes"} if job.is_private else {}  # should it be imported by hand
    for path, data in as_files(exports.as_document(job), name, f"images/{short}-", facts).items():
        (target := folder / path).parent.mkdir(parents=True, exist_ok=True)
        if not (target.exists() or target.is_symlink()):
            (draft := target.with_name(f".{short}.part")).write_bytes(data)
            draft.rename(target)  # so that a crash leaves no half of a report
    return name
