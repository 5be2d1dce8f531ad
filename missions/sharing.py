"""A mission's consent: giving it, and the ways in which it ends."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.languages import language_of
from missions import routing
from missions.models import Mission
from missions.running import endings
from plumbing.errors import Conflict, Refusal
from research.jobs import erasure
from research.models import LIVE, Job
from vault import consents
from vault.models import Collection, Consent


@transaction.atomic
def share(
    mission: Mission,
    *,
    collections: Sequence[Collection],
    mode: str,
    days: int,
    at_most: int | None = None,
    withheld: Iterable[UUID] = (),
) -> Consent:
    mission = Mission.lock(mission.pk)
    reader = routing.notes_reader(mission)
    if mode not in routing.modes(reader):
        raise Refusal(_("That mode needs a context server that the provider can reach."))
    check_mode(mission, mode)
    if earlier := consents.current(mission.pk):
        _end_when_idle(earlier)
    mission.notes_only = mode == Consent.Mode.NOTES_ONLY
    mission.save(update_fields=["notes_only"])
    consent = consents.give(
        mission.owner,
        mission_id=mission.pk,
        collections=collections,
        recipient=routing.recipient_id(mission),
        mode=mode,
        days=days,
        withheld=withheld,
    )
    routing.require_price(mission, at_most)
    return consent


def check_mode(mission: Mission, mode: str) -> None:
    if mission.plan_first and mode != Consent.Mode.WEB_THEN_NOTES:
        raise Refusal(_("Plan review works only when the web comes first. Switch one of them off."))
    if mission.brief.read_everything and mode == Consent.Mode.TOGETHER:
        raise Refusal(
            _("Every document is read in a step of its own. Choose another mode for that.")
        )


@transaction.atomic
def revoke(mission: Mission, *, by: str = Job.Canceller.OWNER) -> Consent | None:
    """Returns the consent that it ended, if there was one."""
    mission = Mission.lock(mission.pk)
    if consent := consents.current(mission.pk):
        erasure.revoke_consent(consent, by=by)
        if mission.notes_only:
            with language_of(mission.owner):  # an operator may be revoking
                endings.pause(
                    mission, _("It reads only your notes, and no longer has your consent.")
                )
    return consent


@transaction.atomic
def allow_the_web(mission: Mission, *, at_most: int | None = None) -> None:
    """Turn a notes-only mission whose consent has ended into an ordinary one."""
    mission = Mission.lock(mission.pk)
    if Consent.objects.live().filter(mission_id=mission.pk).exists():
        raise Conflict(_("Revoke or change your consent first."))
    mission.notes_only = False
    mission.save(update_fields=["notes_only"])
    routing.require_price(mission, at_most)


def end_if_outdated(mission: Mission, *, objective_changed: bool) -> None:
    """Consent was given for one objective and one recipient. Call with the mission locked."""
    consent = consents.current(mission.pk)
    if consent is None:
        return
    try:
        same_recipient = routing.recipient_id(mission) == consent.recipient
    except Refusal:
        same_recipient = False
    if objective_changed or not same_recipient:
        _end_when_idle(consent)
        if mission.notes_only:
            endings.pause(mission, _("It reads only your notes, and needs your consent again."))


def _end_when_idle(consent: Consent) -> None:
    """An edit must not cancel, and so charge for, a job that the person wants to finish."""
    if Job.objects.filter(consent=consent, state__in=LIVE).exists():
        raise Conflict(
            _("A job that may read your notes is under way. Wait for it, or revoke first.")
        )
    erasure.revoke_consent(consent)
