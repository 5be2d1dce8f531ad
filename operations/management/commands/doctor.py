from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from accounts.commands import NightbriefCommand
from operations import checkup


class Command(NightbriefCommand):
    help = "Check settings, keys, database, workers and providers. Exits with 1 on a failure."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--live",
            action="store_true",
            help="send each provider one cheap request, which costs a few cents",
        )

    def handle(self, live: bool, **options: Any) -> None:
        failures = 0
        for finding in checkup.examine(live=live):
            self.stdout.write(f"{finding.level:4}  {finding.text}")
            failures += finding.level == checkup.Level.FAIL
        if failures:
            raise CommandError(f"Checks that failed: {failures}.")
