from typing import Any

from django.contrib.auth.management.commands import changepassword

from accounts.commands import NightbriefCommand, user_named


class Command(NightbriefCommand, changepassword.Command):
    help = "Set a person's password, for a site without email."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> str:
        user = user_named(options["username"] or "")
        said = super().handle(*args, **options)
        self.audit("Set a password.", user)
        return str(said)
