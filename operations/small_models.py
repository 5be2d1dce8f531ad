"""The two small models as an operator sees them: fetched, described and tried."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone

from language import models
from operations.findings import Finding, Level

WITHOUT = "Without them, passages are found by their words alone."


@contextmanager
def looked_after() -> Iterator[None]:
    """It starts a thread, so enter it after whatever forks."""
    stopping = threading.Event()
    threading.Thread(target=models.keep_fetching, args=[stopping], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        models.stop()


def examine() -> Finding:
    state = models.state()
    if state.phase == "ready":
        return _try()
    return Finding(Level.NOTE, f"{describe(state)} {WITHOUT}")


def describe(state: models.State) -> str:
    match state.phase:
        case "ready":
            return f"The small models are in {settings.MODELS_DIR}."
        case "fetching":
            return f"The small models are being fetched: {state.percent}% so far."
        case "off":
            return (
                f"The small models are not in {settings.MODELS_DIR}, and MODELS_DOWNLOAD is false."
            )
        case "missing":
            return "The small models have not been fetched yet. `nightbrief models` does that."
    then = "`nightbrief models` tries again."
    if state.next_try:
        at = f"{timezone.localtime(state.next_try):%H:%M %Z}"
        then = f"The next try is at {at}, and `nightbrief models` tries at once."
    return f"The small models could not be fetched. {state.cause} {then}"


def _try() -> Finding:
    cure = "`nightbrief models` checks their files, and replaces a damaged one."
    try:
        question, near, far = models.embed(["Is it raining?", "Es regnet.", "Taxes are due."])
        (judged,) = models.entail([("The shop is open.", "The shop is closed.")])
    except models.Unavailable as error:
        return Finding(Level.FAIL, f"The small models do not run. {error} {cure}")
    if question @ near > question @ far and judged.contradicts > judged.supports:
        return Finding(Level.OK, "The small models answer.")
    return Finding(Level.FAIL, f"The small models give wrong answers. {cure}")
