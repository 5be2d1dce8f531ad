"""How large a document may be, and what its parser may take."""

from language.translation import gettext_noop

MB = 1024 * 1024
MAX_TEXT_BYTES = 10 * MB
MAX_CELLS = 1_000_000
MAX_SCANS = 50  # pages of one PDF
NICENESS = 10
SCANNER_IDLE_SECONDS = 5

TOO_MUCH_TEXT = gettext_noop("It has more than 10 MB of text. Split it into smaller notes.")
TOO_COMPLEX = gettext_noop(
    "Its layout is too large or too deeply nested. Split it, or save it as plain text."
)
TOO_MANY_CELLS = gettext_noop(
    "Its tables have more than 1,000,000 cells. Split it into smaller files."
)
