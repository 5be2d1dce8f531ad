"""Files for the browser to save, among them CSV in which text stays text."""

import csv
from collections.abc import Iterable, Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def download(name: str, mime: str, data: bytes = b"") -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(data, mime, headers={"Content-Disposition": disposition})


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
