"""Queueing a notice, in the same transaction as the event that it tells of."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from notices.models import Channel, Delivery, Notice
from notices.news import News

DIGEST_TIME = time(7)


@transaction.atomic
def notify(
    owner: User,
    *,
    key: str,
    text: str,
    path: str,
    mission_title: str = "",
    nothing_changed: bool = False,
    urgent: bool = False,
    news: News | None = None,
) -> None:
    """Tell the person, once per `key`. `urgent` does not wait for a daily digest."""
    channels = Channel.objects.filter(owner=owner)
    if nothing_changed:
        channels = channels.filter(only_changes=False)
    if not channels:
        return
    notice, is_new = Notice.objects.get_or_create(
        owner=owner, key=key, defaults={"text": text, "path": path}
    )
    if not is_new:
        return
    with_findings = any(channel.with_findings for channel in channels)
    if mission_title and (with_findings or any(channel.names_missions for channel in channels)):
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


def notify_operators(*, key: str, text: str) -> None:
    """Needs no master key, so the context server can call it."""
    for operator in User.objects.filter(is_staff=True, is_active=True).only("pk"):
        notify(operator, key=key, text=text, path="/admin/attention/", urgent=True)


def _next_digest(owner: User) -> datetime:
    now = timezone.now().astimezone(ZoneInfo(owner.time_zone))
    day = now.date() + timedelta(days=now.time() >= DIGEST_TIME)
    return datetime.combine(day, DIGEST_TIME, now.tzinfo)
