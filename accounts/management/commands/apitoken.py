from argparse import ArgumentParser
from typing import Any

from accounts import tokens
from accounts.commands import NightbriefCommand, user_named


class Command(NightbriefCommand):
    help = "Print a new personal API token. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="USER")
        parser.add_argument(
            "--private", action="store_true", help="may read and follow up private reports"
        )

    def handle(self, name: str, private: bool, **options: Any) -> None:
        user = user_named(name)
        self.audit(f"Made an API token{' for private reports' if private else ''}.", user)
        self.stdout.write(tokens.issue_api_token(user, name="Command line", reads_private=private))
