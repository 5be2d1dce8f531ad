"""Translated messages for the packages that import no Django."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from gettext import NullTranslations
from typing import ParamSpec, Protocol, TypeVar

from language.locales import locale_of

P = ParamSpec("P")
T = TypeVar("T")


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, singular: str, plural: str, number: int, /) -> str: ...

    def get_language(self) -> str | None: ...

    def override(self, language: str | None, /) -> AbstractContextManager[None]: ...


class _English(NullTranslations):
    def get_language(self) -> str:
        return "en"

    def override(self, language: str | None) -> AbstractContextManager[None]:
        return nullcontext()


_translator: Translator = _English()


def translate_with(translator: Translator) -> None:
    """Until this is called, as in a parser's process, messages stay in English."""
    global _translator
    _translator = translator


def gettext(message: str) -> str:
    return _translator.gettext(message)


def ngettext(singular: str, plural: str, number: int) -> str:
    return _translator.ngettext(singular, plural, number)


def gettext_noop(message: str) -> str:
    """Mark a constant for the catalogue. Whoever shows it calls `gettext`."""
    return message


def current_language() -> str:
    """Without its region."""
    return (_translator.get_language() or "en").partition("-")[0]


def speaking(language: str) -> AbstractContextManager[None]:
    """Within it, messages are in this language, or in English if it has no catalogue."""
    return _translator.override(language)


def grouped(number: int) -> str:
    """A whole number for a message: 12,000 in English, and 12.000 in German."""
    return respelled(f"{number:,}")


def respelled(figure: str) -> str:
    """A figure with English separators, such as 1,200.50, in those of the present language."""
    language = current_language()
    if language == "en" or figure.isdecimal():  # most processes never need Babel's data
        return figure
    symbols = locale_of(language).number_symbols["latn"]
    return figure.translate({ord(","): symbols["group"], ord("."): symbols["decimal"]})


def in_this_language(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that another thread will call, since a thread starts in English."""
    language = _translator.get_language()

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with _translator.override(language):
            return function(*args, **kwargs)

    return call
