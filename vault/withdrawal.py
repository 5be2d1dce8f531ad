"""Which of a mission's reads have been taken back since, as its receipts and the records tell."""

from collections import defaultdict
from collections.abc import Container
from datetime import datetime
from uuid import UUID

from vault import audit, consents, records
from vault.fingerprints import keeps_all_words
from vault.models import AuditRow, Consent, Record


class Reads:
    """A read is taken back once its record is not shared on these terms, or has lost its words."""

    def __init__(self, terms: Consent) -> None:
        used = AuditRow.objects.filter(
            receipt__mission_id=terms.mission_id, outcome__in=audit.USED
        ).select_related("receipt")
        self._rows: dict[UUID | None, list[AuditRow]] = defaultdict(list)
        for row in used.defer("sealed_detail"):
            self._rows[row.receipt.job_id].append(row)
        ids = {UUID(id) for rows in self._rows.values() for row in rows for id in row.record_ids}
        shared = Record.objects.filter(pk__in=consents.still_shared(terms, ids))
        self._written_at = {str(pk): at for pk, at in shared.values_list("pk", "updated_at")}
        self._texts: dict[str, str] = {}

    def repeated_by(self, job_id: UUID) -> set[UUID]:
        """The jobs whose text it sent again."""
        return {UUID(id) for row in self._rows[job_id] for id in row.report_ids}

    def any_taken_back(self, job_id: UUID | None, traceable: Container[UUID] = ()) -> bool:
        """The `traceable` jobs have their own receipts, which show what they took from a record."""
        return any(self._is_taken_back(row, traceable) for row in self._rows[job_id])

    def _is_taken_back(self, row: AuditRow, traceable: Container[UUID]) -> bool:
        if not all(id in self._written_at for id in row.record_ids):
            return True
        if not (edited := self._edited_since(row.receipt.created_at, row.record_ids)):
            return False
        if row.tool == audit.REPEAT:
            return not all(UUID(id) in traceable for id in row.report_ids)
        passages = [each for line in audit.read([row]) for each in line.passages]
        if not edited <= {each.get("id") for each in passages}:
            return True  # they were erased with their report, so any edit may have touched them
        return not all(
            keeps_all_words(each[part], self._text(each["id"]))
            for each in passages
            if each["id"] in edited
            for part in ("title", "passage")
        )

    def _edited_since(self, moment: datetime, record_ids: list[str]) -> set[str]:
        return {id for id in record_ids if self._written_at[id] > moment}

    def _text(self, record_id: str) -> str:
        if record_id not in self._texts:
            record = Record.objects.filter(pk=record_id).first()
            text = records.read(record) if record else records.Text("", "")
            self._texts[record_id] = f"{text.title or 'Untitled'}\n{text.body}"
        return self._texts[record_id]
