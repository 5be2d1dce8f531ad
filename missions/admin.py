from zoneinfo import ZoneInfo

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.languages import language_of
from missions import editing
from missions.models import Mission, Run
from plumbing.admin_pages import MetadataAdmin, audit


@admin.register(Mission)
class MissionAdmin(MetadataAdmin[Mission]):
    list_display = [
        "id",
        "owner",
        "state",
        "depth",
        "provider_id",
        "schedule",
        "next_run",
        "failures_in_a_row",
        "pause_reason",
    ]
    list_select_related = ["owner"]
    list_filter = ["state", "depth"]
    search_fields = ["=owner__username", "=id"]
    ordering = ["-created_at", "-id"]
    actions = ["pause"]

    @admin.display(description=gettext_lazy("Next run"), ordering="next_run_at")
    def next_run(self, mission: Mission) -> str | None:
        """In the schedule's own zone, which the column before it names."""
        slot = mission.next_run_at
        return f"{slot.astimezone(ZoneInfo(mission.time_zone)):%F %R %Z}" if slot else None

    @admin.action(description=gettext_lazy("Pause the selected missions"), permissions=["operate"])
    def pause(self, request: HttpRequest, missions: QuerySet[Mission]) -> None:
        active = list(missions.filter(state=Mission.State.ACTIVE))
        for mission in active:
            with language_of(mission.owner):
                editing.set_state(mission, Mission.State.PAUSED, _("An operator paused it."))
        audit(request, active, "Paused.")
        self.message_user(request, _("Paused: %(count)s.") % {"count": len(active)})


@admin.register(Run)
class RunAdmin(MetadataAdmin[Run]):
    list_display = ["id", "owner", "mission_id", "status", "fell_back", "created_at", "remark"]
    list_select_related = ["owner"]
    list_filter = ["status", "fell_back"]
    ordering = ["-created_at", "-id"]
