"""Ways to begin, which fill the form in. None of them ticks the consent."""

from typing import Any

from missions.models import Depth

WATCH_PAGES = "Tell me when these pages change."
TRACK_PRICES = "Tell me when the price or the stock changes."
OBJECTIVES_OF_WATCHES = (WATCH_PAGES, TRACK_PRICES)  # which make no title

# For each: its label, its depth, and the form's values.
STARTERS: dict[str, tuple[str, Depth, dict[str, Any]]] = {
    "competitors": (
        "Watch competitors",
        Depth.STANDARD,
        {
            "objective": "What have these competitors changed in their prices and products?",
            "table": "Company, Price (EUR), Latest product, Latest launch (date)\n"
            "First competitor\nSecond competitor",
            "repeat": "weekly",
            "run_now": True,
        },
    ),
    "literature": (
        "Review the literature",
        Depth.STANDARD,
        {
            "objective": "What does the research say about …?\n"
            "Where do the studies disagree, and what is still open?",
            "scholarly": True,
        },
    ),
    "decision": (
        "Decide from my notes",
        Depth.STANDARD,
        {
            "objective": "I have to decide whether to ….\n"
            "What do my notes say for it and against it?",
            "shape": "comparison",
        },
    ),
}
ADVICE = {
    "competitors": "Put your competitors' names into the table below, one on each line.",
    "literature": "Put your subject in place of the dots.",
    "decision": "Put your decision in place of the dots, and tick the box to share your notes.",
}
