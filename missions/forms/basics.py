"""The fields that every mission has: its name and its schedule."""

from datetime import time
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.forms import time_zone_field
from missions import overview
from missions.models import Mission
from missions.schedules import WEEKDAYS, Schedule
from plumbing.edits import KeepsLaterChanges
from plumbing.errors import Refusal
from plumbing.forms import Form

REPEATS = [
    ("hours", _("Every few hours")),
    ("daily", _("Daily")),
    ("weekly", _("Weekly")),
    ("cron", _("By a cron expression")),
]
SCHEDULE_NEEDS = {
    "hours": ["every_hours"],
    "daily": ["at"],
    "weekly": ["at", "weekday"],
    "cron": ["cron"],
}


class BasicsForm(KeepsLaterChanges, Form):
    title = forms.CharField(
        label=_("Title"), required=False, max_length=200, help_text=_("By default, the first line.")
    )
    tags = forms.CharField(
        label=_("Tags"),
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": _("Work, energy")}),
    )
    repeat = forms.ChoiceField(label=_("How often?"), required=False)
    every_hours = forms.IntegerField(
        label=_("Hours between runs"), required=False, min_value=1, max_value=8760
    )
    weekday = forms.TypedChoiceField(
        label=_("Weekday"), required=False, coerce=int, choices=list(enumerate(WEEKDAYS))
    )
    at = forms.TimeField(
        label=_("Time of day"),
        required=False,
        input_formats=["%H:%M", "%H:%M:%S", "%H.%M", "%I:%M %p", "%I %p"],
        widget=forms.TimeInput({"type": "time"}, "%H:%M"),
    )
    cron = forms.CharField(
        label=_("Cron expression"),
        required=False,
        max_length=100,
        help_text=_("Such as 30 6 * * 1-5."),
    )
    time_zone = time_zone_field(required=False)

    def __init__(self, mission: Mission, data: Any, files: Any) -> None:
        super().__init__(data, files, initial=_initial(mission))
        self.mission, self.is_new = mission, mission._state.adding
        # Saving an edit never starts a run, and so never spends.
        once = ("once", _("Once, now") if self.is_new else _("Only when I run it"))
        self.set_choices("repeat", [once, *REPEATS])

    def clean_tags(self) -> tuple[str, ...]:
        with self.refusals():
            return overview.read_tags([self.cleaned_data["tags"]])

    def clean(self) -> None:
        data = self.cleaned_data
        needed = SCHEDULE_NEEDS.get(data.get("repeat", ""), [])
        for name in ("every_hours", "weekday", "at", "cron"):
            if name not in needed:
                self.errors.pop(name, None)  # the page hides it, and it is not used
            elif data.get(name) in (None, "") and name not in self.errors:
                self.add_error(name, _("This schedule needs it."))
        if data.get("repeat") == "cron" and data.get("cron"):
            try:
                Schedule(data["cron"]).validate(timezone.now())
            except Refusal as refusal:
                self.add_error("cron", str(refusal))

    @property
    def repeats(self) -> bool:
        """Whether a schedule is chosen, even if it is not yet complete."""
        return self["repeat"].value() in SCHEDULE_NEEDS

    def fill(self) -> Mission:
        """Put what is valid so far into the mission, without saving it."""
        data, mission = self.cleaned_data, self.mission
        mission.title, mission.tags = data.get("title", ""), data.get("tags", ())
        mission.time_zone = data.get("time_zone") or mission.time_zone
        repeat, at = data.get("repeat"), data.get("at")
        mission.every_hours = data.get("every_hours") if repeat == "hours" else None
        mission.cron = data.get("cron", "") if repeat == "cron" else ""
        if at and repeat in ("daily", "weekly"):
            day = data.get("weekday", "") if repeat == "weekly" else ""
            mission.cron = f"{at.minute} {at.hour} * * {'*' if day == '' else day}"
        return mission


def _initial(mission: Mission) -> dict[str, Any]:
    clock = mission.schedule.as_clock()
    hour, minute, weekday = clock or (6, 0, 1)
    repeat = "cron" if mission.cron else "hours" if mission.every_hours else "once"
    return {
        "title": mission.title,
        "tags": ", ".join(mission.tags),
        "repeat": ("daily" if weekday is None else "weekly") if clock else repeat,
        "every_hours": mission.every_hours or 12,
        "weekday": weekday,
        "at": time(hour, minute),
        "cron": mission.cron,
        "time_zone": mission.time_zone,
    }
