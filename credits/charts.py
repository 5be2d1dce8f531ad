"""Spending as bars, drawn by the template `credits/_bars.html`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.db.models import QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from credits.models import Entry, EntryKind

DAYS = 30


@dataclass(frozen=True)
class Bar:
    label: str
    value: int
    percent: float  # of the tallest bar


def bars(values: Iterable[tuple[str, int]]) -> list[Bar]:
    values = list(values)
    tallest = max((value for _label, value in values), default=0) or 1
    return [Bar(label, value, round(100 * value / tallest, 1)) for label, value in values]


def spending_by_day(entries: QuerySet[Entry]) -> list[Bar]:
    days = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(DAYS))]
    since = timezone.make_aware(datetime.combine(days[0], time.min))
    charges = entries.filter(kind=EntryKind.CAPTURE, created_at__gte=since)
    totals = dict(charges.values_list(TruncDate("created_at")).annotate(Sum("amount")))
    return bars((date_format(day, _("j M")), totals.get(day, 0)) for day in days)
