"""Sending several messages at once, so that a slow service delays only its own.

Threads only send. Every database write happens in the caller's thread.
"""

import time
from collections import Counter
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from django.db.models import Q

from notices import delivery
from notices.delivery import Message

AT_ONCE = 8
FOR_ONE_PERSON = 2
LOOK_SECONDS = 1  # for new notices, while others are on their way


def deliver_due(seconds: float) -> None:
    """Until nothing is due, or for so long. Then it waits for those that are on their way."""
    ends = time.monotonic() + seconds
    flights: dict[Future[None], Message] = {}
    with ThreadPoolExecutor(AT_ONCE) as threads:
        while True:
            while time.monotonic() < ends and (message := _claim_beside(flights.values())):
                flights[threads.submit(message.send)] = message
            if not flights:
                return
            for landed in wait(flights, LOOK_SECONDS, FIRST_COMPLETED).done:
                delivery.settle(flights.pop(landed), landed.result)


def _claim_beside(others: Collection[Message]) -> Message | None:
    """A channel gets one at a time, which keeps its messages in order."""
    if len(others) >= AT_ONCE:
        return None
    people = Counter(message.channel.owner_id for message in others)
    busy = Q(channel__in=[message.channel for message in others]) | Q(
        channel__owner__in=[id for id, count in people.items() if count >= FOR_ONE_PERSON]
    )
    channel_id = delivery.next_channel(but=busy)
    return delivery.claim(channel_id) if channel_id else None
