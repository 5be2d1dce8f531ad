"""Asks the site's one model process, and starts it if there is none.

A connection carries one line of JSON there, and a row of 32-bit floats for each input back.
"""

import fcntl
import hashlib
import json
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from language.models import place
from language.models.catalogue import DIMENSIONS, EMBEDDING_ID, MAX_TOKENS

if TYPE_CHECKING:
    import numpy as np

IDLE_SECONDS = 120.0
REPLY_SECONDS = 300.0
INPUTS_PER_REQUEST = 16  # callers take turns between requests
MAX_CHARACTERS = MAX_TOKENS * 16
QUICK_CHARACTERS = 1_000
MAX_ADDRESS_BYTES = 100  # Linux allows 107 and macOS 103
COMMAND = (sys.executable, "-P", "-m", "language.models.child")
ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": "2000000",  # or long texts would leave holes in the heap
    "MALLOC_TRIM_THRESHOLD_": "32000000",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class Unavailable(Exception):
    """The models cannot be used now. The message says why."""


@dataclass(frozen=True)
class Entailment:
    """Three probabilities that add up to one."""

    supports: float
    contradicts: float
    neutral: float


def embed(texts: Sequence[str], *, background: bool = False) -> "np.ndarray":
    """A unit vector for the first MAX_TOKENS of each text, whatever it is asked along with."""
    rows = _run("embedding", [(text,) for text in texts], DIMENSIONS, background)
    import numpy as np

    return np.frombuffer(rows, np.float32).reshape(len(texts), DIMENSIONS)


def entail(pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
    """What each premise says of its hypothesis. Beyond MAX_TOKENS, the longer one is cut."""
    rows = struct.iter_unpack("3f", _run("entailment", pairs, 3, background=False))
    return [Entailment(supports, contradicts, neutral) for contradicts, supports, neutral in rows]


def stop() -> None:
    """Has the child leave as soon as nobody is waiting for it. The next call starts another."""
    if place.current:
        with suppress(OSError):
            _socket_path(place.current).unlink()


def _run(model: str, inputs: Sequence[Sequence[str]], width: int, background: bool) -> bytearray:
    here = place.current
    if not here or not place.ready():
        raise Unavailable("The small models have not been fetched.")
    is_quick = sum(len(text) for texts in inputs for text in texts) <= QUICK_CHARACTERS
    lane = "background" if background else "quick" if is_quick else "batch"
    rows = bytearray()
    for start in range(0, len(inputs), INPUTS_PER_REQUEST):
        part = inputs[start : start + INPUTS_PER_REQUEST]
        cut = [[text[:MAX_CHARACTERS] for text in texts] for texts in part]
        request = json.dumps({"model": model, "lane": lane, "inputs": cut}, ensure_ascii=False)
        rows += _ask(here, request.encode(errors="replace") + b"\n", len(part) * width * 4)
    return rows


def _ask(here: place.Place, request: bytes, size: int) -> bytes:
    for pause in (0, 0.2):  # a dying process can still be connected to for a moment
        time.sleep(pause)
        try:
            with _connect(here) as connection, connection.makefile("rb") as replies:
                connection.sendall(request)
                if len(reply := replies.read(size)) == size:
                    return reply
        except ConnectionError:
            continue
        except TimeoutError:
            stop()
            raise Unavailable("The models' process did not answer in time.") from None
        except OSError as error:
            raise Unavailable(f"The models' process could not be started: {error}") from None
    raise Unavailable("The models' process failed twice.")


def _connect(here: place.Place) -> socket.socket:
    path = _socket_path(here)
    here.run_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (here.run_folder / "models.lock").open("a") as lock, _address(path) as address:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return _dial(address)
        # The socket listens before the child exists, so nobody has to wait for it to come up.
        path.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            path.chmod(0o600)
            listener.listen(socket.SOMAXCONN)
            given = here.folder, listener.fileno(), path, path.stat().st_mtime_ns, IDLE_SECONDS
            child = subprocess.Popen(
                [*COMMAND, *map(str, given)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # an error could quote a text
                pass_fds=[listener.fileno()],
                env=ENVIRONMENT,
                cwd="/",
                start_new_session=True,  # it serves others after its starter has gone
            )
            threading.Thread(target=child.wait, daemon=True).start()
            return _dial(address)


def _dial(address: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(REPLY_SECONDS)
    try:
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def _socket_path(here: place.Place) -> Path:
    """A child that is left from before an upgrade must not answer for the new model."""
    version = hashlib.sha256(bytes(here.folder / EMBEDDING_ID)).hexdigest()[:8]
    return here.run_folder / f"models-{version}.sock"


@contextmanager
def _address(path: Path) -> Iterator[str]:
    if len(bytes(path)) <= MAX_ADDRESS_BYTES:
        yield str(path)
        return
    with tempfile.TemporaryDirectory(dir="/tmp") as private:  # TMPDIR may be long too
        shortcut = Path(private, "run")
        shortcut.symlink_to(path.parent)
        yield str(shortcut / path.name)
