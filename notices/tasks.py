"""django-q2 tasks. Each may run twice or never."""

import time

from accounts import workers
from notices import delivery
from notices.models import Delivery

SHIFT_SECONDS = 5


def has_work() -> bool:
    """Not while a message is on its way, so that a slow service takes up one worker at most."""
    on_its_way = Delivery.objects.filter(state=Delivery.State.SENDING).exclude(
        pk__in=delivery.due()
    )
    return delivery.due().exists() and not on_its_way.exists()


@workers.task
def deliver() -> None:
    ends = time.monotonic() + SHIFT_SECONDS
    while time.monotonic() < ends and delivery.deliver_next():
        pass
