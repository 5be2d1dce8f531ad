"""Making a link, and finding what it opens."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import tokens
from missions.models import Mission
from plumbing.errors import Conflict, NotFound, Refusal
from plumbing.once import DOUBLE_CLICK
from research.models import Job, Report
from sharing import reports, rules, tables
from sharing.models import Link
from sharing.page import Choices, Page, Preview

DEFAULT_DAYS, MAX_DAYS = 30, 365
MAX_LINKS = 100  # to one report or table
MAX_TITLE = 200
ENDED = gettext_lazy("That link has ended, so it cannot be updated. Make a new one.")
NOT_SEEN = gettext_lazy(
    "The page is not as it was in the preview, so nothing was shared. Look at its new preview, "
    "and then try again."
)


def preview(shared: Job | Mission, choices: Choices, as_of: datetime | None = None) -> Preview:
    """The one place where a visitor's page comes from. It is slow, so hold no transaction."""
    if isinstance(shared, Job):
        return reports.preview(shared, choices, as_of or timezone.now())
    return tables.preview(shared, choices, as_of or timezone.now())


def approved(shared: Job | Mission, choices: Choices, seen: str = "") -> Preview:
    """`seen` is the fingerprint of the page that its owner looked at. Choosing needs one."""
    rules.require(shared)
    now = preview(shared, choices)
    if (seen or choices.show) and seen != now.fingerprint:
        raise Conflict(NOT_SEEN)
    return now


@transaction.atomic
def make(
    shared: Job | Mission,
    approved: Preview,
    *,
    audience: str = Link.Audience.ANYONE,
    days: int = DEFAULT_DAYS,
    seed: str = "",
) -> tuple[Link, str]:
    """And its secret, which is not stored. The same `seed` gives it again to a double click."""
    secret = seed or tokens.new_secret("")
    if link := Link.objects.filter(digest=tokens.digest(secret)).first():
        age = timezone.now() - link.created_at
        if link.expires_at <= timezone.now() or age > DOUBLE_CLICK:
            raise Conflict(
                _("This form has made its link, which is not shown again. Make another.")
            )
        return link, secret
    if live(shared.links.all()).count() >= MAX_LINKS:
        raise Refusal(
            _("This has %(count)s links already. Revoke some first.") % {"count": MAX_LINKS}
        )
    link = Link(
        owner=shared.owner,
        digest=tokens.digest(secret),
        audience=audience,
        expires_at=timezone.now() + timedelta(days=days),
    )
    if isinstance(shared, Mission):
        link.mission = shared
    elif report := Report.objects.select_for_update(no_key=True).filter(job=shared).first():
        link.job, link.report = shared, report
    else:
        raise Conflict(_("That report has been deleted."))
    _fill(link, approved)
    link.save(force_insert=True)
    return link, secret


def update(link: Link, approved: Preview) -> None:
    """Its address stays the same."""
    _fill(link, approved)
    fields = ("sealed_page", "as_of", "with_brief", "with_comments")
    if not live(Link.objects.filter(pk=link.pk)).update(**{f: getattr(link, f) for f in fields}):
        raise Conflict(ENDED)


def _fill(link: Link, approved: Preview) -> None:
    choices = approved.choices
    link.page, link.as_of = approved.page, timezone.now()
    link.with_brief, link.with_comments = choices.with_brief, choices.with_comments


def path_of(secret: str) -> str:
    return f"/shared/{secret}/"


def address(secret: str) -> str:
    return settings.PUBLIC_URL + path_of(secret)


def revoke(link: Link) -> None:
    """The row stays until the clean-up, so that a reload of its form cannot make it again."""
    Link.objects.filter(pk=link.pk).update(expires_at=timezone.now(), sealed_page=b"")


def live(links: QuerySet[Link]) -> QuerySet[Link]:
    standing = links.filter(expires_at__gt=timezone.now(), owner__is_active=True)
    return standing.filter(job__erased_at=None)


def opened_by(secret: str) -> Link:
    """Why a link has ended is its owner's business, so every cause looks the same."""
    found = live(Link.objects.filter(digest=tokens.digest(secret)))
    link = found.select_related("job", "mission").first()
    if link is None or rules.why_not(link.shared):
        raise NotFound
    return link


def page_of(link: Link) -> Page:
    """A migration has no keys, so an earlier release's link gets its page here, with no choices."""
    was, stored = link.page, link.sealed_page
    if was is None:
        page = preview(link.shared, Choices(), link.as_of).page
        page = tables.as_it_was(link.mission, page, link.as_of) if link.mission else page
    else:
        page = reports.without_deleted_checks(link.job, was, link.as_of) if link.job else was
    if page is was:
        return page
    link.page = page
    live(Link.objects.filter(pk=link.pk, sealed_page=stored)).update(sealed_page=link.sealed_page)
    return page
