"""Making a restored site safe. Anything may have happened since its backup was taken."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import tokens
from accounts.languages import language_of
from accounts.models import ApiToken, Site, User
from missions.models import Mission
from missions.running import endings
from notices.models import Delivery
from research.jobs import lifecycle
from research.models import ON_THE_ENGINE, Job, State
from sharing.models import Link
from vault import consents
from vault.models import Consent


@transaction.atomic
def settle() -> None:
    """Does nothing unless a restore has left it to do. Every start calls it, in case of a crash."""
    site = Site.lock()
    if not site.is_restoring:
        return
    # Since then a message may have been sent, a waiting job submitted and a consent revoked.
    unsure = Delivery.objects.filter(state__in=[Delivery.State.PENDING, Delivery.State.SENDING])
    for owner in User.objects.filter(pk__in=unsure.values("notice__owner")):
        with language_of(owner):
            problem = _("The site was restored from a backup.")
        unsure.filter(notice__owner=owner).update(state=Delivery.State.UNSURE, problem=problem)
    unsent = Job.objects.filter(~ON_THE_ENGINE, state__in=[State.QUEUED, State.SUBMITTING])
    for job_id in list(unsent.values_list("pk", flat=True)):
        with lifecycle.locked(job_id) as job:
            lifecycle.end(job, State.LOST, "restored")
    for consent in Consent.objects.filter(revoked_at=None):
        consents.end(consent)
        for mission in Mission.objects.filter(pk=consent.mission_id):
            with language_of(mission.owner):
                reason = _("The site was restored from a backup, so give your consent again.")
                endings.pause(mission, reason)
    Link.objects.all().delete()  # any of them may have been revoked since
    tokens.revoke_api_tokens(ApiToken.objects.exclude(expires_at=None))
    for mission in Mission.objects.filter(next_run_at__lte=timezone.now()):
        mission.next_run_at = mission.schedule.next_after(timezone.now(), mission.next_run_at)
        mission.save(update_fields=["next_run_at"])
    site.is_restoring = False
    site.save()
