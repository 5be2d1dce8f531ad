"""Adding and removing people, and their monthly allowances."""

import uuid
from datetime import timedelta

from axes.models import AccessAttempt
from django.apps import apps
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts import tokens
from accounts.languages import language_of
from accounts.models import ApiToken, User
from credits import ledger
from credits.models import OPENING, Entry
from language.translation import grouped
from missions import editing, sharing
from missions.models import Mission
from notices.models import Channel, Notice
from operations.models import Invitation
from plumbing.errors import Conflict
from plumbing.models import Submission
from research.jobs import caps, daily_limits, erasure, lifecycle
from research.models import Job, State
from sharing.models import Link
from vault import keyring, memory
from vault.models import Collection, Consent, Receipt
from vault.models.sharing import WithheldText

STAND_IN = "local"
MAX_ALLOWANCE = 10**12  # a larger one, which SQLite can hold, would stop everyone's being granted


@transaction.atomic
def add_person(
    user: User, *, operator: bool = False, credits: int = 0, actor: User | None = None
) -> User:
    user.is_staff = user.is_superuser = operator
    user.save()
    keyring.user_key(user.pk)
    ledger.grant(user, credits, note=OPENING, actor=actor)
    grant_allowance(user)
    return user


def add_stand_in() -> User:
    """Who pays for `ask` on a site that has nobody yet."""
    user = User(username=STAND_IN)
    user.set_unusable_password()
    return add_person(user, credits=settings.OPENING_CREDITS)


def stand_in() -> User | None:
    """That user, as long as nobody has made them their own by setting a password."""
    user = User.objects.filter(username=STAND_IN, is_active=True, last_login=None).first()
    return user if user and not user.has_usable_password() else None


def grant_allowances() -> int:
    done = Entry.objects.filter(once_key=_allowance_key()).values("account")
    waiting = User.objects.filter(is_active=True, monthly_allowance__gt=0).exclude(pk__in=done)
    return sum(grant_allowance(user) for user in waiting)


def grant_allowance(user: User) -> bool:
    if not (user.is_active and user.monthly_allowance):
        return False
    with language_of(user):
        note = _("Allowance for %(month)s") % {"month": date_format(caps.month_start(), "F Y")}
    amount = min(user.monthly_allowance, MAX_ALLOWANCE)
    return ledger.grant(user, amount, note=note, once_key=_allowance_key())


def explain_allowance(user: User, *, is_granted: bool) -> str:
    """When an allowance that was just changed takes effect."""
    if is_granted:
        text = _("%(amount)s credits for %(month)s are granted now, and the next on %(next)s.")
    elif not user.monthly_allowance:
        text = _("No more allowances are granted. Credits that were granted stay.")
    elif not user.is_active:
        text = _("No allowance is granted while this account is not active.")
    else:
        text = _(
            "The new allowance applies from %(next)s, as the one for %(month)s has been granted. "
            "To give more now, use “Add credits”."
        )
    month = caps.month_start()
    return text % {
        "amount": grouped(user.monthly_allowance),
        "month": date_format(month, "F"),
        "next": date_format((month + timedelta(days=32)).replace(day=1), _("j F")),
    }


@transaction.atomic
def deactivate(user: User) -> None:
    """Web research that has started is left to finish. Whatever reads notes stops."""
    user.is_active = False
    user.save(update_fields=["is_active"])
    tokens.revoke_api_tokens(ApiToken.objects.filter(owner=user))
    missions = Mission.objects.filter(owner=user)
    with language_of(user):
        reason = _("Your account was deactivated.")
    for mission in missions.exclude(next_run_at=None):
        editing.set_state(mission, Mission.State.PAUSED, reason)
    for mission in missions.filter(
        pk__in=Consent.objects.filter(revoked_at=None).values("mission_id")
    ):
        sharing.revoke(mission, by=Job.Canceller.OPERATOR)
    for job in Job.objects.filter(owner=user, state=State.QUEUED):
        lifecycle.cancel_job(job, by=Job.Canceller.OPERATOR)


@transaction.atomic
def erase(user: User) -> None:
    """Delete an account. A nameless row stays, because the ledger refers to it."""
    operators = User.objects.filter(is_superuser=True, is_active=True)
    if list(operators) == [user] and User.objects.filter(is_active=True).count() > 1:
        raise Conflict(_("You are the only operator. Make someone else one first."))
    for mission in Mission.objects.filter(owner=user):
        editing.delete(mission)
    erasure.erase(Job.objects.filter(owner=user).values_list("pk", flat=True))
    for model in (Collection, WithheldText, Receipt, Notice, Channel, ApiToken, Link, Submission):
        model._default_manager.filter(owner=user).delete()
    sign_in = ""
    if apps.is_installed("allauth"):
        labels = ("socialaccount.SocialAccount", "account.EmailAddress")
        linked, addresses = (apps.get_model(each).objects.filter(user=user) for each in labels)
        sign_in = linked.values_list("uid", flat=True).first() or ""
        linked.delete()
        addresses.delete()
    daily_limits.disown(user, sign_in)
    _remove_mentions(user)
    ledger.erase_reasons(user)
    user.username = f"deleted-{uuid.uuid4().hex[:12]}"
    user.email = user.first_name = user.last_name = ""
    user.is_active = user.is_staff = user.is_superuser = False
    user.erased_at = timezone.now()
    user.set_unusable_password()
    user.save()
    user.groups.clear()
    about_them = LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(User), object_id=user.pk
    )
    about_them.update(object_repr=user.username)
    _replace_key(user)
    memory.note_deletion(user.pk)


def _remove_mentions(user: User) -> None:
    """Their invitations, and their failed attempts to sign in."""
    theirs = Q(used_by=user)
    for name in filter(None, [user.username, user.email]):
        theirs |= Q(note__iexact=name, used_by=None)
        AccessAttempt.objects.filter(username__iexact=name).delete()
    Invitation.objects.filter(theirs).update(note="a deleted account")


def _replace_key(user: User) -> None:
    """Destroy the key. A new one guards the provider's ids until it is told to delete them."""
    at_a_provider = Job.objects.filter(owner=user).exclude(sealed_upstream_id=b"")
    upstream_ids = [
        (job, job.upstream_id) for job in at_a_provider.only("owner", "sealed_upstream_id")
    ]
    keyring.destroy_user_key(user.pk)
    for job, upstream_id in upstream_ids:
        job.upstream_id = upstream_id
        job.save(update_fields=["sealed_upstream_id"])


def _allowance_key() -> str:
    return f"allowance:{caps.month_start():%Y-%m}"
