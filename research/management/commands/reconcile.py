from typing import Any

from django.core.management.base import CommandError

from accounts.commands import NightbriefCommand
from research.jobs import reconciliation


class Command(NightbriefCommand):
    help = "Check the ledger against the jobs. Exits with 1 on any difference."

    def handle(self, **options: Any) -> None:
        differences = reconciliation.differences()
        for difference in differences:
            self.stdout.write(difference)
        if differences:
            raise CommandError(f"Differences: {len(differences)}.")
        self.stdout.write("The ledger agrees with the jobs.")
