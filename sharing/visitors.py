"""Opening a link. Nothing here starts or bills anything."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from accounts.models import Site
from plumbing.errors import NotFound
from sharing import links, showing
from sharing.models import Link
from sharing.showing import Visit

ENDED = gettext_lazy(
    "This link has expired, or was withdrawn. Ask whoever gave it to you for a new one."
)
SWITCHED_OFF = gettext_lazy(
    "The operator of this site has switched off shared links, so none of them opens."
)
UNLISTED = {"X-Robots-Tag": "noindex, nofollow, noarchive", "Referrer-Policy": "no-referrer"}

View = Callable[..., HttpResponse]


def by_link(view: View) -> View:
    @login_not_required
    @require_safe
    @wraps(view)
    def opening(request: HttpRequest, secret: str, **arguments: Any) -> HttpResponse:
        try:
            link = links.opened_by(secret)
            if link.audience == Link.Audience.SIGNED_IN and request.user.is_anonymous:
                response: HttpResponse = redirect_to_login(request.get_full_path())
            else:
                path = links.path_of(secret)
                visit = Visit(link.shared, links.page_of(link), path, link.expires_at)
                response = _part(view, request, visit, arguments)
        except NotFound:
            reason = ENDED if Site.get().links_enabled else SWITCHED_OFF
            response = render(request, "sharing/ended.html", {"reason": reason}, status=404)
        for name, value in UNLISTED.items():
            response[name] = value
        return response

    return opening


def _part(
    view: View, request: HttpRequest, visit: Visit, arguments: dict[str, Any]
) -> HttpResponse:
    """An update can take a sentence or a cell off a page whose link still opens."""
    try:
        return view(request, visit, **arguments)
    except NotFound:
        return render(request, "sharing/missing.html", {"path": visit.path}, status=404)


def whole_page(request: HttpRequest, visit: Visit) -> HttpResponse:
    context = showing.context(visit) | {"ends_at": visit.ends_at}
    return render(request, "sharing/shared.html", context)
