"""How much one import may hold."""

from vault.readers.outcomes import ImportRefused

MB = 1024 * 1024
MAX_UNPACKED_BYTES = 200 * MB
MAX_FILES = 20_000
MAX_RECORD_BYTES = 10 * MB
MAX_NOTES_IN_A_FILE = 100_000
MAX_TITLE_LENGTH = 200
MAX_TYPED_TITLE_LENGTH = 1000

TOO_MANY_FILES = f"This import has more than {MAX_FILES:,} files. Import it in smaller parts."
TOO_MANY_BYTES = (
    f"This import is larger than {MAX_UNPACKED_BYTES // MB} MB unpacked. "
    "Leave out photos and other attachments, or import it in smaller parts."
)
TOO_MANY_NOTES = f"It has more than {MAX_NOTES_IN_A_FILE:,} notes. Export it in smaller parts."
TOO_MUCH_TEXT = (
    f"It has more than {MAX_RECORD_BYTES // MB} MB of text. Split it into smaller notes."
)
TOO_COMPLEX = "Its layout is too large or too deeply nested. Split it, or save it as plain text."


def check_totals(*, files: int, size: int) -> None:
    if files > MAX_FILES:
        raise ImportRefused(TOO_MANY_FILES)
    if size > MAX_UNPACKED_BYTES:
        raise ImportRefused(TOO_MANY_BYTES)
