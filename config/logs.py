"""Logs say where something failed, never with which text."""

import logging
import re
import traceback
from typing import Any

from plumbing import disk, outages

_SECRET_PATH = re.compile(r"(/invite/|/setup/|/accounts/reset/)\S+")


class DiscreetFormatter(logging.Formatter):
    """Leaves out secret links, and exception messages, which can quote a brief or a note."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return _SECRET_PATH.sub(r"\1…", super().formatMessage(record))

    def formatException(self, ei: Any) -> str:
        error: BaseException | None = ei[1]
        chain: list[BaseException] = []
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        lines = [
            "".join(traceback.format_tb(link.__traceback__)) + type(link).__qualname__
            for link in reversed(chain)
        ]
        known = disk.FULL if disk.caused(ei[1]) else outages.cause(ei[1])
        return "\n".join(filter(None, [*lines, known]))


class Unexpected(logging.Filter):
    """We answer 503 on purpose, when the site is paused or no worker has started yet."""

    def filter(self, record: logging.LogRecord) -> bool:
        return getattr(record, "status_code", None) != 503 or bool(record.exc_info)
