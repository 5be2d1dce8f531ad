"""PowerPoint presentations: each slide's text, tables, chart data and speaker's notes."""

from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from filetext import grids, text, zips
from filetext.converters import Converted, left_out
from filetext.pages import Unreadable
from language.translation import gettext_noop

DAMAGED = gettext_noop("It is damaged or not a presentation. Open it and save it again as .pptx.")
MOST_TAGS = 1_000_000
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def read(data: bytes) -> Converted:
    if not find_spec("pptx"):
        raise Unreadable(
            gettext_noop(
                "PowerPoint files need the optional extra “documents”. Ask the operator to run "
                'pip install ".[documents]" in Nightbrief’s folder, or save it as a PDF.'
            )
        )
    import pptx

    unread: Counter[str] = Counter()
    with zips.office_file(data, damaged=DAMAGED, suffix=".pptx", most_tags=MOST_TAGS) as parts:
        slides = enumerate(pptx.Presentation(zips.packed(parts)).slides, 1)
        blocks = [block for number, slide in slides for block in _slide(number, slide, unread)]
    unread += zips.unread_in(parts)
    has_text = any(not block.startswith("## Slide ") or ":" in block for block in blocks)
    return Converted("", "\n\n".join(blocks) if has_text else "", left_out(unread))


def _slide(number: int, slide: Any, unread: Counter[str]) -> Iterator[str]:
    title = slide.shapes.title
    heading = " ".join(_frame(title.text_frame).split()) if title is not None else ""
    yield f"## Slide {number}: {heading}" if heading else f"## Slide {number}"
    yield from filter(None, _shapes([each for each in slide.shapes if each != title], unread))
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and (said := _frame(notes)):
        yield f"Speaker's notes: {said}"
    unread["equation"] += len(slide.element.xpath(".//*[local-name()='oMath']"))


def _shapes(shapes: Any, unread: Counter[str]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda each: (each.top or 0, each.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, unread)
        elif shape.has_text_frame:
            yield _frame(shape.text_frame)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False) and (table := _chart(shape.chart)):
            yield table
        elif not shape.element.tag.endswith("}cxnSp"):  # a line between shapes
            unread["picture" if shape.element.tag.endswith("}pic") else "diagram"] += 1


def _frame(frame: Any) -> str:
    lines = (
        "  " * paragraph.level + "".join(map(_run, paragraph._p)) for paragraph in frame.paragraphs
    )
    return "\n".join(line.rstrip() for line in lines if line.strip())


def _run(run: Any) -> str:
    if run.tag == f"{A}br":
        return " "
    words, style = run.findtext(f"{A}t") or "", run.find(f"{A}rPr")
    lift = 0 if style is None else float(style.get("baseline", "0").rstrip("%"))
    return text.raised(words) if lift > 0 else text.lowered(words) if lift < 0 else words


def _table(table: Any) -> str:
    rows = [
        [
            grids.Cell(_frame(cell.text_frame), cell.span_width, cell.span_height)
            for cell in row.cells
            if not cell.is_spanned
        ]
        for row in table.rows
    ]
    return grids.as_markdown(grids.lay_out(rows))


def _chart(chart: Any) -> str:
    """Empty for a kind whose points have no categories."""
    try:
        labels = [" ".join(label) for label in chart.plots[0].categories.flattened_labels]
        series = [(each.name, each.values) for plot in chart.plots for each in plot.series]
    except (IndexError, ValueError, NotImplementedError):
        return ""
    if not labels or any(len(values) != len(labels) for _, values in series):
        return ""
    title = _frame(chart.chart_title.text_frame) if chart.has_title else ""
    columns = [
        [title or "Chart", *labels],
        *([name, *("" if n is None else f"{n:.15g}" for n in values)] for name, values in series),
    ]
    return grids.as_markdown(zip(*columns, strict=True))
