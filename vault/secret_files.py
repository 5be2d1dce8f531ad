"""Key files: readable by their owner alone, and never seen half-written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def create_secret(path: Path, text: str) -> str:
    """Write the file unless it exists, and return what it holds. Safe when processes race."""
    if not path.exists():
        with _draft(path, _line(text)) as draft, suppress(FileExistsError):
            os.link(draft, path)
    return path.read_text().strip()


def replace_secret(path: Path, text: str) -> None:
    replace_file(path, _line(text))


def replace_file(path: Path, data: bytes) -> None:
    with _draft(path, data) as draft:
        draft.replace(path)


def _line(text: str) -> bytes:
    return f"{text.strip()}\n".encode()


@contextmanager
def _draft(path: Path, data: bytes) -> Iterator[Path]:
    nearest = next(each for each in (path, *path.parents) if each.exists()).stat()
    is_new_folder = not path.parent.exists()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("wb", dir=path.parent, prefix=".", delete=False) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    try:
        if os.geteuid() == 0:  # or a command run by root would lock the service out of its keys
            for made in [file.name, str(path.parent)] if is_new_folder else [file.name]:
                with suppress(OSError):  # a network share or a container may not allow it
                    os.chown(made, nearest.st_uid, nearest.st_gid)
        yield Path(file.name)
    finally:
        Path(file.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
