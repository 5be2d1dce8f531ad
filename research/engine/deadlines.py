"""Waiting for a request to a model or a search source, for a limited time."""

import asyncio
import threading
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.1


def in_time(
    request: Coroutine[Any, Any, T], seconds: float, stop: threading.Event | None = None
) -> T:
    """Raises `TimeoutError` after `seconds`, or once `stop` is set, and closes the connection.

    Socket time-outs start again with every byte, so only cancelling bounds the whole time.
    """
    deadline = time.monotonic() + seconds
    loop = asyncio.new_event_loop()  # `asyncio.run` would wait for a name look-up that hangs
    try:
        task = loop.create_task(request)
        while not task.done():
            if time.monotonic() >= deadline or (stop and stop.is_set()):
                task.cancel()
            loop.run_until_complete(asyncio.wait([task], timeout=POLL_SECONDS))
        if task.cancelled():
            raise TimeoutError
        return task.result()
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
