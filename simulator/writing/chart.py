"""A bar chart as a PNG. Its labels are Roman numerals because those need no font."""

import base64
import math
import struct
import zlib
from functools import cache

Colour = tuple[int, int, int]
Point = tuple[float, float]

WIDTH, HEIGHT = 1200, 560
MARGIN, TOP, BASELINE = 70, 40, 470
BAR_WIDTH, CORNER = 150, 14
WHITE, GRID, INK = (255, 255, 255), (230, 233, 240), (84, 94, 118)
BAR, BEST_BAR = (168, 180, 240), (79, 92, 214)
NUMERALS = ("I", "II", "III", "IV")
LETTER_WIDTHS = {"I": 0, "V": 22}
LETTER_HEIGHT, LETTER_GAP = 26, 11


class Canvas:
    def __init__(self) -> None:
        self.rows = [bytearray(bytes(WHITE) * WIDTH) for _ in range(HEIGHT)]

    def fill(self, left: int, top: int, right: int, bottom: int, colour: Colour) -> None:
        for row in self.rows[top:bottom]:
            row[left * 3 : right * 3] = bytes(colour) * (right - left)

    def stroke(self, start: Point, end: Point, radius: float, colour: Colour) -> None:
        """A line with round ends and smooth edges."""
        (x0, y0), (x1, y1) = start, end
        dx, dy = x1 - x0, y1 - y0
        for y in range(int(min(y0, y1) - radius - 1), int(max(y0, y1) + radius + 2)):
            for x in range(int(min(x0, x1) - radius - 1), int(max(x0, x1) + radius + 2)):
                px, py = x + 0.5 - x0, y + 0.5 - y0
                along = min(1.0, max(0.0, (px * dx + py * dy) / (dx * dx + dy * dy)))
                cover = min(1.0, radius + 0.5 - math.hypot(px - along * dx, py - along * dy))
                if cover > 0:
                    self._blend(x, y, colour, cover)

    def _blend(self, x: int, y: int, colour: Colour, cover: float) -> None:
        row = self.rows[y]
        for index, value in enumerate(colour, x * 3):
            row[index] = round(row[index] + (value - row[index]) * cover)

    def png(self) -> bytes:
        header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
        pixels = zlib.compress(b"".join(b"\0" + row for row in self.rows))
        chunks = (b"IHDR" + header, b"IDAT" + pixels, b"IEND")
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in chunks
        )


@cache
def draw_base64(scores: tuple[int, ...]) -> str:
    canvas = Canvas()
    for score in range(20, 101, 20):
        canvas.fill(MARGIN, _level(score), WIDTH - MARGIN, _level(score) + 2, GRID)
    slot = (WIDTH - 2 * MARGIN) // len(scores)
    for index, score in enumerate(scores):
        middle = MARGIN + slot * index + slot // 2
        _bar(canvas, middle, _level(score), BEST_BAR if score == max(scores) else BAR)
        _label(canvas, middle, NUMERALS[index])
    canvas.fill(MARGIN, BASELINE, WIDTH - MARGIN, BASELINE + 2, INK)
    return base64.b64encode(canvas.png()).decode()


def _level(score: int) -> int:
    return BASELINE - (BASELINE - TOP) * score // 100


def _bar(canvas: Canvas, middle: int, top: int, colour: Colour) -> None:
    left, right = middle - BAR_WIDTH // 2, middle + BAR_WIDTH // 2
    canvas.stroke((left + CORNER, top + CORNER), (right - CORNER, top + CORNER), CORNER, colour)
    canvas.fill(left, top + CORNER, right, BASELINE, colour)


def _label(canvas: Canvas, middle: int, numeral: str) -> None:
    width = sum(LETTER_WIDTHS[letter] for letter in numeral) + LETTER_GAP * (len(numeral) - 1)
    x, top = middle - width / 2, BASELINE + 28
    for letter in numeral:
        across = LETTER_WIDTHS[letter]
        for start in {x, x + across}:
            canvas.stroke((start, top), (x + across / 2, top + LETTER_HEIGHT), 2, INK)
        x += across + LETTER_GAP
