from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import ApiToken
from assistants.addresses import MAX_ADDRESS
from plumbing.models import Owned


class Client(models.Model):
    """An assistant that has registered itself, or whose id is the address of its description.

    Anyone may do either, so nothing in it is vouched for.
    """

    id = models.CharField(primary_key=True, max_length=MAX_ADDRESS)
    created_at = models.DateTimeField(default=timezone.now)
    metadata = models.JSONField()

    def __str__(self) -> str:
        return f"client {self.pk}"

    @property
    def name(self) -> str:
        printable = "".join(filter(str.isprintable, self.metadata.get("client_name") or ""))
        return " ".join(printable.split())[:60] or _("An unnamed assistant")


class Connection(Owned):
    """A person's permission for one client. Its access token is `token`, renewed in place."""

    client = models.ForeignKey(Client, models.CASCADE, related_name="connections")
    token = models.OneToOneField(ApiToken, models.CASCADE, related_name="connection")
    request = models.JSONField()  # the PKCE challenge, the address to return to, and the scopes
    code_digest = models.CharField(max_length=64, unique=True)
    refresh_digest = models.CharField(max_length=64, null=True, unique=True)  # noqa: DJ001
    daily_limit = models.PositiveIntegerField()
