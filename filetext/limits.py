"""How large a document may be."""

MB = 1024 * 1024
MAX_TEXT_BYTES = 10 * MB
MAX_CELLS = 1_000_000
MAX_SCANS = 50  # pages of one PDF

TOO_MUCH_TEXT = f"It has more than {MAX_TEXT_BYTES // MB} MB of text. Split it into smaller notes."
TOO_COMPLEX = "Its layout is too large or too deeply nested. Split it, or save it as plain text."
TOO_MANY_CELLS = f"Its tables have more than {MAX_CELLS:,} cells. Split it into smaller files."
