"""The files of a synced folder that can be notes."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from library import report_files
from plumbing.errors import Refusal
from vault import readers
from vault.readers import archives, folders, limits
from vault.readers.files import File, clean_path, is_clutter

SUFFIXES = tuple(each for each in readers.SUFFIXES if each not in archives.SUFFIXES)


@dataclass(frozen=True)
class Entry:
    name: str  # inside the folder
    location: str
    size: int
    stamp: str

    def as_file(self) -> File:
        read = partial(folders.read_file, Path(self.location), self.size)
        return File.at(clean_path(self.name), self.size, read)


@dataclass
class Listing:
    root: str
    entries: list[Entry] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


def look(root: Path) -> Listing:
    """It passes over zips, links, hidden files and the reports written here."""
    if not root.is_dir():
        raise Refusal(f"{root} is not a folder, or cannot be reached. Nothing was changed.")
    listing, waiting = Listing(str(root)), [(str(root), "")]
    while waiting:
        folder, inside = waiting.pop()
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
            is_ours = report_files.LEDGER in entries
            written = set(report_files.written_in(Path(folder)).values()) if is_ours else set()
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False) and not is_clutter(clean_path(name)):
                    waiting.append((entry.path, f"{inside}{name}/"))
                elif _is_a_note(entry) and name not in written:
                    at = entry.stat()
                    stamp = f"{at.st_size} {at.st_mtime_ns} {at.st_ctime_ns}"
                    listing.entries.append(Entry(inside + name, entry.path, at.st_size, stamp))
        except OSError:
            listing.unreadable.append(inside or "./")
        if len(listing.entries) > limits.MAX_FILES:
            raise Refusal(f"{root} has more than {limits.MAX_FILES:,} notes. Sync a part of it.")
    listing.entries.sort(key=lambda entry: entry.name)
    return listing


def _is_a_note(entry: os.DirEntry[str]) -> bool:
    name = entry.name
    is_wanted = name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$"))
    return is_wanted and entry.is_file(follow_symlinks=False)
