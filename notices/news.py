"""The findings that a notice may carry, for the addresses that asked for them. It is stored."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Item:
    """`sentence` says all of it in one line. `pieces` are its words, with "del", "ins" or ""."""

    kind: str
    text: str = field(repr=False)
    sentence: str = field(repr=False)
    old: str = field(default="", repr=False)
    new: str = field(default="", repr=False)
    url: str = field(default="", repr=False)
    pieces: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class News:
    summary: str = field(repr=False)
    changed: bool
    items: tuple[Item, ...] = ()
    more: int = 0  # items that were left out for their number
    unread: tuple[str, ...] = field(default=(), repr=False)
    unconfirmed: tuple[str, ...] = field(default=(), repr=False)  # a question for each page
