"""Sessions stored under a hash of their cookie, so that a database dump signs nobody in."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from accounts import tokens
from plumbing.models import only_row


def _stored(session_key: str | None) -> str:
    return tokens.digest(session_key or "")[:40]


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Any:
        live = self.model.objects.filter(expire_date__gt=timezone.now())
        session = only_row(live.filter(session_key=_stored(self.session_key)))
        if session is None:
            self._session_key = None
        return session

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        session = super().create_model_instance(data)
        session.session_key = _stored(session.session_key)
        return session

    def exists(self, session_key: str) -> bool:
        return super().exists(_stored(session_key))

    def delete(self, session_key: str | None = None) -> None:
        super().delete(_stored(session_key or self.session_key))
