"""Logs say where something failed, never with which text."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Leaves out exception messages, which can quote a brief, a note or a secret."""

    def formatException(self, ei: Any) -> str:
        error: BaseException | None = ei[1]
        chain: list[BaseException] = []
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join(
            "".join(traceback.format_tb(link.__traceback__)) + type(link).__qualname__
            for link in reversed(chain)
        )


class Unexpected(logging.Filter):
    """We answer 503 on purpose, when the site is paused or no worker has started yet."""

    def filter(self, record: logging.LogRecord) -> bool:
        return getattr(record, "status_code", None) != 503
