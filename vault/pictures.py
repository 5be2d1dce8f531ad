"""The pictures behind a note's recognised text. Only its owner sees them: no grant opens them."""

from collections.abc import Sequence

from filetext.scans import Scan
from vault import records
from vault.models import Pictures, Record
from vault.readers import Batch


def keep(record: Record, scans: Sequence[Scan]) -> None:
    """In the place of any earlier ones."""
    Pictures.objects.filter(record=record).only("pk").delete()
    if scans:
        row = Pictures(id=record.pk, owner_id=record.owner_id, record=record)
        row.scans = tuple(scans)
        row.save(force_insert=True)


def of(record: Record) -> tuple[Scan, ...]:
    row = Pictures.objects.filter(record=record).first()
    return row.scans if row else ()


def withheld_texts(owner_id: int, batch: Batch) -> list[str]:
    """For `Batch.withheld`, if it may hold a scan."""
    if not any(file.is_picture or file.suffix == ".pdf" for file in batch.files):
        return []
    marked = Record.objects.filter(owner_id=owner_id, never_share=True)
    return [records.read(each).body for each in marked.iterator(20)]
