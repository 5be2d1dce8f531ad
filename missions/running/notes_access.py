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
        cause = _("Every collection that this mission shared has been deleted.")
        way_on = _("Share another on the mission's Notes access tab.")
    elif catalogue.recipient(reader := routing.notes_reader(mission)).id != consent.recipient:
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
        way_on = _("Consent again on the mission's Notes access tab.")
    else:
        return consent
    if not mission.notes_only:
        way_on += " " + _("Or revoke your consent, to go on without notes.")
    raise consents.NoConsent(f"{cause} {way_on}")
