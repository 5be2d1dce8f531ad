"""A page as the engine keeps it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from filetext.pages import Page
from language.translation import gettext_noop
from research.engine.sources.contract import Paper


class Remark(StrEnum):
    RETRACTED = gettext_noop("retracted")
    PREPRINT = gettext_noop("preprint")
    ABSTRACT_ONLY = gettext_noop("abstract only")
    RECOGNISED = gettext_noop("text recognised from a scan")


@dataclass(frozen=True)
class Document:
    """A snapshot. It is stored, so new fields need defaults."""

    page: Page
    retrieved_at: datetime
    remarks: tuple[Remark, ...] = ()
    is_own: bool = False  # the person named its address
    record_id: str = ""  # where it is one of the person's notes
    is_from_the_library: bool = False  # its address is this site's, which no model is told
    is_attached: bool = False  # a file that came with the brief. It has no address.
    paper: Paper | None = None  # what a scholarly index says of it


def remarks_on(paper: Paper) -> list[Remark]:
    holds = {Remark.RETRACTED: paper.is_retracted, Remark.PREPRINT: paper.is_preprint}
    return [remark for remark in holds if holds[remark]]
