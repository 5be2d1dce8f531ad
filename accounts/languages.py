"""Which language a person is spoken to in."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from accounts.models import User
from language.translation import current_language

T = TypeVar("T")


class ChosenLanguage:
    """Puts the choice on Account before the browser's, which LocaleMiddleware has activated."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if _is_for_a_person(request) and isinstance(user := request.user, User):
            if "Accept-Language" in request.headers:
                _remember(user, request.LANGUAGE_CODE)
            if user.language:
                translation.activate(user.language)
                request.LANGUAGE_CODE = user.language
        return self.get_response(request)


def _is_for_a_person(request: HttpRequest) -> bool:
    return not request.path.startswith("/api/") or "text/html" in request.headers.get("Accept", "")


def _remember(user: User, language: str) -> None:
    if language != (user.browser_language or settings.LANGUAGE_CODE):
        user.browser_language = language
        with suppress(DatabaseError):  # pages can still be read when the disk is full
            User.objects.filter(pk=user.pk).update(browser_language=language)


def in_every_language(word: Callable[[], T]) -> tuple[tuple[str, T], ...]:
    """For what is stored now and read later, when the person's language may be another."""
    found = []
    for code, __ in settings.LANGUAGES:
        with translation.override(code):
            found.append((current_language(), word()))
    return tuple(found)


def language_of(user: User) -> AbstractContextManager[None]:
    """Within it, messages are worded for this person, whoever or whatever is acting."""
    return translation.override(user.reading_language)
