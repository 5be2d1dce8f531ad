"""Files that only accompany a note: a TextBundle's info.json, and Google Keep's HTML twins."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from filetext.pages import Unreadable
from language.translation import gettext_noop
from vault.readers.files import File

IN_THE_TRASH = gettext_noop("It is in the trash. Restore it and export again, if you want it.")
_MOST_INFO_BYTES = 100_000


def absorbed(files: list[File]) -> list[File]:
    """Without the companions, each of which has been applied to its note."""
    by_path = {file.path: file for file in files}
    kept = []
    for file in files:
        if bundle_name(file) and file.path.name == "info.json":
            continue
        is_from_keep = "keep" in file.name.casefold() or "takeout" in " ".join(file.source)
        if is_from_keep and file.suffix == ".html" and file.path.with_suffix(".json") in by_path:
            continue
        if bundle_name(file) and (info := by_path.get(file.path.with_name("info.json"))):
            file = replace(file, read=partial(_unless_trashed, file, info), stream=None)
        kept.append(file)
    return kept or files


def bundle_name(file: File) -> str:
    """That of the TextBundle that the file lies in, if it does."""
    folder = PurePosixPath(file.name).parent.name or (file.source[-1] if file.source else "")
    return folder[: -len(".textbundle")] if folder.lower().endswith(".textbundle") else ""


def _unless_trashed(file: File, info: File) -> bytes:
    with suppress(ValueError, AttributeError, RecursionError):
        facts = json.loads(info.read()) if info.size <= _MOST_INFO_BYTES else {}
        if facts.get("net.shinyfrog.bear", {}).get("trashed"):
            raise Unreadable(IN_THE_TRASH)
    return file.read()
