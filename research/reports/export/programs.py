"""Runs the converters: in a process of their own, through pipes, and for a limited time."""

import json
import subprocess
from collections.abc import Sequence
from typing import Any

from language.translation import gettext as _
from language.translation import gettext_noop
from research.reports.export.document import ExportError

TIME_LIMIT_SECONDS = 60
PANDOC_API_VERSION = [1, 23]
INSTEAD = gettext_noop("Export it as HTML instead, which a browser can also print.")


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
        raise _failure(_("This report took too long to convert.")) from None
    except (OSError, subprocess.CalledProcessError):
        raise _failure(_("This report could not be converted.")) from None


def pandoc(blocks: list[Any], to: str, meta: dict[str, Any] | None = None) -> bytes:
    import pypandoc

    try:
        program = pypandoc.get_pandoc_path()
    except OSError:
        raise _failure(_("Ask the operator to install pypandoc-binary.")) from None
    options = ["--sandbox", "--from=json", f"--to={to}", "--wrap=none", "--output=-"]
    document = {"pandoc-api-version": PANDOC_API_VERSION, "meta": meta or {}, "blocks": blocks}
    return run([program, "+RTS", "-M1g", "-RTS", *options], document)


def _failure(cause: str) -> ExportError:
    return ExportError(f"{cause} {_(INSTEAD)}")
