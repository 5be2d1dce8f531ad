from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from accounts.commands import NightbriefCommand, user_named
from vault import importing, readers, records
from vault.models import Import


class Command(NightbriefCommand):
    help = "Import a file, a folder or a zip into a person's vault."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="USER")
        parser.add_argument("path", type=Path)
        parser.add_argument("--collection", required=True)
        parser.add_argument(
            "--replace",
            action="store_true",
            help="replace notes of the same name, even if edited or from another zip or folder",
        )

    def handle(self, name: str, path: Path, collection: str, **options: Any) -> None:
        owner = user_named(name)
        batch = readers.open_path(Path(path))
        job = Import(owner=owner, files=batch.total, replaces=options.get("replace", False))
        job.collection = records.collection_named(owner, collection)
        importing.read_into(job, batch, self.show_progress)
        self.audit(f"Imported records: {job.created} added, {job.updated} updated.", owner)
        lists = {"replaced": job.replaced, "added beside a note of the same name": job.added_beside}
        for outcome, ids in lists.items():
            for _, title in importing.titled(job, ids):
                self.stdout.write(f"{title!r}: {outcome}.")
        for file, cause in job.skipped:
            self.stdout.write(f"{file!r}: {cause}")
        self.stdout.write(
            f"{job.created} added, {job.updated} updated, {job.unchanged} unchanged, "
            f"{len(job.left_out)} skipped or partly read."
        )
        if job.created or job.updated:
            self.stderr.write(f"To undo it: {settings.PUBLIC_URL}{job.get_absolute_url()}", str)

    def show_progress(self, job: Import) -> None:
        if self.stderr.isatty():
            self.stderr.write(f"{job.files_read} of {job.files} files", str, ending="\r")
