"""An import's files in the database, where a worker on any machine finds them.

They go in and out a megabyte at a time, so they fill neither the memory nor a long transaction.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import IO
from uuid import UUID

from django.utils.translation import gettext as _

from plumbing.errors import Refusal
from plumbing.scratch import CHUNK_BYTES, Scratch, part_of
from vault.models import Import, ImportPart
from vault.models.records import Upload


def in_parts(streams: Iterable[IO[bytes]]) -> Iterator[bytes]:
    """End to end. The last part may be empty."""
    part = b""
    for stream in streams:
        while more := stream.read(CHUNK_BYTES - len(part)):
            part += more
            if len(part) == CHUNK_BYTES:
                yield part
                part = b""
    yield part


def add_part(job: Import, number: int, data: bytes) -> None:
    part = ImportPart(owner_id=job.owner_id, job=job, number=number)
    part.data = data
    part.save(force_insert=True)


def open_all(job: Import) -> list[tuple[str, IO[bytes]]]:
    scratch, uploads = Scratch(), job.uploads
    scratch.write(job.data)
    for part_id in _part_ids(job):
        for part in ImportPart.objects.filter(pk=part_id):
            scratch.write(part.data)
    if scratch.size != sum(upload.size for upload in uploads):
        raise Refusal(_("The upload was interrupted. Send the files again."))
    return split(scratch.open(), uploads)


def split(stream: IO[bytes], uploads: Sequence[Upload]) -> list[tuple[str, IO[bytes]]]:
    """The files that lie end to end in it."""
    ends = accumulate(upload.size for upload in uploads)
    return [
        (upload.name, part_of(stream, end - upload.size, upload.size))
        for upload, end in zip(uploads, ends, strict=True)
    ]


def spool(chunks: Iterable[bytes]) -> IO[bytes]:
    scratch = Scratch()
    for chunk in chunks:
        scratch.write(chunk)
    return scratch.open()


def discard(job: Import) -> None:
    for part_id in _part_ids(job):
        ImportPart.objects.filter(pk=part_id).delete()


def _part_ids(job: Import) -> list[UUID]:
    return list(job.parts.order_by("number").values_list("pk", flat=True))
