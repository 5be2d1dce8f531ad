"""Charts as PNG pictures. A child process draws them, so no worker carries matplotlib."""

import importlib.util
import logging
import math
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from research.reports.export import programs
from research.reports.export.document import ExportError

logger = logging.getLogger(__name__)

MAX_BARS = 40
PLOTTER = Path(__file__).with_name("plotter.py")


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    shown: str  # the value as its source writes it


def bar_chart(title: str, unit: str, bars: Sequence[Bar]) -> bytes | None:
    """Horizontal bars, from the top down. None if they cannot be drawn legibly, or at all."""
    return _draw("bar", title, unit, bars)


def line_chart(title: str, unit: str, bars: Sequence[Bar]) -> bytes | None:
    """A series over time, evenly spaced in the order given. None as for `bar_chart`."""
    return _draw("line", title, unit, bars) if len(bars) > 1 else None


def _draw(kind: str, title: str, unit: str, bars: Sequence[Bar]) -> bytes | None:
    is_drawable = 0 < len(bars) <= MAX_BARS and all(math.isfinite(bar.value) for bar in bars)
    if not is_drawable or importlib.util.find_spec("matplotlib") is None:
        return None
    chart = {"kind": kind, "title": title, "unit": unit, "bars": [asdict(bar) for bar in bars]}
    try:
        # -P keeps this package's modules from hiding libraries of the same name.
        return programs.run([sys.executable, "-P", str(PLOTTER)], chart) or None
    except ExportError:
        logger.warning("a chart could not be drawn")
        return None
