"""Adding and testing a person's channels."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from notices import apprise_transport, delivery, webhooks
from notices.models import Channel, Delivery, Notice
from openweb.addresses import AddressRefused
from plumbing.errors import Conflict, Refusal, TooMany

MAX_CHANNELS = 10
TESTS_PER_HOUR = 20


def add_channel(
    owner: User, address: str, *, name: str = "", id: uuid.UUID | None = None, **switches: bool
) -> Channel:
    existing = Channel.objects.filter(owner=owner)
    if any(_mailbox(channel.address) == _mailbox(address) for channel in existing):
        raise Refusal(_("You already have this address."))
    if len(existing) >= MAX_CHANNELS:
        raise Refusal(
            _("You can have %(count)s addresses. Remove one first.") % {"count": MAX_CHANNELS}
        )
    channel = Channel(id=id or uuid.uuid4(), owner=owner, **switches)
    channel.kind, channel.service = _identify(address)
    channel.address, channel.name = address, " ".join(name.split())
    channel.secret = webhooks.new_secret() if channel.kind == Channel.Kind.WEBHOOK else ""
    channel.save()
    return channel


def change_channel(channel: Channel, *, name: str, **switches: bool) -> None:
    """An update, so that a channel that was removed meanwhile does not come back."""
    channel.name = " ".join(name.split())
    Channel.objects.filter(pk=channel.pk).update(sealed_name=channel.sealed_name, **switches)


def switch_on(channel: Channel) -> None:
    Channel.objects.filter(pk=channel.pk).update(is_off=False)


def send_test(channel: Channel, *, id: uuid.UUID | None = None) -> Delivery:
    """The same `id` sends nothing more."""
    if channel.is_off:
        raise Conflict(_("This address is switched off. Switch it on first."))
    now = timezone.now()
    tests = Notice.objects.filter(owner=channel.owner, key__startswith="test:")
    if tests.filter(created_at__gt=now - timedelta(hours=1)).count() >= TESTS_PER_HOUR:
        raise TooMany(_("You can send %(count)s tests in an hour.") % {"count": TESTS_PER_HOUR})
    with transaction.atomic():
        notice = Notice.objects.get_or_create(
            owner=channel.owner,
            key=f"test:{id or uuid.uuid4()}",
            defaults={"text": _("This is a test."), "path": "/"},
        )[0]
        test, is_new = Delivery.objects.get_or_create(
            notice=notice, channel=channel, defaults={"due_at": now}
        )
    if is_new:
        delivery.deliver(channel.pk)
    test.refresh_from_db()
    return test


def _mailbox(address: str) -> str:
    """Mail servers ignore the case of an address. Any other is taken as it is."""
    return address if "://" in address else address.casefold()


def _identify(address: str) -> tuple[str, str]:
    if "://" in address:
        try:
            allowed = settings.ALLOW_PRIVATE_URLS
            if address.lower().startswith(("https:", "http:")) and not apprise_transport.knows(
                address
            ):
                host = webhooks.check_address(address, allow_private=allowed)
                return Channel.Kind.WEBHOOK, (_("Webhook at %(host)s") % {"host": host})[:60]
            return Channel.Kind.APPRISE, apprise_transport.check_address(
                address, allow_private=allowed
            )
        except AddressRefused as error:
            raise Refusal(str(error)) from None
    try:
        validate_email(address)
    except ValidationError:
        raise Refusal(
            _("Give an email address, a webhook, or an Apprise one such as ntfy://topic.")
        ) from None
    if not settings.EMAIL_URL:
        raise Refusal(_("This site sends no email yet. An operator can set EMAIL_URL."))
    return Channel.Kind.EMAIL, _("Email")
