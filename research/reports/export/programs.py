"""Runs the converters: in a process of their own, through pipes, and for a limited time."""

import json
import subprocess
from collections.abc import Sequence
from typing import Any

from research.reports.export.document import ExportError

TIME_LIMIT_SECONDS = 60
PANDOC_API_VERSION = [1, 23]
INSTEAD = "Export it as HTML instead, which a browser can also print."


def run(command: Sequence[str], given: object) -> bytes:
    """What `command` prints for `given` as JSON. Its errors quote the report, and are dropped."""
    try:
        return subprocess.run(
            command,
            input=json.dumps(given).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=TIME_LIMIT_SECONDS,
            check=True,
        ).stdout
    except subprocess.TimeoutExpired:
        raise ExportError(f"This report took too long to convert. {INSTEAD}") from None
    except (OSError, subprocess.CalledProcessError):
        raise ExportError(f"This report could not be converted. {INSTEAD}") from None


def pandoc(blocks: list[Any], to: str, meta: dict[str, Any] | None = None) -> bytes:
    import pypandoc

    try:
        program = pypandoc.get_pandoc_path()
    except OSError:
        raise ExportError(f"Ask the operator to install pypandoc-binary. {INSTEAD}") from None
    options = ["--sandbox", "--from=json", f"--to={to}", "--wrap=none", "--output=-"]
    document = {"pandoc-api-version": PANDOC_API_VERSION, "meta": meta or {}, "blocks": blocks}
    return run([program, "+RTS", "-M1g", "-RTS", *options], document)
