"""A form that spends, grants or makes a secret asks before it does the same again.

Back fetches a page with a new key, into which the browser puts the old text, so `once` takes it
for a new form. A `Guard` on the view knows it by what was sent.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from urllib.parse import urlsplit
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils import timezone
from django_stubs_ext import StrOrPromise

from plumbing import once
from plumbing.models import Submission, lock_person
from plumbing.once import DOUBLE_CLICK

FIELD = "repeats"  # the earlier submission that the person was asked about
MEMORY = timedelta(days=1)
# For a bare button. It holds no old text, and is there to be pressed again later.
A_WHILE = timedelta(minutes=10)
_RENEWED = (once.FIELD, FIELD, "csrfmiddlewaretoken")

Request = TypeVar("Request", bound=HttpRequest)
Rest = ParamSpec("Rest")


def forget(ids: Iterable[UUID]) -> None:
    """Of what is being deleted, so that no question leads to a result that is gone."""
    gone, sent = set(map(str, ids)), Submission.objects.values_list("pk", "location")
    if stale := [pk for pk, location in sent if not gone.isdisjoint(re.split("[/#]", location))]:
        Submission.objects.filter(pk__in=stale).delete()


@dataclass(frozen=True)
class Guard:
    """Decorates a view whose form holds `{% once_key %}`.

    The view has done its work if it redirects, or commits after `once.secret` or `once.mark_done`.
    """

    did: StrOrPromise  # the question's first words, such as "You made a token with this name"
    again: StrOrPromise  # the button that repeats it
    by: Collection[str] | None = None  # the fields that make two forms the same, if not all
    within: timedelta | None = None  # by default MEMORY, or A_WHILE if `by` is empty
    price: Callable[[QueryDict], int | None] = lambda sent: None
    remark: StrOrPromise = ""
    without: StrOrPromise = ""  # a button that sends the form without the fields in `by`
    uses_once: bool = True  # if not, even a double click is kept from the view
    came_to_nothing: Callable[[Submission], bool] = lambda earlier: False  # so it is no repeat

    do_not_call_in_templates = True

    def __call__(
        self, view: Callable[Concatenate[Request, Rest], HttpResponse]
    ) -> Callable[Concatenate[Request, Rest], HttpResponse]:
        @wraps(view)
        def guarded(request: Request, /, *args: Rest.args, **kwargs: Rest.kwargs) -> HttpResponse:
            if not self._applies_to(request):
                return view(request, *args, **kwargs)
            person: Any = request.user
            fingerprint = self._fingerprint(request)
            this = Submission(id=once.id_for(request), owner=person, fingerprint=fingerprint)
            if earlier := self._record_unless_repeated(this, request.POST.get(FIELD)):
                return self._ask(request, earlier)
            row = Submission.objects.filter(pk=this.pk)
            try:
                response = view(request, *args, **kwargs)
                if response.has_header("Location"):
                    # A query can hold a person's words.
                    result = urlsplit(response["Location"])._replace(query="").geturl()
                    row.update(is_done=True, location=result)
                return response
            finally:
                row.filter(is_done=False).delete()

        return guarded

    def _applies_to(self, request: HttpRequest) -> bool:
        """htmx shows its answer beside the form, so there is no page to come back from."""
        if not request.POST.get(once.FIELD) or "HX-Request" in request.headers:
            return False
        return not self.by or any(request.POST.get(n) or n in request.FILES for n in self.by)

    def _fingerprint(self, request: HttpRequest) -> str:
        names = {*request.POST, *request.FILES} - {*_RENEWED} if self.by is None else self.by
        typed = {
            name: words
            for name in sorted(names)
            if (words := sorted(filter(None, map(str.split, request.POST.getlist(name)))))
        }
        sent = [sorted(request.GET.lists()), typed, once.files_in(request, names)]
        return once.keyed(request, "repeat", sent).hex()

    @transaction.atomic
    def _record_unless_repeated(self, this: Submission, agreed: str | None) -> Submission | None:
        """Recorded before the view runs, so that a repeat sees one that is still under way."""
        lock_person(this.owner_id)
        now, within = timezone.now(), self.within or (A_WHILE if self.by == () else MEMORY)
        same = Submission.objects.filter(
            owner=this.owner, fingerprint=this.fingerprint, created_at__gt=now - within
        )
        if self.uses_once and same.filter(pk=this.pk, created_at__gt=now - DOUBLE_CLICK).exists():
            return None
        earlier = same.order_by("created_at").last()
        is_new = not same.filter(pk=this.pk).exists()
        is_void = earlier and is_new and earlier.is_done and self.came_to_nothing(earlier)
        if earlier and str(earlier.pk) != agreed and not is_void:
            return earlier
        Submission.objects.filter(pk=this.pk).delete()  # the same tab, from longer ago
        this.save()
        return None

    def _ask(self, request: HttpRequest, earlier: Submission) -> HttpResponse:
        fields = [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name not in _RENEWED
        ]
        context = {
            "guard": self,
            "earlier": earlier,
            "price": self.price(request.POST),
            "fields": fields,
            "other_fields": [each for each in fields if each[0] not in (self.by or ())],
            "files": list(request.FILES.lists()),
        }
        return render(request, "repeat.html", context)
