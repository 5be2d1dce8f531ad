"""The process that downloads the models. If it fails, it prints the cause."""

import errno
import fcntl
import hashlib
import json
import os
import shutil
import sys
import threading
from pathlib import Path

from language.models.catalogue import File, Model
from language.models.fetching import LOCK, PARTIAL, NotFetched

SPARE_BYTES = 200_000_000  # the site's database may be on the same disk
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS)


def download(folder: Path, models: list[Model], allowed: bool) -> None:
    if not _lacking(folder, models):
        return  # nothing was written, so the folder may be read-only
    if not allowed:
        raise NotFetched(f"They are missing or damaged in {folder}, and MODELS_DOWNLOAD is false.")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder / PARTIAL, ignore_errors=True)
        lacking = _lacking(folder, models)  # another site may have fetched them meanwhile
        for model, file in lacking:
            (model.home(folder) / file.name).unlink(missing_ok=True)
        needed = sum(file.size for _, file in lacking) + SPARE_BYTES
        if lacking and shutil.disk_usage(folder).free < needed:
            raise NotFetched(f"The disk of {folder} needs {needed // 10**6:,} MB free.")
        try:
            for model, file in lacking:
                _download(folder, model, file)
        finally:
            shutil.rmtree(folder / PARTIAL, ignore_errors=True)


def _lacking(folder: Path, models: list[Model]) -> list[tuple[Model, File]]:
    files = [(model, file) for model in models for file in model.files]
    return [(m, file) for m, file in files if not _is_whole(m.home(folder) / file.name, file)]


def _is_whole(path: Path, file: File) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def _download(folder: Path, model: Model, file: File) -> None:
    partial = folder / PARTIAL
    os.environ.update(HF_HOME=str(partial), HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    import huggingface_hub as hub  # reads those as it is imported

    name, revision = file.name, model.revision
    try:
        # Without a network this fails at once, where the download would go on trying.
        hub.get_hf_file_metadata(
            hub.hf_hub_url(model.repository, name, revision=revision), token=False
        )
        hub.hf_hub_download(
            model.repository, name, revision=revision, local_dir=partial, token=False
        )
    except Exception as error:
        if getattr(error, "errno", None) in DISK_ERRORS:
            raise
        host = hub.constants.ENDPOINT.rpartition("@")[2].rpartition("//")[2]
        answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if answer is not None:
            raise NotFetched(f"{host} answered with status {answer.status_code}.") from None
        raise NotFetched(f"{host} could not be reached, or the download broke off.") from None
    if not _is_whole(partial / file.name, file):
        raise NotFetched(f"The download of {model.repository} did not match its checksum.")
    with (partial / file.name).open("rb") as content:
        os.fsync(content.fileno())
    model.home(folder).mkdir(exist_ok=True)
    (partial / file.name).replace(model.home(folder) / file.name)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.umask(0o022)  # the files are public, and another user's site may share them
    folder, wanted = Path(sys.argv[1]), json.loads(sys.argv[2])
    models = [Model(**m | {"files": [File(**f) for f in m["files"]]}) for m in wanted["models"]]
    try:
        download(folder, models, wanted["download"])
    except (NotFetched, OSError) as error:
        print(
            f"{folder} cannot be used: {error.strerror}." if isinstance(error, OSError) else error
        )
        sys.exit(1)
