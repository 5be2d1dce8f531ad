"""Lists the files in a folder."""

import os
from functools import partial
from pathlib import Path, PurePosixPath

from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop
from vault.readers import limits
from vault.readers.files import LINK, File, clean_path, is_clutter

CANNOT_OPEN = gettext_noop("It could not be opened. Check that it exists and that you may read it.")


def list_folder(root: Path) -> list[File]:
    files: list[File] = []
    size = 0
    waiting = [(root, PurePosixPath())]
    while waiting:
        folder, inside = waiting.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    path = inside / clean_path(entry.name)
                    if is_clutter(path):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append((Path(entry.path), path))
                        continue
                    files.append(_file(entry, path))
                    size += files[-1].size
                    limits.check_totals(files=len(files), size=size)
        except OSError:
            files.append(
                File.unreadable(inside if inside.parts else clean_path(root.name), CANNOT_OPEN)
            )
    return sorted(files, key=lambda file: file.name)


def read_file(location: Path, size: int) -> bytes:
    """At most the size that was counted, and never through a link swapped in since then."""
    try:
        descriptor = os.open(location, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        with os.fdopen(descriptor, "rb") as stream:
            data = stream.read(size + 1)
    except OSError:
        raise Unreadable(CANNOT_OPEN) from None
    if len(data) > size:
        raise Unreadable(gettext_noop("It changed during the import. Import it again."))
    return data


def _file(entry: os.DirEntry[str], path: PurePosixPath) -> File:
    if entry.is_symlink():
        return File.unreadable(path, LINK)
    if not entry.is_file():
        return File.unreadable(path, _("It is not an ordinary file. Save its text as one."))
    try:
        size = entry.stat().st_size
    except OSError:
        return File.unreadable(path, CANNOT_OPEN)
    return File.at(path, size, partial(read_file, Path(entry.path), size))
