from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error

from accounts import disk
from accounts.commands import NightbriefCommand
from operations import backups
from vault import site_keys


class Command(NightbriefCommand):
    help = "Write a backup of the database, while the site runs. It holds no site keys."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        manifest = backups.back_up(Path(file))
        self.stdout.write(
            f"Wrote {file}. It cannot be read without these keys. Keep a copy of them elsewhere:\n"
            f"  {site_keys.master_source()} (id {', '.join(manifest['master_keys'])})\n"
            f"  {settings.CONTEXT_KEY_FILE} (id {', '.join(manifest['context_keys'])})"
        )
        try:
            self.audit("Took a backup.")
        except Error as error:
            trouble = disk.or_else(error, "the database does not answer")
            self.stderr.write(f"The backup is whole, but admin will not list it, as {trouble}.")
