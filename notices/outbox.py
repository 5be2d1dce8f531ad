"""Queueing a notice, in the same transaction as the event that it tells of."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.text import Truncator
from django_stubs_ext import StrOrPromise

from accounts.languages import language_of
from accounts.models import User
from notices.models import MAX_TEXT, Channel, Delivery, Notice
from notices.news import News

DIGEST_TIME = time(7)


@transaction.atomic
def notify(
    owner: User,
    *,
    key: str,
    text: StrOrPromise,
    path: str,
    mission_title: str = "",
    nothing_changed: bool = False,
    urgent: bool = False,
    news: News | None = None,
) -> None:
    """Tell the person, once per `key`. `urgent` does not wait for a daily digest.

    A lazy `text` is worded in their language, whoever caused the event.
    """
    channels = Channel.objects.filter(owner=owner, is_off=False)
    if nothing_changed:
        channels = channels.filter(only_changes=False)
    if not channels:
        return
    with language_of(owner):
        worded = Truncator(str(text)).chars(MAX_TEXT)
    notice, is_new = Notice.objects.get_or_create(
        owner=owner,
        key=key,
        defaults={"text": worded, "path": path, "language": owner.reading_language},
    )
    if not is_new:
        return
    if mission_title:
        with_findings = any(channel.with_findings for channel in channels)
        notice.mission_title, notice.news = mission_title, news if with_findings else None
        notice.save()
    Delivery.objects.bulk_create(
        Delivery(
            notice=notice,
            channel=channel,
            due_at=_next_digest(owner) if channel.daily and not urgent else timezone.now(),
        )
        for channel in channels
    )


def notify_operators(*, key: str, text: Callable[[], str]) -> None:
    """`text` is worded for each. It needs no master key, so the context server can call it."""
    operators = User.objects.filter(is_staff=True, is_active=True)
    for operator in operators.only("language", "browser_language"):
        notify(operator, key=key, text=lazy(text, str)(), path="/admin/attention/", urgent=True)


def _next_digest(owner: User) -> datetime:
    now = timezone.now().astimezone(ZoneInfo(owner.time_zone))
    day = now.date() + timedelta(days=now.time() >= DIGEST_TIME)
    return datetime.combine(day, DIGEST_TIME, now.tzinfo)
