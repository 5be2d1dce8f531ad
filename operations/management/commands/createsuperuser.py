from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from accounts.commands import NightbriefCommand
from plumbing.errors import Refusal


class Command(NightbriefCommand, createsuperuser.Command):
    """Django's own lets the password rules be skipped, and takes a name in a second letter case."""

    help = "Use `nightbrief adduser NAME --operator` instead."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        raise Refusal(f"No user was made. {self.help}")
