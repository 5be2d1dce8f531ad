"""Draws a chart. This is a script, because only a process of its own can be stopped in time.

It reads the chart as JSON from standard input and writes a PNG to standard output. It writes
nothing if the font lacks one of the chart's letters.
"""

import io
import json
import math
import sys
import textwrap
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, MUTED, EDGE, ACCENT = "#1f2430", "#5b6270", "#8b8f98", "#31519b"  # as in static/tokens.css
FONT = "DejaVu Sans"  # matplotlib brings it along, so every machine draws the same picture
WIDTH_INCHES, DPI = 8, 175
LINE_INCHES = 0.19
CHARACTERS_ACROSS = 76  # of a label's size, in the width of a line chart
STYLE: Any = {
    "font.family": FONT,
    "font.size": 10.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": EDGE,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.spines.bottom": False,
    "xtick.color": EDGE,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "ytick.major.size": 0,
    "ytick.major.pad": 8,
}


def plot(chart: dict[str, Any]) -> bytes:
    bars = chart["bars"]
    words = [chart["title"], chart["unit"], *(bar["label"] + bar["shown"] for bar in bars)]
    if not _has_glyphs("".join(words)):
        return b""
    matplotlib.rcdefaults()  # an operator's matplotlibrc must not change the picture
    matplotlib.rcParams.update(STYLE)
    figure = Figure(dpi=DPI, layout="constrained")
    draw = _draw_bars if chart["kind"] == "bar" else _draw_line
    height = draw(figure.add_subplot(), bars)
    _add_heading(figure, chart["title"], chart["unit"], height)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def _draw_bars(axes: Axes, bars: list[dict[str, Any]]) -> float:
    """Returns the height that they need, in inches."""
    labels = [_wrap(bar["label"], 28, 3) for bar in bars]
    values = [bar["value"] for bar in bars]
    shown = [_wrap(bar["shown"], 20, 2) for bar in bars]
    row = 0.22 + LINE_INCHES * max(map(_lines, labels + shown))
    axes.barh(range(len(bars)), values, height=0.26 / row, color=ACCENT)
    # Right of the baseline there is always room, also beside a negative bar.
    for position, (value, words) in enumerate(zip(values, shown, strict=True)):
        _write(axes, words, (max(value, 0), position), (6, 0), ha="left", va="center")
    axes.axvline(0, color=EDGE, linewidth=0.8, clip_on=False)
    axes.set_yticks(range(len(bars)), labels)
    axes.set_xticks([])
    axes.set_ylim(len(bars) - 0.5, -0.5)
    axes.set_xlim(min(0, *values), max(0, *values) if any(values) else 1)
    return row * len(bars) + 0.1


def _draw_line(axes: Axes, points: list[dict[str, Any]]) -> float:
    """Returns the height that it needs, in inches. Where points crowd, some go unlabelled."""
    values = [point["value"] for point in points]
    shown = [_wrap(point["shown"], 16, 2) for point in points]
    marked = _spaced(shown)
    axes.plot(values, color=ACCENT, linewidth=2, marker="o", markersize=5, markevery=marked)
    for position in marked:
        value, neighbours = values[position], values[max(0, position - 1) : position + 2]
        is_dip = value == min(neighbours) < max(neighbours)
        side = "center"
        if min(neighbours) < value < max(neighbours):  # on a slope, the line would cross the words
            side = "right" if neighbours[0] < value else "left"
        offset, edge = ((0, -8), "top") if is_dip else ((0, 7), "bottom")
        _write(axes, shown[position], (position, value), offset, ha=side, va=edge)
    labels = [_wrap(point["label"], 12, 3) for point in points]
    axes.set_xticks(_spaced(labels), [labels[position] for position in _spaced(labels)])
    axes.axhline(0, color=EDGE, linewidth=0.8)
    axes.set_yticks([0], ["0"])
    low, high = min(0, *values), max(0, *values)
    margin = (high - low or 1) * 0.07 * (1 + max(map(_lines, shown)))
    axes.set_ylim(min(0, min(values) - margin), high + margin)
    axes.set_xlim(-0.5, len(points) - 0.5)
    return 3.4 + LINE_INCHES * max(map(_lines, labels))


def _add_heading(figure: Figure, title: str, unit: str, chart_inches: float) -> None:
    title, unit = _wrap(title, 62, 3), _wrap(unit, 80, 1)
    margin = 0.25
    unit_top = margin + 0.25 * _lines(title)
    heading = unit_top + 0.25 * _lines(unit) + 0.1
    height = heading + chart_inches + margin
    figure.set_size_inches(WIDTH_INCHES, height)
    left = margin / WIDTH_INCHES
    figure.text(left, 1 - margin / height, title, size=13, weight="bold", va="top")
    figure.text(left, 1 - (unit_top + 0.03) / height, unit, color=MUTED, va="top")
    area = (left, margin / height, 1 - 2 * left, chart_inches / height)
    figure.set_layout_engine("constrained", rect=area)
    figure.draw_without_rendering()  # the layout needs two passes to fit the longest figure


def _write(
    axes: Axes, words: str, at: tuple[float, float], offset: tuple[int, int], **style: Any
) -> None:
    axes.annotate(words, at, offset, textcoords="offset points", annotation_clip=False, **style)


def _spaced(labels: list[str]) -> list[int]:
    """The positions whose labels fit side by side. The last is always among them."""
    widest = max(len(line) for label in labels for line in label.split("\n"))
    step = math.ceil(len(labels) * (widest + 1.5) / CHARACTERS_ACROSS)
    return list(range(len(labels) - 1, -1, -step))


def _wrap(words: str, width: int, lines: int) -> str:
    return textwrap.fill(" ".join(words.split()), width, max_lines=lines, placeholder="…")


def _lines(words: str) -> int:
    return len(words.splitlines())


def _has_glyphs(words: str) -> bool:
    letters = set(map(ord, "".join(words.split())))
    for weight in ("normal", "bold"):
        path = font_manager.findfont(font_manager.FontProperties(family=FONT, weight=weight))
        if not letters <= font_manager.get_font(path).get_charmap().keys():
            return False
    return True


if __name__ == "__main__":
    sys.stdout.buffer.write(plot(json.load(sys.stdin)))
