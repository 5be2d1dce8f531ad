"""A double click or a reload makes one thing.

A form that makes something holds `{% once_key %}`, which is new on every page. What it makes takes
its id or its secret from that key and from all that was sent, so a repeat finds the first one.
For the same words on a new page, as after Back, see `plumbing.repeats`.
"""

import hashlib
import json
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.db import transaction
from django.http import HttpRequest
from django.template import Library
from django.utils.crypto import salted_hmac
from django.utils.html import format_html

from plumbing.models import Owned, Submission, lock_person

FIELD = "once"
DOUBLE_CLICK = timedelta(minutes=1)
Row = TypeVar("Row", bound=Owned)
register = Library()


@register.simple_tag
def once_key() -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, secrets.token_hex(32))


def make(request: HttpRequest, model: type[Row], maker: Callable[[UUID], Row]) -> Row:
    """The row that this request made before, or else the one that `maker` makes with this id."""
    id = id_for(request)
    with transaction.atomic():
        _wait_for_earlier(request)
        return model._default_manager.filter(pk=id).first() or maker(id)


def id_for(request: HttpRequest) -> UUID:
    """For an action that looks for its row by itself, under the person's lock."""
    return UUID(bytes=_digest(request, "id")[:16], version=4)


def id_for_address(request: HttpRequest) -> UUID:
    """For a page that can be answered only once, whatever is typed and however often it loads."""
    if not request.POST.get(FIELD):
        return uuid4()
    return UUID(bytes=keyed(request, "address", sorted(request.GET.lists()))[:16], version=4)


def secret(request: HttpRequest) -> str:
    """Call it in the transaction that stores its hash.

    A browser shows only the second answer to a double click, which must therefore hold the secret.
    """
    _wait_for_earlier(request)
    mark_done(request)
    return urlsafe_b64encode(_digest(request, "secret")).decode().rstrip("=")


def mark_done(request: HttpRequest) -> None:
    """For a guarded view that shows its result on the form's own page."""
    Submission.objects.filter(pk=id_for(request)).update(is_done=True, location=request.path)


def files_in(request: HttpRequest, fields: Collection[str]) -> list[tuple[str | None, list[str]]]:
    """Their names and hashes. Each file can be read from its start afterwards."""
    found = []
    for field in sorted(fields):
        for file in request.FILES.getlist(field):
            found.append((file.name, [hashlib.sha256(part).hexdigest() for part in file.chunks()]))
            file.seek(0)
    return found


def keyed(request: HttpRequest, purpose: str, sent: object) -> bytes:
    person: Any = request.user
    described = json.dumps([person.pk, request.path, sent])
    return salted_hmac(f"once:{purpose}", described, algorithm="sha256").digest()


def _wait_for_earlier(request: HttpRequest) -> None:
    if request.POST.get(FIELD):
        person: Any = request.user
        lock_person(person.pk)


def _digest(request: HttpRequest, purpose: str) -> bytes:
    """A program that sends no key repeats nothing."""
    if not request.POST.get(FIELD):
        return secrets.token_bytes(32)
    fields = [sorted(request.GET.lists()), sorted(request.POST.lists())]
    return keyed(request, purpose, [fields, files_in(request, request.FILES)])
