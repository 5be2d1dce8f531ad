"""Sending what is due.

A message is sent again only when it provably did not arrive. A webhook's is the exception: each
try has the same id, by which its receiver knows a repeat.
"""

import logging
import smtplib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid5

from django.conf import settings
from django.core import mail
from django.db import Error, transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.languages import language_of
from language.translation import in_this_language
from notices import apprise_transport, composing, outbox, webhooks
from notices.failures import Gone, MaybeSent, NotSent, Undelivered
from notices.models import Channel, Delivery

logger = logging.getLogger(__name__)
State = Delivery.State

LEASE = timedelta(minutes=5)
RETRY_MINUTES = (1, 5, 30, 120)
LONGEST_WAIT_SECONDS = 24 * 3600  # whatever a Retry-After asks for


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(
        state__in=[State.PENDING, State.SENDING], due_at__lte=timezone.now()
    )


@dataclass(frozen=True)
class Message:
    """Claimed, and ready to leave without the database."""

    channel: Channel
    deliveries: tuple[int, ...]
    earlier_attempts: int
    send: Callable[[], None] = field(repr=False)


def deliver(channel_id: UUID) -> None:
    if message := claim(channel_id):
        settle(message, message.send)


def next_channel(*, but: Q) -> UUID | None:
    _release_stalled()
    return due().exclude(but).order_by("due_at").values_list("channel", flat=True).first()


def _release_stalled() -> None:
    stalled = due().filter(state=State.SENDING)
    for delivery in stalled.select_related("channel__owner"):
        channel = delivery.channel
        may_repeat = channel.kind == Channel.Kind.WEBHOOK and not channel.is_off
        again = may_repeat and delivery.attempts <= len(RETRY_MINUTES)
        with language_of(channel.owner):
            stalled.filter(pk=delivery.pk).update(
                state=State.PENDING if again else State.UNSURE, problem=_("The worker stopped.")
            )


@transaction.atomic
def claim(channel_id: UUID) -> Message | None:
    channel = Channel.objects.select_for_update().filter(pk=channel_id).first()
    if channel is None or not (batch := _next_batch(channel)):
        return None
    ids = tuple(delivery.pk for delivery in batch)
    id = batch[0].message_id or uuid5(channel.pk, " ".join(str(d.notice_id) for d in batch))
    Delivery.objects.filter(pk__in=ids).update(
        state=State.SENDING,
        due_at=timezone.now() + LEASE,
        attempts=F("attempts") + 1,
        message_id=id,
    )
    with translation.override(batch[0].notice.language or channel.owner.reading_language):
        try:
            send = in_this_language(_sender(channel, batch, id))
        except Error:
            raise
        except Exception as error:  # it is settled like any other, or it would block the queue
            send = partial(_fail, error)
    return Message(channel, ids, batch[0].attempts, send)


def _next_batch(channel: Channel) -> list[Delivery]:
    """A receiver drops a second message with the same id, so a retry takes no new notice along."""
    waiting = Delivery.objects.filter(channel=channel, state=State.PENDING).order_by("due_at", "pk")
    now_due = waiting.filter(due_at__lte=timezone.now())
    if (first := now_due.first()) is None:
        return []
    if first.message_id:
        return list(waiting.filter(message_id=first.message_id).select_related("notice"))
    # A message has one language, so a digest is split if its reader's has changed.
    untried = now_due.filter(message_id=None, notice__language=first.notice.language)
    return list(untried.select_related("notice")[: 200 if channel.daily else 1])


def settle(message: Message, result: Callable[[], None]) -> None:
    """`result` returns if the message has arrived, and otherwise raises why not."""
    claimed = Delivery.objects.filter(pk__in=message.deliveries)
    try:
        result()
    except Undelivered as failure:
        _settle_failure(message, failure)
    except Exception:
        logger.exception("delivery %s broke", message.deliveries[0])
        with language_of(message.channel.owner):
            problem = _("An internal error; the operator's log has more.")
        claimed.update(state=State.UNSURE, problem=problem, due_at=timezone.now())
    else:
        claimed.update(state=State.SENT, problem="", due_at=timezone.now())


@transaction.atomic
def _settle_failure(message: Message, failure: Undelivered) -> None:
    channel = Channel.objects.select_for_update().filter(pk=message.channel.pk).first()
    if channel is None:
        return
    now, attempts, problem = timezone.now(), message.earlier_attempts, str(failure)[:200]
    state, due_at = State.UNSURE if isinstance(failure, MaybeSent) else State.FAILED, now
    waiting = channel.deliveries.filter(state=State.PENDING)
    if isinstance(failure, Gone):
        with language_of(channel.owner):
            dropped = _("It was given up when this address was switched off.")
        waiting.update(state=State.FAILED, problem=dropped, due_at=now)
        _switch_off(channel, key=f"gone:{message.deliveries[0]}")
    elif not channel.is_off:
        not_before = now + timedelta(seconds=min(max(failure.wait or 0, 0), LONGEST_WAIT_SECONDS))
        if not_before > now:
            waiting.filter(due_at__lt=not_before).update(due_at=not_before)
        may_repeat = state == State.FAILED or channel.kind == Channel.Kind.WEBHOOK
        if may_repeat and attempts < len(RETRY_MINUTES):
            state = State.PENDING
            due_at = max(now + timedelta(minutes=RETRY_MINUTES[attempts]), not_before)
    claimed = Delivery.objects.filter(pk__in=message.deliveries)
    claimed.update(state=state, problem=problem, due_at=due_at)


def _switch_off(channel: Channel, *, key: str) -> None:
    if Channel.objects.filter(pk=channel.pk, is_off=False).update(is_off=True):
        text = gettext_lazy("One of your webhooks answered that it is gone, so it is switched off.")
        outbox.notify(channel.owner, key=key, text=text, path=reverse("notifications"), urgent=True)


def _sender(channel: Channel, batch: list[Delivery], id: UUID) -> Callable[[], None]:
    if not channel.owner.is_active:
        raise NotSent(_("The account is deactivated."))
    found = composing.entries(channel, [d.notice for d in batch])
    allowed = settings.ALLOW_PRIVATE_URLS
    if channel.kind == Channel.Kind.WEBHOOK:
        send = partial(
            webhooks.send, secret=channel.secret, id=f"msg_{id.hex}", allow_private=allowed
        )
        return partial(send, channel.address, body=composing.as_json(found))
    subject = composing.subject(found)
    if channel.kind == Channel.Kind.EMAIL:
        with timezone.override(channel.owner.time_zone):
            html = composing.as_html(found) if channel.with_findings else ""
        return partial(_send_email, channel.address, subject, composing.as_text(found), html)
    body = composing.as_text(found, is_short=True)
    return partial(
        apprise_transport.send, channel.address, title=subject, body=body, allow_private=allowed
    )


def _fail(error: Exception) -> None:
    raise error


def _send_email(address: str, subject: str, body: str, html: str) -> None:
    if not settings.EMAIL_URL:
        raise NotSent(_("This site sends no email. An operator can set EMAIL_URL."))
    connection = mail.get_connection()
    try:
        connection.open()
    except OSError:
        raise NotSent(_("The mail server could not be reached, or refused the sign-in.")) from None
    try:
        mail.send_mail(subject, body, None, [address], connection=connection, html_message=html)
    except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused):
        raise NotSent(_("The mail server refused the message.")) from None
    except OSError:
        raise MaybeSent(_("The mail server stopped answering.")) from None
    finally:
        with suppress(OSError):
            connection.close()
