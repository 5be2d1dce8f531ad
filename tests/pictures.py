"""Scans and photographs of known words."""

import io

from PIL import Image, ImageDraw, ImageFont

INVOICE = ["The heat pump in Alder was mended on Monday.", "", "The invoice comes to 4,280 euros."]


def picture(lines=INVOICE, width=600):
    """A tab starts the right half."""
    image = Image.new("RGB", (width, 60 + 30 * len(lines)), "white")
    for row, line in enumerate(lines):
        for column, words in enumerate(line.split("\t")):
            place = (20 + column * width // 2, 30 + 30 * row)
            ImageDraw.Draw(image).text(place, words, "black", ImageFont.load_default(22))
    return image


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def scanned(*pages):
    first, *rest = map(picture, pages)
    return saved(first, "PDF", save_all=True, append_images=rest)
