"""When a mission comes due. Cron is read on the person's wall clock."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from croniter import CroniterError, croniter
from django.utils import dates
from django.utils.formats import time_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.models import time_zones
from plumbing.errors import Refusal

MONTH = timedelta(days=30)
WEEKDAYS = [dates.WEEKDAYS[(day - 1) % 7] for day in range(7)]  # as cron counts: 0 is Sunday
_RANGE = re.compile(r"(?P<low>\w+)-(?P<high>\w+)(?:/0*[1-9]\d*)?(?P<nth>#\d)?")


@dataclass(frozen=True)
class Schedule:
    cron: str = ""
    every_hours: int | None = None
    time_zone: str = "UTC"

    @property
    def repeats(self) -> bool:
        return bool(self.cron or self.every_hours)

    def validate(self, now: datetime) -> None:
        if self.time_zone not in time_zones():
            raise Refusal(_("Name a time zone such as Europe/Berlin."))
        if not self.cron:
            return
        try:
            # "R" asks croniter for a random time, which would give a slot that cannot be repeated.
            if len(self.cron.split()) != 5 or any(
                f.upper().startswith("R") for f in self.cron.split()
            ):
                raise ValueError
            self.next_after(now)
        except (CroniterError, ValueError):
            raise Refusal(
                _(
                    "A cron schedule has five fields (minute, hour, day, month, weekday) and must "
                    "come due at some time, such as 30 6 * * 1-5."
                )
            ) from None

    def next_after(self, now: datetime, last_slot: datetime | None = None) -> datetime | None:
        """The first slot after `now`, so that slots missed before it collapse into one run.

        A time that the clocks skip runs an hour later. A time that they repeat runs once.
        """
        if self.every_hours:
            step, anchor = timedelta(hours=self.every_hours), (last_slot or now).astimezone(UTC)
            return anchor + step * ((now - anchor) // step + 1)
        if not self.cron:
            return None
        zone = ZoneInfo(self.time_zone)
        wall_clock = croniter(_as_meant(self.cron), now.astimezone(zone).replace(tzinfo=None))
        while True:
            slot = wall_clock.get_next(datetime).replace(tzinfo=zone, fold=0).astimezone(UTC)
            if slot > now:
                return slot

    def upcoming(self, now: datetime, count: int) -> list[datetime]:
        slots: list[datetime] = []
        while len(slots) < count and (slot := self.next_after(slots[-1] if slots else now)):
            slots.append(slot)
        return slots

    def runs_in_a_month(self, now: datetime) -> int:
        if not self.cron:
            return MONTH // timedelta(hours=self.every_hours) if self.every_hours else 0
        minutes, hours, *_days = croniter.expand(_as_meant(self.cron))[0]
        per_day = (60 if minutes == ["*"] else len(minutes)) * (
            24 if hours == ["*"] else len(hours)
        )
        days = Schedule(" ".join(["0", "0", *self.cron.split()[2:]]), None, self.time_zone)
        return per_day * sum(slot <= now + MONTH for slot in days.upcoming(now, MONTH.days))

    def as_clock(self) -> tuple[int, int, int | None] | None:
        """Hour, minute and weekday, if this is a plain daily or weekly schedule."""
        match self.cron.split():
            case [minute, hour, "*", "*", day] if (minute + hour).isdecimal():
                if day == "*" or day.isdecimal():
                    return int(hour), int(minute), None if day == "*" else int(day) % 7
        return None

    def __str__(self) -> str:
        if hours := self.every_hours:
            every = ngettext("Every hour", "Every %(count)s hours", hours)
            return every % {"count": hours}
        if clock := self.as_clock():
            hour, minute, day = clock
            when = {"time": time_format(time(hour, minute), _("H:i")), "zone": self.time_zone}
            if day is None:
                return _("Daily at %(time)s (%(zone)s)") % when
            # Translators: "weekday" is a name such as Monday, and the sentence means each Monday.
            return _("%(weekday)ss at %(time)s (%(zone)s)") % {"weekday": WEEKDAYS[day], **when}
        return f"{self.cron} ({self.time_zone})" if self.cron else _("Once")


def _as_meant(cron: str) -> str:
    """Respell what croniter would run more often than a crontab does.

    It takes a range of one value, such as 6-6, for the whole field. And it takes a day of */1 for
    a list of days, which it adds to the weekdays.
    """
    fields = []
    for place, field in enumerate(cron.split()):
        items = [_without_empty_range(item, place) for item in field.split(",")]
        fields.append("*" if {"*", "*/1"} & set(items) else ",".join(items))
    return " ".join(fields)


def _without_empty_range(item: str, place: int) -> str:
    match = _RANGE.fullmatch(item)
    if match is None:
        return item
    low, high = match["low"], match["high"]
    is_whole_week = place == 4 and high.lstrip("0") == "7" and low.lstrip("0") != "7"
    if is_whole_week or _values(low, place) != _values(high, place):  # 0 and 7 are both Sunday
        return item
    return low + (match["nth"] or "")


def _values(item: str, place: int) -> object:
    return croniter.expand(" ".join(item if n == place else "*" for n in range(5)))[0][place]
