"""PDFs that have a text layer."""

import io
import logging
import time
from collections.abc import Iterator

import pypdf
from pypdf.errors import FileNotDecryptedError, LimitReachedError

from vault.readers import documents, limits
from vault.readers.files import File
from vault.readers.outcomes import Note, Skipped, Unreadable

# A few bytes of PDF can draw the same costly page over and over, so size is no bound on work.
MAX_CPU_SECONDS = 60
_LARGEST_STREAM = 12 * limits.MB
_USE_OCR = "Run text recognition (OCR) on it and import it again."

# pypdf's warnings quote the bytes it stumbled over.
logging.getLogger("pypdf").addHandler(logging.NullHandler())
logging.getLogger("pypdf").propagate = False


def read(file: File) -> Iterator[Note | Skipped]:
    try:
        with pypdf.apply_configuration(zlib_maximum_output_length=_LARGEST_STREAM):
            pages, scanned = _extract(file.read())
    except (Unreadable, RecursionError):
        raise
    except FileNotDecryptedError:
        raise Unreadable("It has a password. Save a copy without one.") from None
    except LimitReachedError:
        raise Unreadable(limits.TOO_COMPLEX) from None
    except Exception:  # a damaged PDF raises nearly anything
        raise Unreadable("It is damaged or not a PDF. Save or download it again.") from None
    if not pages:
        raise Unreadable(f"It has no text, so it is probably a scan. {_USE_OCR}")
    yield from documents.as_note(file, "\n\n".join(pages))
    if scanned:
        cause = f"The text went in, but {scanned} of its pages had only pictures. {_USE_OCR}"
        yield Skipped(file.name, cause)


def _extract(data: bytes) -> tuple[list[str], int]:
    """The text of each page that has some, and how many have only pictures."""
    deadline = time.thread_time() + MAX_CPU_SECONDS

    def check_time(*operation: object) -> None:
        if time.thread_time() > deadline:
            raise Unreadable(limits.TOO_COMPLEX)

    pages, scanned, length = [], 0, 0
    for page in pypdf.PdfReader(io.BytesIO(data)).pages:
        text = page.extract_text(visitor_operand_before=check_time).strip()
        check_time()
        length += len(text)
        if length > limits.MAX_RECORD_BYTES:
            raise Unreadable(limits.TOO_MUCH_TEXT)
        if text:
            pages.append(text)
        elif "/Resources" in page and "/XObject" in page["/Resources"]:  # type: ignore[operator]
            scanned += 1
    return pages, scanned
