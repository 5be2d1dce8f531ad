import io
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageColor

from research.engine.writing.drawing import MAX_BARS, Bar, bar_chart, line_chart
from research.reports.export import programs

TOKENS = Path(__file__).parents[3] / "static" / "tokens.css"
ACCENT = ImageColor.getrgb(re.search(r"--accent: (#\w+)", TOKENS.read_text())[1])
BARS = [
    Bar("Germany", 40, r"$\notmath{ to $40"),
    Bar("The United Kingdom of Great Britain and Northern Ireland " * 3, 20, "£20"),
    Bar("Россия", -10, "−10"),
]


def opened(png):
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")


def accent_spans(picture):
    """The left and right ends of the accent colour in each row that has it, from the top down."""
    other = ImageChops.difference(picture, Image.new("RGB", picture.size, ACCENT))
    mask = other.convert("L").point(lambda distance: 255 * (distance == 0))
    boxes = (mask.crop((0, y, mask.width, y + 1)).getbbox() for y in range(mask.height))
    return list(dict.fromkeys((box[0], box[2]) for box in boxes if box))


def has_white_edges(picture):
    ink = ImageChops.invert(picture).getbbox()
    return min(ink[0], ink[1], picture.width - ink[2], picture.height - ink[3]) > 10


@pytest.fixture(scope="module")
def drawn():
    return bar_chart("Grants", "EUR", BARS)


def test_bars_are_in_order_and_to_scale_from_zero(drawn):
    picture = opened(drawn)

    (zero, forty), (also_zero, twenty), (minus_ten, _) = accent_spans(picture)

    assert (picture.width, zero) == (1400, also_zero)
    assert (forty - zero) / (twenty - zero) == pytest.approx(2, rel=0.03)
    assert (forty - zero) / (zero - minus_ten) == pytest.approx(4, rel=0.03)
    assert has_white_edges(picture)


def test_the_picture_is_the_same_without_a_cache_and_with_other_preferences(
    drawn, tmp_path, monkeypatch
):
    preferences = tmp_path / "matplotlibrc"
    preferences.write_text("figure.facecolor: black\ntext.usetex: True\n")
    monkeypatch.setenv("MATPLOTLIBRC", str(preferences))
    monkeypatch.setenv("MPLCONFIGDIR", str(preferences / "cannot-be-made"))

    assert bar_chart("Grants", "EUR", BARS) == drawn


def test_a_rising_series_ends_at_the_top_right():
    points = [Bar(f"January {2000 + year}", year - 5, f"{year - 5} GW") for year in range(30)]

    picture = opened(line_chart("Capacity", "", points))

    spans = accent_spans(picture)
    assert spans[0][0] > picture.width * 0.8 > picture.width * 0.2 > spans[-1][1]
    assert has_white_edges(picture)


@pytest.mark.parametrize(
    ("draw", "bars"),
    [
        (bar_chart, [Bar("日本", 1, "1")]),
        (bar_chart, []),
        (bar_chart, [Bar("Denmark", float("nan"), "?")]),
        (bar_chart, BARS[:1] * (MAX_BARS + 1)),
        (line_chart, BARS[:1]),
    ],
)
def test_what_would_be_illegible_is_not_drawn(draw, bars):
    assert draw("Grants", "EUR", bars) is None


def test_there_is_no_chart_when_time_runs_out(monkeypatch):
    monkeypatch.setattr(programs, "TIME_LIMIT_SECONDS", 0)

    assert bar_chart("Grants", "EUR", BARS) is None


def test_there_is_no_chart_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)

    assert bar_chart("Grants", "EUR", BARS) is None


def test_the_caller_never_imports_matplotlib():
    script = (
        "import sys; from research.engine.writing.drawing import Bar, bar_chart;"
        "print(bool(bar_chart('Zeros', '', [Bar('A', 0, '0')])), 'matplotlib' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"True", b"False"]
