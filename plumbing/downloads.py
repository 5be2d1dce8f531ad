"""Files for the browser to save, among them CSV in which text stays text."""

import csv
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from plumbing.scratch import CHUNK_BYTES, Scratch

LARGEST_IN_MEMORY = 8 * CHUNK_BYTES
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def download(name: str, mime: str, data: bytes = b"") -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(data, mime, headers={"Content-Disposition": disposition})


def zip_download(name: str, fill: Callable[[ZipFile], None]) -> HttpResponseBase:
    """It is made whole before it is sent, so that a failure is a message and not half a file."""
    scratch = Scratch()
    with ZipFile(cast(IO[bytes], scratch), "w", ZIP_DEFLATED) as archive:
        fill(archive)
    if scratch.size <= LARGEST_IN_MEMORY:
        return download(name, "application/zip", scratch.read_at(0, scratch.size))
    return _InChunks(scratch.open(), as_attachment=True, filename=name)


class _InChunks(FileResponse):
    block_size = CHUNK_BYTES

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Django's own would read the whole file first."""
        for chunk in self:
            yield chunk


def csv_response(
    name: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> HttpResponse:
    response = download(name, "text/csv; charset=utf-8")
    response.write("\ufeff")  # without it, Excel assumes a legacy encoding
    # Quoting everything keeps a cell whole where the spreadsheet's separator is a semicolon.
    writer = csv.writer(response, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return response


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell
