"""What the Unicode CLDR knows about a language."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

# Tried where a text's language is unknown. Each costs a megabyte or two.
COMMON = ("en", "de", "fr", "es", "it", "pt", "nl")
VARIANTS = {"en": "en_GB", "de": "de_AT"}


@cache
def locale_of(language: str | None) -> "Locale":
    """English stands in for a language that is unknown."""
    from babel import Locale, localedata

    return Locale.parse(language if language and localedata.exists(language) else "en")


def locales_of(*languages: str | None) -> list["Locale"]:
    """With the regional variants that spell things differently, and each once."""
    codes = (code for each in languages if each for code in (each, VARIANTS.get(each, each)))
    return [locale_of(code) for code in dict.fromkeys(codes)]


@cache
def months(*languages: str | None, widths: str = "wide abbreviated") -> dict[str, int]:
    """Each name of a month, without its full stop. The first language to have a name decides."""
    return {
        spelling: number
        for locale in reversed(locales_of(*languages))
        for context in ("format", "stand-alone")
        for width in widths.split()
        for number, name in locale.months[context][width].items()
        for spelling in _spellings(name.rstrip("."))
        if not any(map(str.isdigit, name))
    }


def _spellings(name: str) -> set[str]:
    """File names do without accents, in one way or another."""
    apart = unicodedata.normalize("NFD", name)
    bare = (
        each.encode("ascii", "ignore").decode()
        for each in (name, apart, apart.replace("\u0308", "e"))
    )
    return {name, *(each for each in bare if len(each) > 2)}
