"""What goes into an export, and what comes out."""

import base64
from dataclasses import dataclass
from datetime import date

from plumbing.errors import Refusal
from research.reports import wording
from research.reports.content import Chart, Content
from research.reports.overlay import NOTHING, Overlay
from research.reports.tree import Tree, parse
from research.reports.wording import Wording


@dataclass(frozen=True)
class Document:
    """`title` is used if the text has none. `notices` are printed above the text."""

    title: str
    content: Content
    charts: tuple[Chart, ...]
    byline: str
    notices: tuple[str, ...] = ()
    language: str = ""  # an ISO 639-1 code, where it is known
    overlay: Overlay = NOTHING
    day: date | None = None

    def tree(self) -> Tree:
        tree = parse(self.content, len(self.charts))
        self.overlay.lay_over(tree.body, self.content, self.wording)
        return tree

    @property
    def wording(self) -> Wording:
        return wording.of(self.language)


@dataclass(frozen=True)
class Exported:
    """`suffix` includes its dot."""

    mime: str
    suffix: str
    data: bytes


class ExportError(Refusal):
    """The message tells the person what to do."""


def data_uri(chart: Chart) -> str:
    return f"data:{chart.mime};base64,{base64.b64encode(chart.data).decode()}"
