"""A bar chart as a PNG."""

import base64
import io
import threading
from functools import cache

from PIL import Image, ImageDraw

# It is drawn at twice its size, since Pillow smooths no edges.
WIDTH, HEIGHT = 2400, 1120
MARGIN, TOP, BASELINE = 140, 80, 940
BAR_WIDTH, CORNER, LINE = 300, 28, 4
GRID, INK, BAR, BEST_BAR = "#e6e9f0", "#545e76", "#a8b4f0", "#4f5cd6"
NUMERALS = ("I", "II", "III", "IV")
_drawing = threading.Lock()


def draw_base64(scores: tuple[int, ...]) -> str:
    with _drawing:  # or runs that finish together would each miss the cache
        return _drawn(scores)


@cache
def _drawn(scores: tuple[int, ...]) -> str:
    image = Image.new("RGB", (WIDTH, HEIGHT), "white")
    draw = ImageDraw.Draw(image)
    for level in map(_level, range(20, 101, 20)):
        draw.line((MARGIN, level, WIDTH - MARGIN, level), GRID, LINE)
    slot = (WIDTH - 2 * MARGIN) // len(scores)
    for index, score in enumerate(scores):
        middle = MARGIN + slot * index + slot // 2
        bar = (middle - BAR_WIDTH // 2, _level(score), middle + BAR_WIDTH // 2, BASELINE)
        colour = BEST_BAR if score == max(scores) else BAR
        draw.rounded_rectangle(bar, CORNER, colour, corners=(True, True, False, False))
        draw.text((middle, BASELINE + 56), NUMERALS[index], INK, anchor="mt", font_size=72)
    draw.line((MARGIN, BASELINE, WIDTH - MARGIN, BASELINE), INK, LINE)
    image.reduce(2).save(png := io.BytesIO(), "PNG")
    return base64.b64encode(png.getvalue()).decode()


def _level(score: int) -> int:
    return BASELINE - (BASELINE - TOP) * score // 100
