"""Recognises the text in a picture. Only the child process for scans loads this."""

import base64
import io
import math
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
import rapidocr
from PIL import Image, ImageOps

from filetext import causes, pdf_tables, text
from filetext.pages import Page, Unreadable
from filetext.pdf_paragraphs import Line, write_pages
from filetext.scans import Scan, Spot
from language import dates
from language.translation import gettext_noop

MAX_PIXELS = 64_000_000
READ_PIXELS = 3_000_000  # an A4 page at 175 dots to the inch
DETECT_PIXELS = 1_200_000  # finding lines takes most of the time and memory, and needs less detail
SMALL_PIXELS = 500_000
LEAST_SIDE, MAX_SIDE = 20, 8000
LINE_POINTS = 12  # the size that a page's usual line is taken to have
SHOWN_PIXELS = 1_500_000
LEAST_LETTERS = 8
LEAST_CONTRAST = 16
# A script that the model does not know comes out as letters of which it is unsure.
LEAST_LINE_SCORE, LEAST_PAGE_SCORE = 0.5, 0.9
# These come in the library's wheel. Once they are named, it fetches nothing.
MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}


def read_picture(data: bytes, url: str) -> Page:
    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]) as file:
            if file.width * file.height > MAX_PIXELS:
                raise Unreadable(
                    gettext_noop("It has more than %(count)s million pixels."),
                    count=MAX_PIXELS // 1_000_000,
                )
            scale = scale_for(*file.size)
            file.draft("RGB", (math.ceil(file.width * scale), math.ceil(file.height * scale)))
            picture = _on_white(ImageOps.exif_transpose(file))
    except (OSError, ValueError, SyntaxError):
        raise Unreadable(causes.DAMAGED) from None
    enlarged = min(2, max(1, scale_for(*picture.size, SMALL_PIXELS)))
    lines, scan = recognise(_scaled(picture, min(enlarged, scale_for(*picture.size))), 1)
    if scan is None:
        raise Unreadable(causes.NOT_RECOGNISED)
    blocks, _ = write_pages([lines])
    return Page(url, text.file_name(url), "\n\n".join(blocks), scans=(scan,))


def scale_for(width: float, height: float, pixels: int = READ_PIXELS) -> float:
    return min(math.sqrt(pixels / max(width * height, 1)), MAX_SIDE / max(width, height, 1))


def recognise(picture: Image.Image, number: int) -> tuple[list[Line], Scan | None]:
    corners, crops = _detect(picture)
    if turn := _turn(corners, crops):
        picture = picture.rotate(turn, expand=True)
        corners, crops = _detect(picture)
    if not crops:
        return [], None
    read = _engine().recognize_txt(crops)
    words = [dates.spaced(text.one_line(each)) for each in read.txts or ()]
    kept = [n for n, each in enumerate(words) if each and read.scores[n] >= LEAST_LINE_SCORE]
    letters = sum(len(words[n]) for n in kept)
    sure = sum(len(words[n]) * read.scores[n] for n in kept)
    if letters < LEAST_LETTERS or sure < LEAST_PAGE_SCORE * letters:
        return [], None
    shown = _scaled(picture, min(1, scale_for(*picture.size, SHOWN_PIXELS)))
    slant = _slant(corners[kept])
    size = median(float(np.linalg.norm(corners[n][3] - corners[n][0])) for n in kept)
    spots = {
        _line(words[n], corners[n] * LINE_POINTS / size, slant): _spot(
            words[n], corners[n] * shown.width / picture.width
        )
        for n in kept
    }
    rows = [row for column in _columns(list(spots)) for row in pdf_tables.rows_of(column)]
    shown.save(webp := io.BytesIO(), "WEBP", quality=50)
    in_order = tuple(spots[piece] for row in rows for piece in row)
    scan = Scan(number, *shown.size, base64.b64encode(webp.getvalue()).decode(), in_order)
    return pdf_tables.arrange([_cells(row) for row in rows]), scan


@cache
def _engine() -> rapidocr.RapidOCR:
    folder = Path(rapidocr.__file__).with_name("models")
    threads = min(4, max(1, (os.cpu_count() or 1) // 2))
    params: dict[str, object] = {f"{k}.model_path": str(folder / v) for k, v in MODELS.items()}
    params |= {"Global.use_vertical_padding": False, "Det.limit_side_len": 32}
    params |= {"Rec.rec_batch_num": 1, "EngineConfig.onnxruntime.intra_op_num_threads": threads}
    return rapidocr.RapidOCR(params=params)


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode == "I;16":  # converting would cut the values off, and not scale them
        picture = picture.point(lambda value: value / 256)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    white, picture = Image.new("RGB", picture.size, "white"), picture.convert("RGBA")
    white.paste(picture, mask=picture)
    return white


def _scaled(picture: Image.Image, scale: float) -> Image.Image:
    return picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)))


def _detect(picture: Image.Image) -> tuple[np.ndarray, list[np.ndarray]]:
    """The four corners of each line, and its cutting, which is turned if it is upright."""
    small = _scaled(picture, min(1, scale_for(*picture.size, DETECT_PIXELS)))
    nothing: tuple[np.ndarray, list[np.ndarray]] = np.empty((0, 4, 2)), []
    # The library would blow a thin picture up, and take seconds over a blank one.
    if min(small.size) < LEAST_SIDE or np.ptp(np.asarray(small.convert("L"))) < LEAST_CONTRAST:
        return nothing
    try:
        _, found = _engine().detect_and_crop(_pixels(small), {})
    except rapidocr.main.RapidOCRError:
        return nothing
    corners = (found.boxes * np.divide(picture.size, small.size)).astype(np.float32)
    return corners, _engine().crop_text_regions(_pixels(picture), corners)


def _pixels(picture: Image.Image) -> np.ndarray:
    """Blue first, as the models expect."""
    return np.ascontiguousarray(np.asarray(picture.convert("RGB"))[:, :, ::-1])


def _turn(corners: np.ndarray, crops: list[np.ndarray]) -> int:
    """The degrees by which the page must be turned to the left."""
    if not crops:
        return 0
    widths, heights = np.ptp(corners, axis=1).T
    longest = sorted(crops, key=lambda crop: crop.shape[0] / crop.shape[1])[:15]
    # The start of a line, since a whole one would be squeezed beyond recognition.
    starts = [crop[:, : 4 * crop.shape[0]] for crop in longest]
    votes = [label == "180" for label, _ in _engine().cls_and_rotate(starts)[1].cls_res or ()]
    return 90 * bool(heights.sum() > widths.sum()) + 180 * (2 * sum(votes) > len(votes))


def _slant(corners: np.ndarray) -> float:
    across, down = (corners[:, 1] - corners[:, 0]).T
    is_long = across >= np.median(across)
    return float(np.median(np.arctan2(down[is_long], across[is_long])))


def _line(words: str, corners: np.ndarray, slant: float) -> Line:
    """As on a straight page of a PDF."""
    x, y = corners.T
    across, up = (
        x * math.cos(slant) + y * math.sin(slant),
        x * math.sin(slant) - y * math.cos(slant),
    )
    left, right, bottom = map(float, (across.min(), across.max(), up.mean()))
    return Line(words, left, right, bottom, LINE_POINTS, is_recognised=True)


def _spot(words: str, corners: np.ndarray) -> Spot:
    x, y, width, height = map(int, (*corners.min(axis=0), *np.ptp(corners, axis=0)))
    return Spot(words, x, y, width, height)


def _columns(lines: list[Line]) -> list[list[Line]]:
    """Parts the page where running text stands on both sides of a gutter."""
    wordy = [line for line in lines if pdf_tables.is_wordy(line)]

    def beside(x: float) -> int:
        left, right = sum(e.right <= x for e in wordy), sum(e.left >= x for e in wordy)
        return min(left, right) - (len(wordy) - left - right)

    gutter = max((line.right for line in wordy), key=beside, default=0)
    if beside(gutter) < 4:
        return [lines]
    parts: list[list[Line]] = [[], []]
    for line in sorted(lines, key=lambda each: -each.bottom):
        if line.left < gutter < line.right - line.size:
            parts += [[line], [], []]
        else:
            parts[-1 if line.left >= gutter else -2].append(line)
    return [
        c for part in parts if part for c in (_columns(part) if len(part) < len(lines) else [part])
    ]


def _cells(row: list[Line]) -> list[Line]:
    cells = row[:1]
    for piece in row[1:]:
        if piece.left - cells[-1].right < piece.size / 2:
            cells[-1] = replace(cells[-1], text=f"{cells[-1].text} {piece.text}", right=piece.right)
        else:
            cells.append(piece)
    return cells
