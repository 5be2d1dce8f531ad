"""Which parts of a watched page count: as the page is marked up, or as the person has said."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from filetext.views import Role, View


@dataclass(frozen=True)
class Part:
    """A person's choice. It is stored, so new fields need defaults."""

    page: str  # the key of a watched page
    place: str = field(repr=False)  # empty for the whole page
    is_told: bool
    name: str = field(default="", repr=False)  # its first words
    peers: int = 1  # the boxes like it, itself included

    @property
    def is_a_confirmation(self) -> bool:
        """It says that the page is the real one, and nothing about what counts on it."""
        return self.is_told and not self.place


def confirmed(parts: Sequence[Part]) -> set[str]:
    """The keys of pages. Picking a part confirms one too."""
    return {each.page for each in parts if each.is_told}


class Choices:
    """Where a part cannot be told from its neighbours any more, more is told and never less."""

    def __init__(self, view: View, parts: Sequence[Part]) -> None:
        self.view = view
        self.of_box: dict[int, bool] = {}
        for part in sorted((e for e in parts if not e.is_a_confirmation), key=lambda e: e.is_told):
            place, box = part.place, view.box_at(part.place)
            is_sure = box is not None and (not place or view.peers(box) == part.peers)
            while part.is_told and not is_sure:
                box = view.box_at(place := place.rpartition("/")[0])
                is_sure = box is not None
            if is_sure and box is not None:
                self.of_box[box] = part.is_told
        self.lines_in: dict[int, list[int]] = defaultdict(list)
        for number, line in enumerate(view.lines):
            for each in view.lineage(line.box):
                self.lines_in[each].append(number)

    def about(self, line: int) -> bool | None:
        """Whether it is to be told. A large part that was picked still has its adverts."""
        own = self.view.lines[line]
        box = next((each for each in self.view.lineage(own.box) if each in self.of_box), None)
        if box is None or not self.of_box[box]:
            return None if box is None else False
        roles = (self.view.lines[each].role for each in self.lines_in[box])
        return True if box == own.box or all(roles) else None

    def is_told(self, line: int) -> bool:
        said = self.about(line)
        return self.view.lines[line].role in (Role.CONTENT, Role.DATA) if said is None else said


def undone(parts: Sequence[Part], page: str, place: str, *, is_a_rows: bool) -> tuple[Part, ...]:
    """Without one choice. The rest of a page is ignored only for a picked part, or for a row."""
    kept = [each for each in parts if (each.page, each.place) != (page, place)]
    if not is_a_rows and not any(each.page == page and each.is_told for each in kept):
        kept = [each for each in kept if each.page != page or each.place]
    return tuple(kept)
