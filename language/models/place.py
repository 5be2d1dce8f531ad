"""Where this process finds the models."""

from dataclasses import dataclass
from pathlib import Path

from language.models import catalogue


@dataclass(frozen=True)
class Place:
    folder: Path
    run_folder: Path
    download: bool


current: Place | None = None


def configure(folder: Path, run_folder: Path, *, download: bool = True) -> None:
    """`folder` may be shared between sites. `run_folder` is this site's own, and private."""
    global current
    current = Place(folder.absolute(), run_folder.absolute(), download)


def ready() -> bool:
    return current is not None and not catalogue.missing_bytes(current.folder)
