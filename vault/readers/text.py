"""Values out of an export, and labelled ones into lines that search can find."""

from collections.abc import Iterable
from typing import Any

from language.translation import gettext_noop

EMPTY = gettext_noop("It has no text. Add some, or leave it out.")


def with_fields(body: str, fields: Iterable[tuple[str, str]]) -> str:
    """The fields go last, so that an excerpt from the start shows the note itself."""
    lines = "\n".join(f"{name}: {value}" if name else value for name, value in fields if value)
    return f"{body.rstrip()}\n\n{lines}".strip("\n")


def string_in(mapping: Any, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value.strip() if isinstance(value, str) else ""


def list_in(mapping: Any, key: str) -> list[Any]:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, list) else []
