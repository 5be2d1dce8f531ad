"""Whether a mission's consent still lets its next run read notes, and if not, why."""

from django.utils.translation import gettext as _

from missions import routing
from missions.models import Mission
from research.jobs import catalogue
from vault import consents
from vault.models import Consent


def require(mission: Mission) -> Consent:
    consent = consents.require(consents.current(mission.pk))
    if not consents.collection_ids(consent.pk):
        raise consents.NoConsent(
            _(
                "Every collection that this mission shared has been deleted. Share another on the "
                "mission's Notes access tab, or revoke your consent to go on without notes."
            )
        )
    reader = routing.notes_reader(mission)
    if catalogue.recipient(reader).id != consent.recipient:
        if reader.runs_here:
            cause = _(
                "This site's model has changed, and a consent never passes to another provider or "
                "model server."
            )
        else:
            cause = _(
                "This mission's provider has changed, and a consent never passes to another "
                "provider or model server."
            )
        way_on = _(
            "Consent again on the mission's Notes access tab, or revoke your consent to go on "
            "without notes."
        )
        raise consents.NoConsent(f"{cause} {way_on}")
    return consent
