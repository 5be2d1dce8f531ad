"""What the management commands share."""

import getpass
import os
from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, ProgrammingError
from django.db.migrations.exceptions import MigrationSchemaMissing

from accounts.models import CommandEntry, User
from plumbing import disk
from plumbing.errors import Refusal, SetupProblem


class NightbriefCommand(BaseCommand):
    """Prints an expected failure as one line, and exits with 1."""

    requires_system_checks: Any = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (Refusal, SetupProblem) as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'A file'}: {error.strerror}.") from None
        except MigrationSchemaMissing:
            raise CommandError(
                "No table can be made in this database. The user in DATABASE_URL must own it."
            ) from None
        except (OperationalError, ProgrammingError) as error:
            if disk.caused(error):
                raise CommandError(disk.FULL) from None
            raise CommandError(
                f"The database is not ready ({str(error).splitlines()[0]}). Check DATABASE_URL "
                "and NIGHTBRIEF_DATA_DIR. `nightbrief serve` sets up a new database."
            ) from None

    def audit(self, what: str, person: User | None = None) -> None:
        """Record that this command changed something, or copied it, for operators to see."""
        command = type(self).__module__.rpartition(".")[2]
        CommandEntry.objects.create(command=command, login=_login(), person=person, what=what)


def _login() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return (os.environ.get("SUDO_USER") or getpass.getuser())[:100]
    return str(os.getuid())


def user_named(name: str) -> User:
    if user := User.objects.filter(username=name, is_active=True).first():
        return user
    raise Refusal(f"There is no active user named {name}. Make one with `nightbrief adduser`.")
