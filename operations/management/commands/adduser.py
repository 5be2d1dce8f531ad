import getpass
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from accounts.commands import NightbriefCommand
from accounts.forms import NewAccountForm
from accounts.models import User
from operations import installation, people
from plumbing.errors import Refusal


class Command(NightbriefCommand):
    help = "Make a user."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--operator", action="store_true", help="may use the admin")
        parser.add_argument(
            "--credits",
            type=int,
            help="the opening balance (default: 0, or OPENING_CREDITS for an operator)",
        )
        parser.add_argument(
            "--password-stdin", action="store_true", help="read the password from standard input"
        )

    def handle(
        self, name: str, operator: bool, credits: int | None, password_stdin: bool, **options: Any
    ) -> None:
        if credits is None:
            credits = settings.OPENING_CREDITS if operator else 0
        if not 0 <= credits <= 10**12:
            raise Refusal("--credits must be between 0 and a trillion.")
        installation.prepare()
        password = _password(from_stdin=password_stdin)
        user = _as_at_sign_up(name, password)
        people.add_person(user, operator=operator, credits=credits)
        self.audit(f"Made {'an operator' if operator else 'a user'}: {credits:,} credits.", user)
        self.stdout.write(f"Made {user.username} with {credits} credits.")
        if password is None:
            self.stdout.write(f"To sign in, they need a password: nightbrief changepassword {name}")


def _as_at_sign_up(name: str, password: str | None) -> User:
    """The sign-up page's own form, so that there is one set of rules."""
    form = NewAccountForm({"username": name, "password1": password, "password2": password})
    if password is None:
        del form.fields["password1"], form.fields["password2"]
    if not form.is_valid():
        problems = dict.fromkeys(str(each) for field in form.errors.values() for each in field)
        raise Refusal(f"{' '.join(problems)} No user was made.")
    form.instance.set_password(password)
    return form.instance


def _password(*, from_stdin: bool) -> str | None:
    if not from_stdin:
        return (
            (getpass.getpass("Password (empty for none): ") or None) if sys.stdin.isatty() else None
        )
    if password := sys.stdin.readline().rstrip("\r\n"):
        return password
    raise Refusal("Standard input held no password.")
