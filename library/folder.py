"""The files of a synced folder that can be notes."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from library import report_files
from library.ignoring import ignored_in
from plumbing.errors import Refusal
from vault import readers
from vault.readers import archives, folders, limits
from vault.readers.files import File, clean_path, is_clutter

SUFFIXES = tuple(each for each in readers.SUFFIXES if each not in archives.SUFFIXES)
IGNORED = "excluded in Obsidian's settings"
LINKS = "links are not followed"
OTHER_KINDS = "sync does not read this kind of file"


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
    skipped: dict[str, str] = field(default_factory=dict, compare=False)  # names, with the cause


def look(root: Path) -> Listing:
    """Hidden files and the reports written here are passed over in silence."""
    if not root.is_dir():
        raise Refusal(f"{root} is not a folder, or cannot be reached. Nothing was changed.")
    listing, waiting = Listing(str(root)), [(str(root), "")]
    ignored = ignored_in(root)
    while waiting:
        folder, inside = waiting.pop()
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
            is_ours = report_files.LEDGER in entries
            written = set(report_files.written_in(Path(folder)).values()) if is_ours else set()
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                path = f"{inside}{name}/" if is_folder else inside + name
                is_a_note = _is_a_note(entry)
                if name in written or (not is_a_note and is_clutter(clean_path(name))):
                    continue
                if ignored.has(path):
                    listing.skipped[path] = IGNORED
                elif is_folder:
                    waiting.append((entry.path, path))
                elif not is_a_note:
                    listing.skipped[path] = LINKS if entry.is_symlink() else OTHER_KINDS
                else:
                    at = entry.stat()
                    stamp = f"{at.st_size} {at.st_mtime_ns} {at.st_ctime_ns}"
                    listing.entries.append(Entry(path, entry.path, at.st_size, stamp))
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
