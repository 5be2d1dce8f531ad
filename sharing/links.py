"""Making a link, and finding what it opens."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts import tokens
from accounts.errors import Conflict, Forbidden, NotFound, Refusal
from missions.models import Mission
from research.models import Job
from sharing import rules
from sharing.models import Link

DEFAULT_DAYS, MAX_DAYS = 30, 365
MAX_LINKS = 100  # to one report or table


def make(
    shared: Job | Mission,
    *,
    audience: str = Link.Audience.ANYONE,
    days: int = DEFAULT_DAYS,
    with_brief: bool = False,
    with_comments: bool = False,
    seed: str = "",
) -> tuple[Link, str]:
    """And its address, which is not stored. The same `seed` gives it again to a double click."""
    rules.require(shared)
    if live(shared.links.all()).count() >= MAX_LINKS:
        raise Refusal(f"This has {MAX_LINKS} links already. Revoke some first.")
    secret = seed or tokens.new_secret("")
    link, _ = shared.links.get_or_create(
        owner=shared.owner,
        digest=tokens.digest(secret),
        defaults={
            "audience": audience,
            "with_brief": with_brief,
            "with_comments": with_comments,
            "expires_at": timezone.now() + timedelta(days=days),
        },
    )
    if link.expires_at <= timezone.now() or timezone.now() - link.created_at > tokens.DOUBLE_CLICK:
        raise Conflict("This form has made its link, which is not shown again. Make another.")
    return link, settings.PUBLIC_URL + reverse("shared", args=[secret])


def revoke(link: Link) -> None:
    """The row stays until the clean-up, so that a reload of its form cannot make it again."""
    Link.objects.filter(pk=link.pk).update(expires_at=timezone.now())


def live(links: QuerySet[Link]) -> QuerySet[Link]:
    standing = links.filter(expires_at__gt=timezone.now(), owner__is_active=True)
    return standing.filter(job__erased_at=None)


def opened_by(secret: str) -> Link:
    """Why a link has ended is its owner's business, so every cause looks the same."""
    found = live(Link.objects.filter(digest=tokens.digest(secret)))
    if (link := found.select_related("job", "mission").first()) is None:
        raise NotFound
    shared = link.job or link.mission
    assert shared
    try:
        rules.require(shared)
    except Forbidden:
        raise NotFound from None
    return link
