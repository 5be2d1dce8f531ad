"""How many seconds a server asks to be left alone."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx


def retry_after_of(headers: httpx.Headers) -> float | None:
    wait = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        return int(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError, OverflowError):
        return int(wait) if wait.isdigit() else math.ceil(float(wait))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(wait).timestamp() - time.time()
    return None
