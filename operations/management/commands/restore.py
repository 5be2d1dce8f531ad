from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts.commands import NightbriefCommand
from operations import backups, installation


class Command(NightbriefCommand):
    help = "Restore a backup into an empty database. Put its key files in place first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        with installation.exclusively():
            manifest = backups.load(Path(file))
        installation.prepare()
        self.audit(f"Restored the backup of {manifest['made_at']}.")
        self.stdout.write(
            f"Restored the site as it was at {manifest['made_at']}.\n"
            "Jobs that were waiting are lost and refunded, and every consent must be given again.\n"
            "API tokens, passwords and accounts are as they were then: repeat any revocation.\n"
            "The site is paused. Resume it in admin, under Site switches."
        )
