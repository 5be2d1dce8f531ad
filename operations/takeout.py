"""Everything that is stored about a person, as one zip."""

import base64
import json
import zipfile
from dataclasses import asdict
from typing import Any

from django.utils.text import get_valid_filename

from accounts.models import ApiToken, User
from credits.exports import ledger_csv
from credits.models import Entry
from missions import receipts
from missions.models import Cell, Mission, Run
from notices.models import Channel
from research import schemas
from research.jobs import exports
from research.models import Annotation, Attachment, Copy, Job, Report, Snapshot, Step
from sharing.models import Link
from vault import audit, browsing, versions
from vault.models import Consent, Pictures, RemovedNote, Version


def write(user: User, archive: zipfile.ZipFile) -> None:
    jobs = Job.objects.filter(owner=user, erased_at=None).order_by("created_at")
    tables = {
        "account": _fields(user, "username email language time_zone date_joined monthly_allowance"),
        "missions": [
            _fields(
                each, "id title depth provider_id cron every_hours time_zone state tags is_pinned"
            )
            | asdict(each.brief)
            for each in Mission.objects.filter(owner=user)
        ],
        "runs": [
            _fields(each, "id mission_id status remark feedback created_at")
            | {"findings": each.findings and asdict(each.findings)}
            for each in Run.objects.filter(owner=user)
        ],
        "jobs": [
            schemas.summary(job)
            | _fields(job, "title thoughts usage")
            | {"brief": job.order.brief, "text": job.order.text}
            for job in jobs.iterator()
        ],
        "marks": [
            _fields(each, "job_id created_at") | asdict(each.mark)
            for each in Annotation.objects.filter(owner=user).iterator()
            if each.mark
        ],
        "consents": [
            _fields(
                each,
                "mission_id recipient mode withheld only_records wording_version "
                "created_at expires_at revoked_at",
            )
            | {"collections": [collection.name for collection in each.collections.all()]}
            for each in Consent.objects.filter(owner=user)
        ],
        "notifications": [
            _fields(each, "name address daily only_changes with_findings")
            for each in Channel.objects.filter(owner=user)
        ],
        "links": [
            _fields(each, "job_id mission_id audience with_brief with_comments expires_at")
            for each in Link.objects.filter(owner=user)
        ],
        "api_tokens": [
            _fields(each, "name created_at revoked_at")
            for each in ApiToken.objects.filter(owner=user)
        ],
    }
    for name, table in tables.items():
        archive.writestr(f"{name}.json", _as_json(table))
    archive.writestr("ledger.csv", ledger_csv(Entry.objects.filter(account_id=user.pk)).content)
    archive.writestr("receipts.csv", receipts.as_csv(audit.rows_of(user)).content)
    browsing.export(user, archive, "notes/")
    for note in RemovedNote.objects.filter(owner=user).iterator(20):
        facts = _fields(note, "cause created_at") | {"collection": note.collection.name}
        archive.writestr(f"removed_notes/{note.pk}.json", _as_json(facts | asdict(note.content)))
    for version in Version.objects.filter(owner=user).iterator(20):
        name = f"earlier_versions/{version.record_id or version.removed_id}/{version.pk}.json"
        facts = _fields(version, "cause created_at")
        archive.writestr(name, _as_json(facts | asdict(versions.read(version))))
    for row in Pictures.objects.filter(owner=user).iterator(1):
        for scan in row.scans:
            archive.writestr(f"scans/{row.pk}/{scan.page}.webp", base64.b64decode(scan.webp))
    for job in jobs.filter(report__isnull=False).iterator(20):
        archive.writestr(
            f"reports/{exports.file_name(job)}-{job.pk}.md", exports.as_file(job, "md").data
        )
    for cell in Cell.objects.filter(owner=user).iterator(100):
        seen = cell.observations.order_by("created_at")
        history = [
            _fields(each, "created_at run_id") | asdict(s) for each in seen if (s := each.sighting)
        ]
        whole = {"now": cell.state and asdict(cell.state), "history": history}
        archive.writestr(f"tables/{cell.mission_id}/{cell.pk}.json", _as_json(whole))
    for copy in Copy.objects.filter(owner=user).iterator(20):
        page = Copy.document.adapter.dump_json(copy.document, indent=2)
        archive.writestr(f"watched/{copy.mission_id}/{copy.pk}.json", page)
    for report in Report.objects.filter(owner=user).exclude(sealed_claims=b"").iterator(20):
        verdicts = Report.claims.adapter.dump_json(report.claims, indent=2)
        archive.writestr(f"verdicts/{report.job_id}.json", verdicts)
    for saved in Snapshot.objects.filter(owner=user).select_related("report").iterator(20):
        name = f"snapshots/{saved.report.job_id}/{saved.number}.json"
        archive.writestr(name, Snapshot.document.adapter.dump_json(saved.document, indent=2))
    for step in Step.objects.filter(owner=user).exclude(sealed_result=b"").iterator(20):
        archive.writestr(f"steps/{step.job_id}/{step.kind}-{step.pk}.json", step.result)
    for file in Attachment.objects.filter(owner=user).iterator(1):
        archive.writestr(f"attachments/{get_valid_filename(f'{file.pk}-{file.name}')}", file.data)


def _as_json(data: object) -> str:
    return json.dumps(data, default=str, ensure_ascii=False, indent=2)


def _fields(row: object, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}
