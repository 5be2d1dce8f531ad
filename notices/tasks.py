"""django-q2 tasks. Each may run twice or never."""

from notices import courier, delivery
from notices.models import Delivery
from plumbing import workers

SHIFT_SECONDS = 60


def has_work() -> bool:
    """Not while a message is on its way, so that notices take up one worker at most."""
    on_its_way = Delivery.objects.filter(state=Delivery.State.SENDING).exclude(
        pk__in=delivery.due()
    )
    return delivery.due().exists() and not on_its_way.exists()


@workers.task
def deliver() -> None:
    if has_work():
        courier.deliver_due(SHIFT_SECONDS)
