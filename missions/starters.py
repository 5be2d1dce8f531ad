"""Ways to begin, which fill the form in. None of them ticks the consent."""

from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from missions.models import Depth

WATCH_PAGES = _("Tell me when these pages change.")
TRACK_PRICES = _("Tell me when the price or the stock changes.")

# For each: its label, its depth, and the form's values.
STARTERS: dict[str, tuple[StrOrPromise, Depth, dict[str, Any]]] = {
    "competitors": (
        _("Watch competitors"),
        Depth.STANDARD,
        {
            "objective": _("What have these competitors changed in their prices and products?"),
            # Translators: keep the commas, "(EUR)" and "(date)", which give the columns' types.
            "table": _(
                "Company, Price (EUR), Latest product, Latest launch (date)\n"
                "First competitor\nSecond competitor"
            ),
            "repeat": "weekly",
            "run_now": True,
        },
    ),
    "literature": (
        _("Review the literature"),
        Depth.STANDARD,
        {
            "objective": _(
                "What does the research say about …?\n"
                "Where do the studies disagree, and what is still open?"
            ),
            "scholarly": True,
        },
    ),
    "decision": (
        _("Decide from my notes"),
        Depth.STANDARD,
        {
            "objective": _(
                "I have to decide whether to ….\nWhat do my notes say for it and against it?"
            ),
            "shape": "comparison",
        },
    ),
}
ADVICE = {
    "competitors": _("Put your competitors' names into the table below, one on each line."),
    "literature": _("Put your subject in place of the dots."),
    "decision": _("Put your decision in place of the dots, and tick the box to share your notes."),
}


def is_a_watchs_objective(objective: str) -> bool:
    """In whichever language it was stored. Such a one makes no title."""
    for code, __ in settings.LANGUAGES:
        with translation.override(code):
            if objective in (str(WATCH_PAGES), str(TRACK_PRICES)):
                return True
    return False
