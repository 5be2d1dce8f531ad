"""The feed scan as a provider."""

from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from language.translation import gettext as _
from research.providers.contract import Json, Outcome, Request, Status
from research.providers.description import Connection
from research.providers.feeds.digest import Digest, explain_failure, write


class FeedClient:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def create(self, request: Request) -> Outcome:
        # Web processes list this provider but never scan, so they are spared the parsers.
        from research.providers.feeds.scan import scan

        return self.parse(asdict(scan(request, self.connection)))

    def parse(self, raw: Json) -> Outcome:
        try:
            digest = TypeAdapter(Digest).validate_python(raw)
        except ValidationError:
            return Outcome(
                Status.UNREADABLE, detail=_("This is not a feed scan's record."), raw=raw
            )
        usage = {
            "feeds": digest.feeds,
            "dead_feeds": len(digest.dead),
            "items": digest.items,
            "reported": len(digest.matches) + len(digest.others),
        }
        if len(digest.dead) == digest.feeds:
            return Outcome(Status.FAILED, detail=explain_failure(digest), usage=usage, raw=raw)
        return Outcome(Status.FINISHED, content=write(digest), usage=usage, raw=raw)


def reported_keys(raw: Json) -> frozenset[str]:
    """What a later scan needs in `already_reported` to leave out this digest's items."""
    return frozenset(raw.get("keys", ()))
