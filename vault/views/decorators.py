from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.http import HttpResponse

from accounts.middleware import SignedIn
from vault import withholding

View = Callable[..., HttpResponse]


def changes_notes(view: View) -> View:
    """For a view whose POST writes, marks or deletes records."""

    @wraps(view)
    def guarded(request: SignedIn, **ids: UUID) -> HttpResponse:
        if request.method != "POST":
            return view(request, **ids)
        with withholding.changing_notes(request.user.pk):
            return view(request, **ids)

    return guarded
