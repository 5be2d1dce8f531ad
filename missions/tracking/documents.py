"""A table of files: they become a collection, which is shared with its mission alone."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from missions.models import Mission
from plumbing.errors import Conflict
from vault import consents, importing, records
from vault.models import Collection

Files = Sequence[tuple[str, Any]]
TITLE_IN_A_NAME = 40


def queue_first(mission: Mission, files: Files) -> Collection:
    """The name has part of the mission's id, so that no collection of the person's is joined."""
    name = f"{mission.title[:TITLE_IN_A_NAME].strip()} · {mission.pk.hex[:6]}"
    return importing.queue_import(mission.owner, name, files, mission.pk).collection


def collection_of(mission: Mission) -> Collection | None:
    """Where further files go."""
    consent = consents.current(mission.pk)
    shared = consents.collection_ids(consent.pk) if consent else set()
    return next((each for each in records.collections_of(mission.owner) if each.pk in shared), None)


@transaction.atomic
def queue_more(mission: Mission, files: Files, id: UUID) -> None:
    if (collection := collection_of(mission)) is None:
        raise Conflict(_("This mission shares no collection. Share one on its Notes access tab."))
    importing.queue_import(mission.owner, collection.name, files, id)
