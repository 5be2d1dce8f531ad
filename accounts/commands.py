"""What the management commands share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, ProgrammingError

from accounts.errors import Refusal, SetupProblem
from accounts.models import User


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
        except (OperationalError, ProgrammingError) as error:
            raise CommandError(
                f"The database is not ready ({str(error).splitlines()[0]}). Check DATABASE_URL "
                "and NIGHTBRIEF_DATA_DIR. `nightbrief serve` sets up a new database."
            ) from None


def user_named(name: str) -> User:
    if user := User.objects.filter(username=name, is_active=True).first():
        return user
    raise Refusal(f"There is no active user named {name}. Make one with `nightbrief adduser`.")
