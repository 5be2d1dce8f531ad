"""A mission's copies of its watched pages, as one job reads and replaces them."""

from collections.abc import Iterable
from uuid import UUID

from django.conf import settings

from filetext.pages import Link, Page, Unreadable
from openweb.stamps import Stamp
from research.engine.documents import Document
from research.models import Copy, Job
from research.providers.feeds.lists import label
from research.tracking.watched import FEED
from vault import keyring


class StoredCopies:
    def __init__(self, job: Job) -> None:
        assert job.mission_id
        self.job, self.mission_id = job, job.mission_id
        rows = Copy.objects.filter(mission_id=self.mission_id).defer("sealed_document")
        self.rows = {row.key: row for row in rows}
        self.waiting: dict[str, tuple[Stamp, Document | None]] = {}

    def stamp(self, entry: str) -> Stamp:
        return row.stamp if (row := self.rows.get(_key(self.job.owner_id, entry))) else Stamp()

    def last(self, entry: str) -> Document | None:
        key = _key(self.job.owner_id, entry)
        if document := self.waiting.get(key, (None, None))[1]:
            return document
        row = Copy.objects.filter(mission_id=self.mission_id, key=key).first()
        return row.document if row else None

    def keep(self, entry: str, stamp: Stamp, document: Document | None = None) -> None:
        if document or stamp != self.stamp(entry):
            self.waiting[_key(self.job.owner_id, entry)] = stamp, document

    def save(self) -> None:
        """Call in the transaction that stores the job's report."""
        stored = Copy.objects.filter(mission_id=self.mission_id, key__in=self.waiting)
        rows = {row.key: row for row in stored.defer("sealed_document")}
        for key, (stamp, document) in self.waiting.items():
            row = rows.get(key) or Copy(
                owner_id=self.job.owner_id, mission_id=self.mission_id, key=key
            )
            row.stamp = stamp
            if document:
                row.document = document
            if document or key in rows:
                row.save()


def entries(pages: Iterable[str], feeds: Iterable[str]) -> list[str]:
    return [*pages, *(FEED + address for address in feeds)]


def of_pages(owner_id: int, mission_id: UUID, pages: Iterable[str]) -> dict[str, Copy | None]:
    """Their documents are not loaded yet."""
    rows = {e.key: e for e in Copy.objects.filter(mission_id=mission_id).defer("sealed_document")}
    return {entry: rows.get(_key(owner_id, entry)) for entry in pages}


def drop_all_but(owner_id: int, mission_id: UUID, kept: Iterable[str]) -> None:
    keys = [_key(owner_id, entry) for entry in kept]
    Copy.objects.filter(mission_id=mission_id).exclude(key__in=keys).only("pk").delete()


def feed_as_page(address: str) -> Page:
    """One line for each item. Raises `Unreadable`."""
    from research.providers.feeds.gather import gather

    readings = gather(
        [address], (), allow_private=settings.ALLOW_PRIVATE_URLS, proxy=settings.PROVIDER_PROXY
    )
    if failure := next((each.failure for each in readings if each.failure), ""):
        raise Unreadable(failure)
    links = [Link(item.title, item.url or "") for each in readings for item in each.items]
    return Page("", label(address), "\n".join(link.text for link in links), links=tuple(links))


def _key(owner_id: int, entry: str) -> str:
    return keyring.fingerprint(keyring.user_key(owner_id), "copy", entry)
