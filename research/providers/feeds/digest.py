"""What a scan found, and the report that is written from it."""

from dataclasses import asdict, dataclass
from typing import Self

from research.providers.contract import Json
from research.reports.content import Content, Source, Unread, marker
from research.reports.escaping import escape

IN_FULL = 10
UNCLEAR = (
    "The time frame “{}” was not understood, and so not applied. A feed scan takes one such as "
    "“last 7 days” or “since 1 March 2026”."
)


@dataclass(frozen=True)
class Entry:
    title: str
    url: str | None
    publisher: str
    also: list[str]
    date: str
    summary: str
    is_old: bool = False


@dataclass(frozen=True)
class Dead:
    name: str
    cause: str
    url: str = ""


@dataclass(frozen=True)
class Digest:
    title: str
    feeds: int
    items: int
    repeats: int
    matches: list[Entry]
    more_matches: int
    others: list[Entry]
    more_others: int
    dead: list[Dead]
    keys: list[str]
    unwanted: int = 0
    unclear_time_frame: str = ""

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, raw: Json) -> Self:
        nested: Json = {
            "matches": [Entry(**entry) for entry in raw["matches"]],
            "others": [Entry(**entry) for entry in raw["others"]],
            "dead": [Dead(**dead) for dead in raw["dead"]],
        }
        return cls(**raw | nested)


def write(digest: Digest) -> Content:
    entries = list(enumerate([*digest.matches, *digest.others], 1))
    matches, others = entries[: len(digest.matches)], entries[len(digest.matches) :]
    blocks = [f"# {escape(digest.title) or 'Feed scan'}", _opening(digest)]
    if matches:
        blocks.append("## Top stories")
    for number, entry in matches[:IN_FULL]:
        blocks.append(f"### {escape(entry.title)}")
        if entry.summary:
            blocks.append(f"*{_byline(entry)}*")
            blocks.append(f"{escape(entry.summary)} {marker([number])}")
        else:
            blocks.append(f"*{_byline(entry)}* {marker([number])}")
    if matches[IN_FULL:]:
        blocks += ["## More matches", _headlines(matches[IN_FULL:])]
    if digest.more_matches:
        blocks.append(f"Held for the next scan: {_count(digest.more_matches, 'weaker item')}.")
    if others:
        note = "These share no word with the objective, but may still matter."
        blocks += ["## Also in your feeds", note, _headlines(others)]
    if digest.more_others:
        blocks.append(f"Not listed: {_count(digest.more_others, 'older item')}.")
    if digest.dead:
        lines = (f"- **{escape(dead.name)}**: {escape(dead.cause)}" for dead in digest.dead)
        blocks += ["## Feeds that could not be read", "\n".join(lines)]
    sources = tuple(Source(number, entry.url, entry.title) for number, entry in entries)
    return Content(
        "\n\n".join(blocks) + "\n",
        sources,
        notices=(UNCLEAR.format(unclear),) if (unclear := digest.unclear_time_frame) else (),
        unread=tuple(Unread(dead.name, dead.cause, dead.url) for dead in digest.dead),
        asides=(*(n for n, entry in matches if entry.is_old), *(n for n, _ in others)),
    )


def explain_failure(digest: Digest) -> str:
    if not digest.feeds:
        return (
            "There are no feeds to scan. Add a feed or a site to the mission. A news search also "
            "needs DEFAULT_FEEDS to be set, and an objective that names a subject."
        )
    causes = " ".join(f"{dead.name}: {dead.cause}" for dead in digest.dead[:5])
    rest = f" And {len(digest.dead) - 5} more." if digest.dead[5:] else ""
    return f"No feed could be read. {causes}{rest}"


def _opening(digest: Digest) -> str:
    old = sum(entry.is_old for entry in digest.matches)
    if new := len(digest.matches) - old:
        verdict = f"{_count(new, 'new item')} {'matches' if new == 1 else 'match'} the objective."
    elif old or digest.others:
        verdict = "No new item matches the objective."
    else:
        verdict = "Nothing new in the feeds that could be read." if digest.dead else "Nothing new."
    if old:
        verdict += f" Older matches, listed for the first time: {old}."
    read = f"The scan read {_count(digest.items, 'item')}"
    read += f" from {_count(digest.feeds - len(digest.dead), 'feed')}"
    if digest.repeats:
        read += f" and left out {digest.repeats} reported before"
    dead = f" {_count(len(digest.dead), 'feed')} could not be read." if digest.dead else ""
    if digest.unwanted:
        dead += f" Outside the time frame or the sources wanted: {digest.unwanted}."
    return f"{verdict} {read}.{dead}"


def _headlines(entries: list[tuple[int, Entry]]) -> str:
    return "\n".join(
        f"- {escape(entry.title)} — *{_byline(entry)}* {marker([number])}"
        for number, entry in entries
    )


def _byline(entry: Entry) -> str:
    also = f"also in {', '.join(entry.also)}" if entry.also else ""
    age = "not recent" if entry.is_old else ""
    return escape(" · ".join(filter(None, (entry.publisher, entry.date, age, also))))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
