"""Which items a mission's time frame, filters and sources to avoid let through."""

from datetime import UTC, date, datetime

from research.providers.contract import Request
from research.providers.feeds import time_frames
from research.providers.feeds.documents import Item


class Wanted:
    def __init__(self, request: Request, today: date) -> None:
        self.filters = request.filters
        self.avoided = {name.casefold() for name in request.avoid}
        days = time_frames.days_of(request.time_frame, today)
        self.unclear_time_frame = "" if days else request.time_frame
        self.first, self.last = days or (date.min, None)

    def __call__(self, item: Item) -> bool:
        """An undated item passes any time frame, but a start date only if that is allowed."""
        if item.publisher.casefold() in self.avoided:
            return False
        if not self.filters.allows_site(item.site or item.url or item.feed):
            return False
        if item.published is None:
            return self.filters.allows_undated
        day = datetime.fromtimestamp(item.published, UTC).date()
        return self.filters.allows_date(day) and self.first <= day <= (self.last or day)
