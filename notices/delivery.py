"""Sending what is due. A message is sent again only when it provably did not arrive."""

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
from django.utils import timezone

from notices import apprise_transport, composing, webhooks
from notices.apprise_transport import MaybeSent, NotSent
from notices.models import Channel, Delivery
from openweb.addresses import AddressRefused

logger = logging.getLogger(__name__)
State = Delivery.State

LEASE = timedelta(minutes=5)
RETRY_MINUTES = (1, 5, 30, 120)
NO_DELIVERY = Q(pk__in=[])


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


def next_channel(*, but: Q = NO_DELIVERY) -> UUID | None:
    if (stalled := due().filter(state=State.SENDING)).exists():
        stalled.update(state=State.UNSURE, problem="The worker stopped.")
    return due().exclude(but).order_by("due_at").values_list("channel", flat=True).first()


@transaction.atomic
def claim(channel_id: UUID) -> Message | None:
    channel = Channel.objects.select_for_update().filter(pk=channel_id).first()
    if channel is None:
        return None
    waiting = due().filter(channel=channel, state=State.PENDING).select_related("notice")
    if not (batch := list(waiting.order_by("due_at", "pk")[: 200 if channel.daily else 1])):
        return None
    ids = tuple(delivery.pk for delivery in batch)
    Delivery.objects.filter(pk__in=ids).update(
        state=State.SENDING, due_at=timezone.now() + LEASE, attempts=F("attempts") + 1
    )
    try:
        send = _sender(channel, batch)
    except Error:
        raise
    except Exception as error:  # it is settled like any other, or it would block the queue
        send = partial(_fail, error)
    return Message(channel, ids, batch[0].attempts, send)


def settle(message: Message, result: Callable[[], None]) -> None:
    """`result` returns if the message has arrived, and otherwise raises why not."""
    state, problem, due_at = State.SENT, "", timezone.now()
    try:
        result()
    except (NotSent, AddressRefused) as error:
        state, problem = State.FAILED, str(error)
        if (attempts := message.earlier_attempts) < len(RETRY_MINUTES):
            state, due_at = State.PENDING, due_at + timedelta(minutes=RETRY_MINUTES[attempts])
    except MaybeSent as error:
        state, problem = State.UNSURE, str(error)
    except Exception:
        logger.exception("delivery %s broke", message.deliveries[0])
        state, problem = State.UNSURE, "An internal error; the operator's log has more."
    claimed = Delivery.objects.filter(pk__in=message.deliveries)
    claimed.update(state=state, problem=problem[:200], due_at=due_at)


def _sender(channel: Channel, batch: list[Delivery]) -> Callable[[], None]:
    if not channel.owner.is_active:
        raise NotSent("The account is deactivated.")
    found, allowed = (
        composing.entries(channel, [d.notice for d in batch]),
        settings.ALLOW_PRIVATE_URLS,
    )
    if channel.kind == Channel.Kind.WEBHOOK:
        id = f"msg_{uuid5(channel.pk, ' '.join(str(d.notice_id) for d in batch)).hex}"
        send = partial(webhooks.send, secret=channel.secret, id=id, allow_private=allowed)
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


def _send_email(address: str, subject: str, body: str, html: str = "") -> None:
    if not settings.EMAIL_URL:
        raise NotSent("This site sends no email. An operator can set EMAIL_URL.")
    connection = mail.get_connection()
    try:
        connection.open()
    except OSError:
        raise NotSent("The mail server could not be reached, or refused the sign-in.") from None
    try:
        mail.send_mail(subject, body, None, [address], connection=connection, html_message=html)
    except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused):
        raise NotSent("The mail server refused the message.") from None
    except OSError:
        raise MaybeSent("The mail server stopped answering.") from None
    finally:
        with suppress(OSError):
            connection.close()
