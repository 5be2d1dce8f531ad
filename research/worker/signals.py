"""Putting off a signal to stop until the paid requests in flight have been answered and saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOPS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


@contextmanager
def put_off() -> Iterator[list[int]]:
    """Gives the signals that have come so far. The first has its usual effect after the block."""
    caught: list[int] = []

    def note(number: int, frame: object) -> None:
        caught.append(number)

    is_main = threading.current_thread() is threading.main_thread()  # no other may have handlers
    heeded = [each for each in STOPS if is_main and signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, note) for each in heeded}
    try:
        yield caught
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
    if caught:
        signal.raise_signal(caught[0])
