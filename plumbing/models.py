import uuid
from collections.abc import Sequence
from typing import Self, TypeVar

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.base_user import AbstractBaseUser
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from plumbing.errors import NotFound

Row = TypeVar("Row", bound=models.Model)


class Owned(models.Model):
    """A row that only its owner may see."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    @classmethod
    def access(
        cls, owner: AbstractBaseUser, id: uuid.UUID | str, defer: Sequence[str] = ()
    ) -> Self:
        """The one way to load a row by an id that came from outside."""
        try:
            return cls._default_manager.defer(*defer).get(owner=owner, pk=id)
        except (cls.DoesNotExist, ValidationError):
            raise NotFound from None


class Submission(Owned):
    """A form that was sent lately, without its words. See `plumbing.repeats`."""

    fingerprint = models.CharField(max_length=64, db_index=True)
    is_done = models.BooleanField(default=False)
    location = models.TextField(default="/")  # of its result


def only_row(rows: models.QuerySet[Row]) -> Row | None:
    """For a unique key. `first()` would order by it, and building that order is slow."""
    return next(iter(rows), None)


def lock_person(person_id: int) -> None:
    """Until the transaction ends, so that their requests take turns. Lock their records after."""
    get_user_model().objects.select_for_update(no_key=True).get(pk=person_id)
