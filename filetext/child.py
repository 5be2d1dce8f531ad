"""The parser process. Its arguments are its memory limit and the seconds for each job."""

import json
import logging
import math
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from filetext import converters
from filetext.limits import NICENESS, SCANNER_IDLE_SECONDS
from filetext.pages import Page, Unreadable


def main(memory_bytes: int, seconds: float) -> None:
    logging.disable()
    os.nice(NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that nothing that a library prints is taken for a reply

    def go_on() -> None:
        # This ends an orphan that is stuck in C code, where the watching thread cannot run.
        signal.alarm(math.ceil(seconds) + 5)

    def on_scan() -> None:
        print(file=replies, flush=True)
        go_on()

    while line := sys.stdin.buffer.readline():
        go_on()
        request = json.loads(line)
        data, recognises = sys.stdin.buffer.read(request.pop("size")), request.pop("recognises", 0)
        # Any other exception ends the process, and the pool starts a clean one.
        try:
            reply = asdict(_parse(data, on_scan if recognises else None, **request))
        except Unreadable as cause:
            reply = {"cause": cause.message, "values": cause.values}
        print(json.dumps(reply, default=str), file=replies, flush=True)
        signal.alarm(SCANNER_IDLE_SECONDS if recognises else 0)


def _parse(
    data: bytes,
    on_scan: Callable[[], None] | None,
    url: str,
    format: str,
    charset: str,
    selector: str,
) -> Page:
    # Each parser is loaded when first needed, under the limits.
    if format in ("pdf", "whole pdf"):
        from filetext.pdf import read_pdf

        return read_pdf(data, url, is_whole=format == "whole pdf", on_scan=on_scan)
    if format == "picture":
        from filetext.recognition import read_picture

        return read_picture(data, url)
    from filetext.web import documents
    from filetext.web.data import read_json, read_xml

    if format == "watched html":
        from filetext.web.whole import read_whole

        return read_whole(documents.decode(data, charset, is_html=True), url, selector)
    if format == "xml":
        return read_xml(data, url)
    if format == ".csv":
        data = documents.decode(data, charset, is_html=False).encode()
    if format in converters.MODULES:
        return documents.read_converted(converters.convert(format, data), url)
    readers: dict[str, Callable[[str, str], Page]] = {
        "html": documents.read_html,
        "json": read_json,
        "markdown": documents.read_markdown,
        "plain": documents.read_plain,
    }
    return readers[format](documents.decode(data, charset, is_html=format == "html"), url)


def _exit_with_parent(parent: int) -> None:
    """The end of the input is not enough: it is not read while parsing, and forks keep it open."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
