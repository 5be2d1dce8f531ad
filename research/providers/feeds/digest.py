"""What a scan found, and the report that is written from it."""

from dataclasses import dataclass, field

from language.translation import gettext as _
from language.translation import gettext_noop, ngettext
from research.reports.content import Content, Source, Unread, marker
from research.reports.escaping import escape

IN_FULL = 10
UNCLEAR = gettext_noop(
    "The time frame “{}” was not understood, and so not applied. A feed scan takes one "
    "such as “last 7 days” or “since 1 March 2026”."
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

    blocks = ["# " + (escape(digest.title) or _("Feed scan")), _opening(digest)]
    if matches:
        blocks.append("## " + _("Top stories"))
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
        blocks += ["## " + _("More matches"), headlines(matches[IN_FULL:])]
    if digest.more_matches:
        blocks.append(
            ngettext(
                "Held for the next scan: %(count)s weaker item.",
                "Held for the next scan: %(count)s weaker items.",
                digest.more_matches,
            )
            % {"count": digest.more_matches}
        )
    if others:
        note = _("These do not seem to bear on the objective, but may still matter.")
        blocks += ["## " + _("Also in your feeds"), note, headlines(others)]
    if digest.more_others:
        blocks.append(
            ngettext(
                "Not listed: %(count)s older item.",
                "Not listed: %(count)s older items.",
                digest.more_others,
            )
            % {"count": digest.more_others}
        )
    if retold:
        blocks += [
            "## " + _("Retold"),
            _("An earlier digest had these headlines."),
            headlines(retold),
        ]
    if digest.dead:
        lines = (f"- **{escape(dead.name)}**: {escape(dead.cause)}" for dead in digest.dead)
        blocks += ["## " + _("Feeds that could not be read"), "\n".join(lines)]
    sources = tuple(Source(number, entry.url, entry.title) for number, entry in entries)
    return Content(
        "\n\n".join(blocks) + "\n",
        sources,
        notices=(_(UNCLEAR).format(unclear),) if (unclear := digest.unclear_time_frame) else (),
        unread=tuple(Unread(dead.name, dead.cause, dead.url) for dead in digest.dead),
        asides=tuple(n for n, entry in entries if entry.is_old or n > len(matches)),
        held=digest.more_news,
    )


def explain_failure(digest: Digest) -> str:
    if not digest.feeds:
        return _(
            "There are no feeds to scan. Add a feed or a site to the mission. A news "
            "search also needs DEFAULT_FEEDS to be set, and an objective that names a "
            "subject."
        )
    causes = " ".join(f"{dead.name}: {dead.cause}" for dead in digest.dead[:5])
    rest = (
        " " + _("And %(count)s more.") % {"count": len(digest.dead) - 5} if digest.dead[5:] else ""
    )
    return _("No feed could be read.") + f" {causes}{rest}"


def _opening(digest: Digest) -> str:
    old = sum(entry.is_old for entry in digest.matches)
    if new := len(digest.matches) - old + digest.more_news:
        verdict = ngettext(
            "%(count)s new item matches the objective.",
            "%(count)s new items match the objective.",
            new,
        ) % {"count": new}
    elif old or digest.others:
        verdict = _("No new item matches the objective.")
    else:
        verdict = (
            _("Nothing new in the feeds that could be read.") if digest.dead else _("Nothing new.")
        )
    sentences, feeds = [verdict], digest.feeds - len(digest.dead)
    if old:
        sentences.append(_("Older matches, listed for the first time: %(count)s.") % {"count": old})
    read = _("The scan read %(items)s from %(feeds)s.")
    if digest.repeats:
        read = _("The scan read %(items)s from %(feeds)s and left out %(repeats)s reported before.")
    counts = {
        "items": ngettext("%(count)s item", "%(count)s items", digest.items)
        % {"count": digest.items},
        "feeds": ngettext("%(count)s feed", "%(count)s feeds", feeds) % {"count": feeds},
        "repeats": digest.repeats,
    }
    sentences.append(read % counts)
    if dead := len(digest.dead):
        sentences.append(
            ngettext(
                "%(count)s feed could not be read.", "%(count)s feeds could not be read.", dead
            )
            % {"count": dead}
        )
    if digest.unwanted:
        sentences.append(
            _("Outside the time frame or the sources wanted: %(count)s.")
            % {"count": digest.unwanted}
        )
    return " ".join(sentences)


def _headline(number: int, entry: Entry) -> str:
    return f"- {escape(entry.title)} — *{_byline(entry)}* {marker([number])}"


def _byline(entry: Entry) -> str:
    also = _("also in %(names)s") % {"names": ", ".join(entry.also)} if entry.also else ""
    age = _("not recent") if entry.is_old else ""
    return escape(" · ".join(filter(None, (entry.publisher, entry.date, age, also))))
