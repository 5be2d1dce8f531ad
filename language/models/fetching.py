"""Has the models downloaded by a short-lived process, and tells how that is going."""

import fcntl
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from language.models import catalogue, place

logger = logging.getLogger(__name__)

LOCK, PARTIAL, FAILURE = ".lock", ".partial", "models-failure.json"
PAUSES = (30, 120, 600, 1800, 3600)
COMMAND = (sys.executable, "-P", "-m", "language.models.download")
PASSED_ON = (
    "HF_ENDPOINT",
    "HF_HUB_",
    "SSL_CERT_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
)


class NotFetched(Exception):
    """The message gives the cause."""


@dataclass(frozen=True)
class State:
    phase: Literal["ready", "fetching", "failed", "off", "missing"]
    percent: int = 0
    cause: str = ""
    next_try: datetime | None = None  # only while some process means to try again


def state() -> State:
    here = place.current
    if place.ready():
        return State("ready", 100)
    if not here or not here.download:
        return State("off")
    if _is_locked(here.folder):
        return State("fetching", 100 * _fetched_bytes(here.folder) // catalogue.total_bytes())
    try:
        failure = json.loads((here.run_folder / FAILURE).read_text())
    except (OSError, ValueError):
        return State("missing")
    next_try = datetime.fromisoformat(failure["next_try"])
    is_ahead = next_try > datetime.now(UTC)
    return State("failed", cause=failure["cause"], next_try=next_try if is_ahead else None)


def fetch(progress: Callable[[int], object] = lambda fetched_bytes: None) -> None:
    """Checks every file against its checksum, and downloads those that are missing or wrong."""
    here = place.current
    assert here
    environment = {
        name: value for name, value in os.environ.items() if name.upper().startswith(PASSED_ON)
    }
    wanted = {"download": here.download, "models": list(map(asdict, catalogue.MODELS.values()))}
    try:
        child = subprocess.Popen(
            [*COMMAND, str(here.folder), json.dumps(wanted)],
            stdin=subprocess.PIPE,  # it ends when this is closed
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUTF8": "1"},
            cwd="/",
            process_group=0,
        )
    except OSError as error:
        raise NotFetched(f"The download could not be started: {error.strerror}.") from None
    with child:
        assert child.stdout
        while child.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.25)
            progress(_fetched_bytes(here.folder))
        if child.returncode:
            raise NotFetched(child.stdout.read().decode().strip() or "The download was cut short.")
    with suppress(OSError):
        (here.run_folder / FAILURE).unlink()


def keep_fetching(stopping: threading.Event) -> None:
    """Until told to stop, since a cache folder may be emptied at any time."""
    here, failures = place.current, 0
    while here and here.download and not stopping.is_set():
        if place.ready():
            failures = 0
            stopping.wait(PAUSES[0])
            continue
        logger.info("Fetching the small models into %s.", here.folder)
        try:
            fetch()
            logger.info("The small models are ready.")
        except NotFetched as error:
            pause = PAUSES[min(failures, len(PAUSES) - 1)]
            failures += 1
            logger.warning("The small models were not fetched. %s Next try in %d s.", error, pause)
            next_try = datetime.now(UTC) + timedelta(seconds=pause)
            with suppress(OSError):  # the disk may be full
                here.run_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                failure = {"cause": str(error), "next_try": next_try.isoformat()}
                (here.run_folder / FAILURE).write_text(json.dumps(failure))
            stopping.wait(pause)


def _is_locked(folder: Path) -> bool:
    try:
        with (folder / LOCK).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _fetched_bytes(folder: Path) -> int:
    """Read from the disk, so that it is right for another site's download too."""
    walk = os.walk(folder / PARTIAL)
    partial = sum(catalogue.size_of(Path(at, name)) for at, _, names in walk for name in names)
    return catalogue.total_bytes() - max(catalogue.missing_bytes(folder) - partial, 0)
