"""Draws pages whose text comes from scripts, each in a Chromium that lives for that page alone."""

import shutil
import threading
from importlib.util import find_spec

from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop
from openweb.fetch import Download
from openweb.relaying import Drawn, Relay

MAX_AT_ONCE = 2
MAX_WAIT_SECONDS = 120.0
PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


class Browser:
    def __init__(self, path: str = "") -> None:
        self._path = path
        self._places = threading.Semaphore(MAX_AT_ONCE)
        self._closed = threading.Event()

    def lack(self) -> str:
        """What the operator must do before it works, if anything."""
        has_extra = find_spec("playwright") and find_spec("psutil")
        if has_extra and self._program():
            return ""
        if has_extra:
            return _(
                "To read such pages, the operator must install Chromium or Chrome, and name it in "
                "BROWSER_PATH if need be."
            )
        if self._program():
            steps = _("To read such pages, the operator must run %(command)s.")
        else:
            steps = _(
                "To read such pages, the operator must run %(command)s, and install Chromium or "
                "Chrome, and name it in BROWSER_PATH if need be."
            )
        return steps % {"command": 'pip install -c constraints.txt -e ".[browser]"'}

    def draw(self, first: Download, user_agent: str, relay: Relay) -> Drawn:
        """Run the scripts of the page `first`. Raises `Unreadable`."""
        from openweb.drawing import Drawing

        if not self._places.acquire(timeout=MAX_WAIT_SECONDS):
            raise Unreadable(gettext_noop("Too many pages were waiting for the browser."))
        try:
            return Drawing(first, relay, self._closed).run(self._program(), user_agent)
        finally:
            self._places.release()

    def close(self) -> None:
        self._closed.set()

    def _program(self) -> str:
        return next(filter(None, map(shutil.which, [self._path] if self._path else PROGRAMS)), "")
