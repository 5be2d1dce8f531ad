"""What a scan found, and the report that is written from it."""

from dataclasses import dataclass, field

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
    retellings: list["Entry"] = field(default_factory=list)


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
    more_news: int = 0  # among `more_matches`
    retold: list[Entry] = field(default_factory=list)


def write(digest: Digest) -> Content:
    entries = list(enumerate([*digest.matches, *digest.others, *digest.retold], 1))
    matches, rest = entries[: len(digest.matches)], entries[len(digest.matches) :]
    others, retold = rest[: len(digest.others)], rest[len(digest.others) :]

    def retellings(entry: Entry, indent: str = "") -> list[str]:
        """Each becomes a source, after those of the stories."""
        numbered = list(enumerate(entry.retellings, len(entries) + 1))
        entries.extend(numbered)
        return [indent + _headline(*each) for each in numbered]

    def headlines(listed: list[tuple[int, Entry]]) -> str:
        lines = ([_headline(n, entry), *retellings(entry, "    ")] for n, entry in listed)
        return "\n".join(line for each in lines for line in each)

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
        if entry.retellings:
            blocks.append("\n".join(retellings(entry)))
    if matches[IN_FULL:]:
        blocks += ["## More matches", headlines(matches[IN_FULL:])]
    if digest.more_matches:
        blocks.append(f"Held for the next scan: {_count(digest.more_matches, 'weaker item')}.")
    if others:
        note = "These do not seem to bear on the objective, but may still matter."
        blocks += ["## Also in your feeds", note, headlines(others)]
    if digest.more_others:
        blocks.append(f"Not listed: {_count(digest.more_others, 'older item')}.")
    if retold:
        blocks += ["## Retold", "An earlier digest had these headlines.", headlines(retold)]
    if digest.dead:
        lines = (f"- **{escape(dead.name)}**: {escape(dead.cause)}" for dead in digest.dead)
        blocks += ["## Feeds that could not be read", "\n".join(lines)]
    sources = tuple(Source(number, entry.url, entry.title) for number, entry in entries)
    return Content(
        "\n\n".join(blocks) + "\n",
        sources,
        notices=(UNCLEAR.format(unclear),) if (unclear := digest.unclear_time_frame) else (),
        unread=tuple(Unread(dead.name, dead.cause, dead.url) for dead in digest.dead),
        asides=tuple(n for n, entry in entries if entry.is_old or n > len(matches)),
        held=digest.more_news,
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
    if new := len(digest.matches) - old + digest.more_news:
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


def _headline(number: int, entry: Entry) -> str:
    return f"- {escape(entry.title)} — *{_byline(entry)}* {marker([number])}"


def _byline(entry: Entry) -> str:
    also = f"also in {', '.join(entry.also)}" if entry.also else ""
    age = "not recent" if entry.is_old else ""
    return escape(" · ".join(filter(None, (entry.publisher, entry.date, age, also))))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
