"""Links that make an account: for the first operator, and for everyone after."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts import tokens
from accounts.models import Site, User
from operations import people
from operations.models import Invitation
from plumbing.errors import NotFound

LIFETIME = timedelta(days=7)


def issue(invitation: Invitation, secret: str = "") -> str:
    """Save the invitation, unless this secret has one, and return its link, which is not kept."""
    secret = secret or tokens.new_secret("")
    invitation.digest = tokens.digest(secret)
    if first := Invitation.objects.filter(digest=invitation.digest).first():
        invitation.pk = first.pk
    else:
        invitation.save()
    return f"{settings.PUBLIC_URL}/{'invite' if invitation.invited_by else 'setup'}/{secret}/"


def first_operator_link() -> str | None:
    if _has_operator():
        return None
    return issue(
        Invitation(note="the first operator", is_operator=True, credits=settings.OPENING_CREDITS)
    )


def find(secret: str) -> Invitation:
    unused = Invitation.objects.filter(used_at=None, created_at__gt=timezone.now() - LIFETIME)
    invitation = unused.filter(digest=tokens.digest(secret)).first()
    if invitation is None or not _still_stands(invitation):
        raise NotFound
    return invitation


@transaction.atomic
def redeem(secret: str, user: User) -> None:
    Site.lock()
    invitation = find(secret)
    user.monthly_allowance = invitation.monthly_allowance
    credits = invitation.credits
    if invitation.invited_by is None and (stand_in := people.stand_in()):
        user.pk, credits = stand_in.pk, 0  # the first operator keeps what they asked for before
    people.add_person(
        user, operator=invitation.is_operator, credits=credits, actor=invitation.invited_by
    )
    invitation.used_at, invitation.used_by = timezone.now(), user
    invitation.save()
    if invitation.invited_by is None:
        Invitation.objects.filter(invited_by=None, used_at=None).delete()


def _still_stands(invitation: Invitation) -> bool:
    """A link gives no more than its maker could give today."""
    if (maker := invitation.invited_by) is None:
        return not _has_operator()
    return maker.is_active and maker.is_staff and (maker.is_superuser or not invitation.is_operator)


def _has_operator() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()
