"""The lock under which a mission, its runs and its table are changed."""

from uuid import UUID

from missions.models import Mission
from plumbing.errors import NotFound


def lock(mission_id: UUID) -> Mission:
    if mission := Mission.objects.select_for_update(no_key=True).filter(pk=mission_id).first():
        return mission
    raise NotFound  # it was deleted while we waited for the lock
