"""The two small models as an operator sees them: fetched, described and tried."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from language import models
from operations.findings import Finding, Level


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
    without = _("Without them, passages are found by their words alone.")
    return Finding(Level.NOTE, f"{describe(state)} {without}")


def describe(state: models.State) -> str:
    match state.phase:
        case "ready":
            text = _("The small models are in %(folder)s.")
        case "fetching":
            text = _("The small models are being fetched: %(percent)s%% so far.")
        case "off":
            text = _("The small models are not in %(folder)s, and MODELS_DOWNLOAD is false.")
        case "missing":
            text = _("The small models have not been fetched yet. `nightbrief models` does that.")
        case _ if state.next_try:
            text = _(
                "The small models could not be fetched. %(cause)s The next try is at %(time)s, "
                "and `nightbrief models` tries at once."
            )
        case _:
            text = _(
                "The small models could not be fetched. %(cause)s `nightbrief models` tries again."
            )
    return text % {
        "folder": settings.MODELS_DIR,
        "percent": state.percent,
        "cause": state.cause,
        "time": state.next_try and f"{timezone.localtime(state.next_try):%H:%M %Z}",
    }


def _try() -> Finding:
    cure = _("`nightbrief models` checks their files, and replaces a damaged one.")
    try:
        question, near, far = models.embed(["Is it raining?", "Es regnet.", "Taxes are due."])
        (judged,) = models.entail([("The shop is open.", "The shop is closed.")])
    except models.Unavailable as error:
        fault = _("The small models do not run.")
        return Finding(Level.FAIL, f"{fault} {error} {cure}")
    if question @ near > question @ far and judged.contradicts > judged.supports:
        return Finding(Level.OK, _("The small models answer."))
    fault = _("The small models give wrong answers.")
    return Finding(Level.FAIL, f"{fault} {cure}")
