"""Turns the files people keep their notes in into plain notes, without touching the disk."""

from vault.readers.batch import Batch, open_path, open_uploads
from vault.readers.formats import SUFFIXES
from vault.readers.limits import MAX_FILES, MAX_RECORD_BYTES, MAX_UNPACKED_BYTES
from vault.readers.outcomes import Home, ImportRefused, Note, Skipped

__all__ = [
    "MAX_FILES",
    "MAX_RECORD_BYTES",
    "MAX_UNPACKED_BYTES",
    "SUFFIXES",
    "Batch",
    "Home",
    "ImportRefused",
    "Note",
    "Skipped",
    "open_path",
    "open_uploads",
]
