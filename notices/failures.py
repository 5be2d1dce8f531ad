"""Why a message may not have arrived, which decides whether it is sent again."""


class Undelivered(Exception):
    """Its text is for the delivery log. `wait` is the seconds that the service has asked for."""

    def __init__(self, problem: str, wait: float | None = None) -> None:
        super().__init__(problem)
        self.wait = wait


class NotSent(Undelivered):
    """The message did not arrive, so sending it again cannot duplicate it."""


class MaybeSent(Undelivered):
    """The message may have arrived."""


class Gone(NotSent):
    """The service wants no more messages at this address."""


def was_refused(status: int) -> bool:
    """After 302 or 303 the request may have been carried out; after these it was not."""
    return status in (301, 307, 308) or 400 <= status < 500
