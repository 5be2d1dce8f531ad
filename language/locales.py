"""What the Unicode CLDR knows about a language."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale


@cache
def locale_of(language: str | None) -> "Locale":
    """English stands in for a language that is unknown."""
    from babel import Locale, localedata

    return Locale(language if language and localedata.exists(language) else "en")


@cache
def months(language: str | None) -> dict[str, int]:
    """Each name and short name of a month, in lower case and without its full stop."""
    names = locale_of(language).months
    return {
        name.casefold().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in names[context][width].items()
        if not any(map(str.isdigit, name))
    }
