"""The rows of the keyring. They lie outside `models`, whose sealed fields need the keyring."""

from django.db import models

from accounts.models import User


class KeyCheck(models.Model):
    """The ids of the site keys in use, so that a wrong key is noticed at the start. One row."""

    master_id = models.CharField(max_length=16)
    context_id = models.CharField(max_length=16)

    def __str__(self) -> str:
        return f"master key {self.master_id}, context key {self.context_id}"


class UserKey(models.Model):
    user = models.OneToOneField(User, models.PROTECT, primary_key=True, related_name="+")
    master_id = models.CharField(max_length=16)
    sealed = models.BinaryField()

    def __str__(self) -> str:
        return f"key of user {self.pk}"
