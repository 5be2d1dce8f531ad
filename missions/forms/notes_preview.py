"""Every record that a consent would open to a mission, as its form lists them."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.utils.translation import gettext as _

from missions.briefs import Brief
from vault import consents, disclosure, keyring, records, withholding

ON_A_PAGE = 100


@dataclass(frozen=True)
class Listed:
    id: UUID
    title: str
    passages: tuple[str, ...] = ()


@dataclass(frozen=True)
class NotesPreview:
    found: list[Listed]  # by the searches of a run
    copies: list[Listed]  # which repeat a withheld text, and so stay
    others: "Page[Listed]"

    @property
    def pages(self) -> list[tuple[int, str]]:
        """Each page of the others, with its first title."""
        pages = self.others.paginator
        return [(n, pages.page(n)[0].title) for n in pages.page_range] if pages.count else []


def preview(
    owner_id: int,
    mission_id: UUID | None,
    brief: Brief,
    *,
    collections: set[UUID],
    unticked: Collection[UUID],
    page: str | None,
) -> NotesPreview:
    rows = consents.shareable_records(collections).filter(owner_id=owner_id)
    rows = rows.exclude(pk__in=unticked)
    copies = withholding.Screen.of(owner_id, mission_id, unticked).stopped(rows)
    reader = disclosure.Rehearsal(owner_id, collections, {*unticked, *copies})
    passages: dict[UUID, dict[str, None]] = {}
    for words in (brief.topic, *brief.table.searches):
        for wanted in disclosure.searches_for(words):
            for result in reader.find(wanted).results:
                passages.setdefault(UUID(result["id"]), {})[result["passage"]] = None
    key = keyring.user_key(owner_id)
    titles = {
        each.pk: records.read(each, key).title or _("Untitled") for each in rows.iterator(100)
    }
    rest = [Listed(pk, title) for pk, title in titles.items() if pk not in passages]
    rest.sort(key=lambda each: (each.title.casefold(), each.id))
    return NotesPreview(
        [Listed(pk, titles[pk], tuple(texts)) for pk, texts in passages.items() if pk in titles],
        [each for each in rest if each.id in copies],
        Paginator([each for each in rest if each.id not in copies], ON_A_PAGE).get_page(page),
    )
