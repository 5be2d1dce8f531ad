"""What a channel is sent for some notices: a mail, a short message, or a webhook's JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from language.translation import grouped
from notices.models import Channel, Notice
from notices.news import Item, News

SHORT_ITEMS, SHORT_LINE = 5, 240  # for a chat or a phone
AROUND = 3  # words
PLEASE_ANSWER = gettext_noop(
    "Please answer in Nightbrief. Until then, figures that move at every run are told only once:"
)


@dataclass(frozen=True)
class Entry:
    """As much of a notice as its channel has asked for."""

    text: str
    title: str
    url: str
    at: datetime
    news: News | None

    @property
    def headline(self) -> str:
        return f"{self.title}: {self.text}" if self.title else self.text


def entries(channel: Channel, notices: Sequence[Notice]) -> list[Entry]:
    """With findings, those that changed something come first, and a mission's stand together."""
    is_named = channel.names_missions or channel.with_findings
    found = [
        Entry(
            notice.text,
            " ".join(notice.mission_title.split()) if is_named else "",
            f"{settings.PUBLIC_URL}{notice.path}",
            notice.created_at,
            notice.news if channel.with_findings else None,
        )
        for notice in notices
    ]
    changed = {each.title for each in found if each.news and each.news.items}
    return (
        sorted(found, key=lambda e: (e.title not in changed, e.title))
        if channel.with_findings
        else found
    )


def subject(found: Sequence[Entry]) -> str:
    first, items = found[0], [item for each in found if each.news for item in each.news.items]
    if len(found) > 1:
        titles = {each.title for each in found if each.news and each.news.items}
        if not titles:
            return _("Nightbrief: %(updates)s updates") % {"updates": len(found)}
        return ngettext(
            "Nightbrief: %(updates)s updates, with news from %(count)s mission",
            "Nightbrief: %(updates)s updates, with news from %(count)s missions",
            len(titles),
        ) % {"updates": len(found), "count": len(titles)}
    if not (first.news and items):
        return f"Nightbrief: {first.headline}"[:200]
    more = len(items) + first.news.more - 1
    line = _in_short(items[0])
    if not line.startswith((f"{first.title}: ", f"{first.title} › ")):
        line = f"{first.title}: {line}"
    line = Truncator(" ".join(line.split())).chars(160)
    if not more:
        return line
    return _("%(change)s (and %(count)s more)") % {"change": line, "count": grouped(more)}


def as_text(found: Sequence[Entry], *, is_short: bool = False) -> str:
    blocks = []
    for entry in found:
        lines = [entry.headline]
        if news := entry.news:
            items = news.items[:SHORT_ITEMS] if is_short else news.items
            lines.append(news.summary)
            for item in items:
                line = Truncator(_in_short(item)).chars(SHORT_LINE) if is_short else item.sentence
                lines.append(f"- {line}")
                if item.url and not is_short:
                    lines.append(f"  {item.url}")
            if more := len(news.items) - len(items) + news.more:
                lines.append(_("And %(count)s more.") % {"count": grouped(more)})
            lines += [
                _("Not checked: %(what)s") % {"what": each} for each in news.unread if not is_short
            ]
            if news.unconfirmed and not is_short:
                lines += [_(PLEASE_ANSWER), *news.unconfirmed]
        blocks.append("\n".join([*filter(None, lines), entry.url]))
    return "\n\n".join(blocks)


def as_html(found: Sequence[Entry]) -> str:
    context = {"entries": found, "settings_url": f"{settings.PUBLIC_URL}/accounts/notifications/"}
    return render_to_string("notices/mail.html", context)


def as_json(found: Sequence[Entry]) -> str:
    """In the shape that Standard Webhooks recommends."""
    described = [
        {
            "text": entry.text,
            "url": entry.url,
            "mission": entry.title or None,
            "changes": entry.news and _changes(entry.news),
        }
        for entry in found
    ]
    at = max(entry.at for entry in found).isoformat()
    return json.dumps(
        {"type": "nightbrief.notices", "timestamp": at, "data": {"notices": described}}
    )


def _changes(news: News) -> dict[str, object]:
    items = [
        {
            "kind": i.kind,
            "text": i.text,
            "old": i.old or None,
            "new": i.new or None,
            "url": i.url or None,
        }
        for i in news.items
    ]
    return {
        "changed": news.changed,
        "summary": news.summary,
        "items": items,
        "more": news.more,
        "unread": news.unread,
        "unconfirmed": news.unconfirmed,
    }


def _in_short(item: Item) -> str:
    """Of a long sentence that was changed, only the words around the change."""
    if not (item.old and item.new) or len(item.old.split()) <= 2 * AROUND:
        return item.sentence
    parts: list[str] = []
    for place, (tag, text) in enumerate(item.pieces):
        words, is_last = text.split(), place == len(item.pieces) - 1
        kept = [*(words[:AROUND] if place else []), "…", *([] if is_last else words[-AROUND:])]
        around = " ".join(kept if len(kept) < len(words) else words)
        if tag == "ins" and place and item.pieces[place - 1][0] == "del":
            parts[-1] = f"[{item.pieces[place - 1][1]} → {text}]"
        else:
            said = {"del": _("[removed: %(words)s]"), "ins": _("[added: %(words)s]")}
            parts.append(said[tag] % {"words": text} if tag else around)
    return f"{item.text}: {' '.join(parts)}"
