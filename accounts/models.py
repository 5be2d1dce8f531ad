import zoneinfo
from functools import cache

from django.conf import settings
from django.contrib.auth.models import AbstractUser, Group
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from plumbing.models import Owned


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(_("Name a time zone such as Europe/Berlin."))


def site_time_zone() -> str:
    return settings.TIME_ZONE


def languages() -> list[tuple[str, str]]:
    return settings.LANGUAGES


class User(AbstractUser):
    # What the person chose on Account, and what their browser last asked for.
    language = models.CharField(max_length=12, blank=True, choices=languages)
    browser_language = models.CharField(max_length=12, blank=True, editable=False)
    time_zone = models.CharField(
        _("time zone"), max_length=64, default=site_time_zone, validators=[validate_time_zone]
    )
    monthly_allowance = models.PositiveIntegerField(
        _("monthly allowance"),
        default=0,
        help_text=_("Credits granted once in each calendar month."),
    )
    erased_at = models.DateTimeField(null=True, editable=False)
    last_deletion_at = models.DateTimeField(null=True, editable=False)  # see vault.memory

    @property
    def reading_language(self) -> str:
        """For what is worded outside a request of theirs, as by a worker."""
        return self.language or self.browser_language or settings.LANGUAGE_CODE


class ApiToken(Owned):
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    reads_private = models.BooleanField(_("reads private"), default=False)
    last_used_at = models.DateTimeField(_("last used at"), null=True, editable=False)
    revoked_at = models.DateTimeField(_("revoked at"), null=True, editable=False)
    # Only for one that an assistant got through OAuth, which opens the research server alone.
    expires_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")


class Site(models.Model):
    """The switches that operators flip without a restart. There is one row."""

    paused = models.BooleanField(
        _("paused"),
        default=False,
        help_text=_("No new job starts. Running jobs finish and are delivered."),
    )
    deep_research_enabled = models.BooleanField(
        _("deep research enabled"),
        default=True,
        help_text=_("Off: no new deep jobs. Quick answers and feed scans go on."),
    )
    context_access_enabled = models.BooleanField(
        _("context access enabled"),
        default=True,
        help_text=_("Off: no agent can read any note, from this moment."),
    )
    links_enabled = models.BooleanField(
        _("shared links enabled"),
        default=True,
        help_text=_("Off: no link to a report or a table can be made or opened, from this moment."),
    )
    is_restoring = models.BooleanField(default=False, editable=False)
    monthly_spend_cap = models.PositiveIntegerField(
        _("monthly spend cap"),
        null=True,
        blank=True,
        help_text=_("Credits that the site may commit in a calendar month."),
    )
    max_group = models.ForeignKey(
        Group,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("limit Deep Research Max to"),
    )
    private_group = models.ForeignKey(
        Group,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("limit private context to"),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("site switches")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_site")]

    def __str__(self) -> str:
        return str(_("Site switches"))

    @classmethod
    def get(cls) -> "Site":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def lock(cls) -> "Site":
        """Take the site-wide lock, which makes a check against a cap and its use one step."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]

    @property
    def deep_research_on(self) -> bool:
        return self.deep_research_enabled and settings.DEEP_RESEARCH_ENABLED

    def allows_max(self, user: User) -> bool:
        return self.max_group_id is None or user.groups.filter(pk=self.max_group_id).exists()

    def allows_private(self, user: User) -> bool:
        group = self.private_group_id
        return group is None or user.groups.filter(pk=group).exists()


class CommandEntry(models.Model):
    """An operator's command. Admin's own log needs a signed-in user, which a shell lacks."""

    at = models.DateTimeField(_("at"), default=timezone.now)
    command = models.CharField(_("command"), max_length=40)
    login = models.CharField(_("system login"), max_length=100)
    person = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("person")
    )
    what = models.CharField(_("what"), max_length=200)

    class Meta:
        verbose_name = _("command entry")
        verbose_name_plural = _("command entries")

    def __str__(self) -> str:
        return f"{self.command} at {self.at:%F %R}"


class Counter(models.Model):
    """A metric that only grows. It is kept here so that all processes share it."""

    name = models.CharField(max_length=60)
    label = models.CharField(max_length=60, blank=True)
    value = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "label"], name="one_counter")]

    def __str__(self) -> str:
        return f"{self.name}{{{self.label}}}"

    @classmethod
    def add_one(cls, name: str, label: str = "") -> None:
        counter = cls.objects.filter(name=name, label=label)
        if not counter.update(value=models.F("value") + 1):
            Counter.objects.bulk_create([Counter(name=name, label=label)], ignore_conflicts=True)
            counter.update(value=models.F("value") + 1)
