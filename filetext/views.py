"""All that a visitor sees of a page, and where. It is stored, so new fields need defaults."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Self
from zlib import crc32

STRUCK = re.compile(r"~~(.+?)~~")


class Role(StrEnum):
    CONTENT = ""
    FRAME = "frame"  # menus, the header and the footer
    CARD = "card"  # one of several that lead from a product to others
    NOISE = "noise"  # marked as an advert, a suggestion, a counter or the like
    DATA = "data"  # what the page declares for programs, about its offer or its event


@dataclass(frozen=True)
class Box:
    """An element. `step` is its tag, its id and classes, and its rank among its like: p.price:0."""

    parent: int
    step: str


@dataclass(frozen=True)
class Line:
    """`text` is a line of `Page.text`'s format, with struck words between two tildes."""

    text: str
    box: int
    role: Role = Role.CONTENT
    label: int = -1  # the line that heads its card or its section
    header: int = -1  # the first row of its table
    is_disabled: bool = False  # as a button or an option


@dataclass(frozen=True)
class Price:
    text: str  # as it is written, with its bound and period
    amount: str  # a decimal number
    currency: str
    line: int
    per: str = ""
    is_bound: bool = False
    is_own: bool = False  # surely the selling price of the page's own product
    is_declared: bool = False  # the page's data gives it too
    is_reduced: bool = False  # it stands beside a struck one


@dataclass(frozen=True)
class View:
    lines: tuple[Line, ...] = field(default=(), repr=False)
    boxes: tuple[Box, ...] = field(default=(), repr=False)  # the first is the whole page
    subject: str = ""  # the name of its product, or its headline
    prices: tuple[Price, ...] = ()  # the likeliest first
    stock_line: int = -1
    is_in_stock: bool = False
    has_scripts: bool = False
    is_unfinished: bool = False  # it shows no price, and is empty, sells or has a place for one

    @classmethod
    def of_text(cls, text: str) -> Self:
        """For what is no HTML. A heading opens a box, and a line is known by its first words."""
        lines: list[Line] = []
        boxes, section, label, header = [Box(-1, "")], 0, -1, -1
        ranks: Counter[tuple[int, int]] = Counter()

        def add(parent: int, name: str) -> int:
            ranks[kind := (parent, crc32(name.encode()))] += 1
            boxes.append(Box(parent, f"{kind[1]}:{ranks[kind] - 1}"))
            return len(boxes) - 1

        for line in text.split("\n"):
            header = (len(lines) if header < 0 else header) if line.startswith("| ") else -1
            if is_a_heading := bool(re.match("#{1,6} ", line)):
                section = add(0, line)
            if line.strip("` "):
                name = line[2:].partition("|")[0] if header >= 0 else re.split(r": |\d", line)[0]
                above = -1 if is_a_heading else label
                lines.append(Line(line, add(section, name[:40]), label=above, header=header))
                label = len(lines) - 1 if is_a_heading else label
        return cls(tuple(lines), tuple(boxes))

    @property
    def own_price(self) -> Price | None:
        return self.prices[0] if self.prices and self.prices[0].is_own else None

    def needs_browser(self, *, is_a_shop: bool = False) -> bool:
        """Whether its scripts may add what it lacks. A shop's page must have its own price."""
        return self.has_scripts and (self.is_unfinished or (is_a_shop and not self.own_price))

    def words(self, line: int) -> str:
        """Without the marks of a heading or a list. Empty for -1."""
        return re.sub("^(?:#{1,6}|-) ", "", self.lines[line].text) if line >= 0 else ""

    def peers(self, box: int) -> int:
        """How many boxes only their rank tells from this one, itself included."""
        own = self.boxes[box]
        steps = (self.boxes[each].step for each in self.children[own.parent])
        return sum(each.rpartition(":")[0] == own.step.rpartition(":")[0] for each in steps)

    def lineage(self, box: int) -> list[int]:
        """From this box outwards."""
        found = [box]
        while 0 <= (parent := self.boxes[found[-1]].parent) < found[-1]:
            found.append(parent)
        return found

    def place(self, box: int) -> str:
        """Names a box so that it can be found in a later copy. The whole page has no name."""
        return "/".join(self.boxes[each].step for each in reversed(self.lineage(box)[:-1]))

    def box_at(self, place: str) -> int | None:
        """An element stays itself when it gains or loses a class, or moves with its id."""
        box = 0
        for step in filter(None, place.split("/")):
            fits = {each: _fit(step, self.boxes[each].step) for each in self.children[box]}
            if not any(fits.values()):
                tag, name, *_ = *re.split("[.:]", step), ""
                starts = (f"{tag}.{name}.", f"{tag}.{name}:")
                fits = {n: 1 for n, each in enumerate(self.boxes) if each.step.startswith(starts)}
                if not name.startswith("#") or len(fits) != 1:
                    return None
            box = max(fits, key=fits.__getitem__)
        return box

    @cached_property
    def children(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for number, box in enumerate(self.boxes):
            found[box.parent].append(number)
        return found


def _fit(wanted: str, given: str) -> float:
    (tag, *names, rank), (its_tag, *its_names, its_rank) = (
        re.split("[.:]", each) for each in (wanted, given)
    )
    if (tag, rank) != (its_tag, its_rank):
        return 0
    return len({*names} & {*its_names}) / len({*names, *its_names}) if names else not its_names
