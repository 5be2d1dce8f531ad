from typing import Any

from accounts.commands import NightbriefCommand
from operations import installation
from vault import rotation


class Command(NightbriefCommand):
    help = "Replace the master key and the RSA key. If it is interrupted, run it again."

    def handle(self, **options: Any) -> None:
        with installation.exclusively():
            retired = rotation.rotate()
        self.audit("Replaced the site keys.")
        self.stdout.write(
            "The keys are replaced. Copy the new key files to a safe place, and take a backup.\n"
            "Older backups need the keys that they were made with. Keep these beside them, and put "
            "them back under the usual names to restore one:"
        )
        for file in retired:
            self.stdout.write(f"  {file}")
