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
            "The keys are replaced. Take a backup. Your recovery code stays the same.\n"
            "To restore an older backup without a code, put its keys back under the usual names:"
        )
        for file in retired:
            self.stdout.write(f"  {file}")
