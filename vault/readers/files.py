"""A file waiting to be read, wherever it lies, and the rules for its name."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, NoReturn

from filetext.pages import Unreadable
from filetext.scans import PICTURE_SUFFIXES
from filetext.zips import Content, as_stream
from language.translation import gettext_noop

LINK = gettext_noop("It is a link, and links are not followed. Import the file it points to.")

# Not the \r that marks a macOS icon file, nor the surrogates that stand for bytes.
_UNFIT = re.compile(r"[\0-\x0c\x0e-\x1f\x7f\ud800-\udc7f\udd00-\udfff]")
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "@eadir"}


@dataclass(frozen=True)
class File:
    name: str
    """As the person knows it."""
    path: PurePosixPath
    """Inside the imported folder, so the same however that folder was packed."""
    size: int
    read: Callable[[], bytes]
    problem: str | None = None
    source: tuple[str, ...] = ()
    """The names of the zip and the folder that `path` lies in."""
    stream: IO[bytes] | None = None
    top: str = ""
    """The folder that `unwrap` took from the start of `path`."""

    @classmethod
    def at(cls, path: PurePosixPath, size: int, read: Callable[[], bytes]) -> "File":
        return cls(str(path), path, size, read)

    @classmethod
    def of(cls, path: PurePosixPath, content: Content) -> "File":
        stream = as_stream(content)
        size = stream.seek(0, os.SEEK_END)
        return cls(str(path), path, size, lambda: as_stream(stream).read(size), stream=stream)

    @classmethod
    def unreadable(cls, path: PurePosixPath, cause: str) -> "File":
        def read() -> NoReturn:
            raise Unreadable(cause)

        return cls(str(path), path, 0, read, problem=cause)

    def open(self) -> IO[bytes]:
        """For a reader that needs only a part at a time."""
        return as_stream(self.stream or self.read())

    def inside(self, name: str) -> "File":
        """A zip that holds a folder of its own name is one source with that folder."""
        return replace(self, source=tuple(dict.fromkeys([name.casefold(), *self.source])))

    def repacked(self) -> list["File"]:
        """As it would be listed if a file beside its top folder were added or taken away."""
        first, *rest = self.path.parts
        others = [replace(self.within(first), path=PurePosixPath(*rest))] if rest else []
        if self.top:
            others.append(replace(self, source=self.source[:1], path=self.top / self.path))
        return others

    def within(self, folder: str) -> "File":
        return replace(self, source=tuple(dict.fromkeys([*self.source, folder.casefold()])))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def is_picture(self) -> bool:
        return self.suffix in PICTURE_SUFFIXES

    @property
    def identity(self) -> str:
        return f"file:{self.path.parent}/{self.path.stem}{self.suffix}"


def clean_path(name: str) -> PurePosixPath:
    """One spelling for a relative path from any system. It is only ever a label."""
    # Under an ASCII locale, the file system's names arrive with their bytes escaped.
    name = _UNFIT.sub("", name).encode(errors="surrogateescape").decode(errors="replace")
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return PurePosixPath(*[part for part in parts if part not in {"", ".", ".."}] or ["unnamed"])


def is_clutter(path: PurePosixPath) -> bool:
    """Hidden files and folders, and what file managers and office programs leave behind."""
    return any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in path.parts)


def unwrap(files: list[File], clutter: list[PurePosixPath]) -> list[File]:
    """Drop a top folder that holds everything, as zipping or uploading a folder adds one.

    It could also be the only subfolder of what was packed. Only settings beside it can show that.
    """
    tops = {file.path.parts[0] for file in files}
    is_root = any(path.parts[0] in {".obsidian", ".git"} for path in clutter)
    if is_root or len(tops) != 1 or any(len(file.path.parts) == 1 for file in files):
        return files
    top = tops.pop()
    return [replace(file.inside(top), path=file.path.relative_to(top), top=top) for file in files]
