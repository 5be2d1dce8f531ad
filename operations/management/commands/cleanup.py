from argparse import ArgumentParser
from typing import Any

from accounts.commands import NightbriefCommand
from operations import cleanup


class Command(NightbriefCommand):
    help = "Remove expired tokens and grants, end overdue jobs, and apply the retention settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="only count")

    def handle(self, dry_run: bool, **options: Any) -> None:
        for name, count in cleanup.clean(dry_run=dry_run).items():
            self.stdout.write(f"{count:>7}  {name}")
        if dry_run:
            self.stdout.write("This was a dry run, and nothing has changed.")
        else:
            self.audit("Cleaned up.")
