"""An assistant that connects by OAuth again and again. What the site has answered must stand."""

from typing import Any

from benchmarks.sites import Site
from tests.assistants.protocol import Assistant
from tests.real_site import eventually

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
        if "sessionid" not in self.site.http.cookies:
            self.site.sign_in()
        return self.site.post_form(page, **fields)

    def _status(self, assistant: Assistant, issued: Any) -> int:
        return eventually(lambda: assistant.knock(issued).status_code, *PATIENCE)
