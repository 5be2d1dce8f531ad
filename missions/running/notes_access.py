"""Whether a mission's consent still lets its next run read notes, and if not, why."""

from missions import routing
from missions.models import Mission
from research.jobs import catalogue
from vault import consents
from vault.models import Consent

WAY_ON = "on the mission's Notes access tab, or revoke your consent to go on without notes."


def require(mission: Mission) -> Consent:
    consent = consents.require(consents.current(mission.pk))
    if not consents.collection_ids(consent.pk):
        raise consents.NoConsent(
            f"Every collection that this mission shared has been deleted. Share another {WAY_ON}"
        )
    reader = routing.notes_reader(mission)
    if catalogue.recipient(reader).id != consent.recipient:
        what = "This site's model" if reader.runs_here else "This mission's provider"
        raise consents.NoConsent(
            f"{what} has changed, and a consent never passes to another provider or model server. "
            f"Consent again {WAY_ON}"
        )
    return consent
