"""How much one import may hold."""

from filetext.limits import MAX_TEXT_BYTES, MB
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers.outcomes import ImportRefused

MAX_UNPACKED_BYTES = 200 * MB
MAX_FILES = 20_000
MAX_RECORD_BYTES = MAX_TEXT_BYTES
MAX_NOTES_IN_A_FILE = 100_000
MAX_BIBLIOGRAPHY_BYTES = 20 * MB
MAX_TITLE_LENGTH = 200
MAX_TYPED_TITLE_LENGTH = 1000

TOO_MANY_FILES = gettext_noop("This import has more than 20,000 files. Import it in smaller parts.")
TOO_MANY_BYTES = gettext_noop(
    "This import is larger than 200 MB unpacked. "
    "Leave out photos and other attachments, or import it in smaller parts."
)
TOO_MANY_NOTES = gettext_noop("It has more than 100,000 notes. Export it in smaller parts.")


def check_totals(*, files: int, size: int) -> None:
    if files > MAX_FILES:
        raise ImportRefused(_(TOO_MANY_FILES))
    if size > MAX_UNPACKED_BYTES:
        raise ImportRefused(_(TOO_MANY_BYTES))
