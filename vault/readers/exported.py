"""The front matter that "Export all" adds, by which a file finds its way back to its record."""

import datetime
import hashlib
import unicodedata
from contextlib import suppress
from uuid import UUID

from vault.readers.outcomes import Home

_PREFIX = "nightbrief_"
NAMES = tuple(_PREFIX + name for name in ("id", "collection", "profile_field", "digest"))


def fields(home: Home) -> dict[str, str]:
    values = (str(home.record_id), home.collection, home.profile_field, home.digest)
    return dict(zip(NAMES, values, strict=True))


def home_in(values: dict[str, str], stem: str) -> Home | None:
    """None for a copy that was given another name, since that is meant as a new note."""
    id, *rest = (values.get(name, "") for name in NAMES)
    with suppress(ValueError):
        if stem.lower().endswith(UUID(id).hex[:8]):
            return Home(UUID(id), *rest)
    return None


def date_in(text: str) -> datetime.date | None:
    """Any year, since this one was not guessed from a name."""
    with suppress(ValueError):
        return datetime.date.fromisoformat(text)
    return None


def digest(title: str, body: str, date: datetime.date | None, is_journal: bool) -> str:
    """Tells whether a note was edited, whatever an editor or an import did to its spacing."""
    text = "".join(unicodedata.normalize("NFC", f"{title}{body}{date}{is_journal}").split())
    visible = text if text.isprintable() else "".join(filter(str.isprintable, text))
    return hashlib.sha256(visible.encode()).hexdigest()[:16]
