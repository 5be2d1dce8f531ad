"""An assistant that connects by OAuth again and again. What the site has answered must stand."""

from typing import Any
from urllib.parse import urlsplit

import httpx

from benchmarks.sites import PERSON, Site
from tests.assistants.protocol import Assistant
from tests.real_site import PASSWORD, eventually

PATIENCE = 600, 0.5


class Reconnecting:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.held: tuple[Assistant, Any] | None = None

    def take_a_turn(self) -> None:
        """Uses the last turn's connection, which has seen kills since, and replaces it."""
        if self.held:
            (assistant, issued), self.held = self.held, None
            assert self._status(assistant, issued) == 200, "an issued token was lost"
            eventually(lambda: assistant.revoke(issued).is_success, *PATIENCE)
            assert self._status(assistant, issued) == 401, "a revoked token still opens"
        self.held = eventually(self._connect, *PATIENCE)

    def _connect(self) -> tuple[Assistant, Any]:
        """A code and a refresh token work once, so a lost answer means starting again."""
        assistant = Assistant(self.site.url, self._allow)
        first = assistant.connect()
        assert "access_token" in first, f"a code was refused: {first}"
        second = assistant.refresh(first)
        assert "access_token" in second, f"a refresh token was refused: {second}"
        assert self._status(assistant, first) == 401, "a replaced token still opens"
        return assistant, second

    def _allow(self, page: str, fields: dict[str, Any]) -> str:
        with httpx.Client(base_url=self.site.url, timeout=60, trust_env=False) as browser:
            for path, form in (
                ("/accounts/login/", {"username": PERSON, "password": PASSWORD}),
                (page, fields),
            ):
                browser.get(path)
                token = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
                reply = browser.post(path, data=form | token)
                assert reply.is_redirect, f"{urlsplit(path).path} answered {reply.status_code}"
        return reply.headers["Location"]

    def _status(self, assistant: Assistant, issued: Any) -> int:
        return eventually(lambda: assistant.knock(issued).status_code, *PATIENCE)
