"""The context server's open grants, kept in memory for as long as they last."""

import threading
from collections import OrderedDict
from uuid import UUID

from django.utils import timezone

from vault.disclosure import Reader
from vault.models import Grant

MAX_GRANTS = 500
MAX_RECORDS = 100_000
MAX_INDEX_BYTES = 256 * 2**20

_readers: OrderedDict[UUID, Reader] = OrderedDict()
_lock = threading.Lock()


def reader_for(grant_id: UUID) -> Reader:
    """A reader keeps the scope that decrypted it, so a later edit of the row gives it no more."""
    with _lock:
        if grant_id not in _readers:
            _readers[grant_id] = Reader(Grant.objects.get(pk=grant_id))
            _trim()
        _readers.move_to_end(grant_id)
        return _readers[grant_id]


def forget_ended() -> None:
    with _lock:
        if not _readers:
            return
        live = Grant.objects.filter(pk__in=list(_readers), expires_at__gt=timezone.now())
        for grant_id in _readers.keys() - set(live.values_list("pk", flat=True)):
            del _readers[grant_id]
        _trim()  # their indexes are built after they are opened


def _trim() -> None:
    while len(_readers) > 1 and _is_full():
        _readers.popitem(last=False)


def _is_full() -> bool:
    size = sum(reader.size for reader in _readers.values())
    records = sum(len(reader.keys.records) for reader in _readers.values())
    return len(_readers) > MAX_GRANTS or records > MAX_RECORDS or size > MAX_INDEX_BYTES
