from datetime import date

from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from research.providers.description import Provider
from research.providers.registry import PROVIDERS


class ProviderSettings(models.Model):
    """What operators can edit about a provider, and how it has been doing."""

    id = models.CharField(primary_key=True, max_length=40, editable=False)
    price = models.PositiveIntegerField(
        gettext_lazy("price"),
        help_text=gettext_lazy(
            "Credits for one research job. Prices are yours to set, and are no bill."
        ),
    )
    model = models.CharField(gettext_lazy("agent or model id"), max_length=100, blank=True)
    plan_price = models.PositiveIntegerField(gettext_lazy("plan price"), default=25)
    answer_price = models.PositiveIntegerField(
        gettext_lazy("answer price"),
        default=10,
        help_text=gettext_lazy("Credits for a question, a review or an inline pass over notes."),
    )
    answer_model = models.CharField(gettext_lazy("answer model"), max_length=100, blank=True)
    input_rate = models.PositiveIntegerField(
        gettext_lazy("input rate"),
        default=0,
        help_text=gettext_lazy("US cents per million tokens."),
    )
    cached_percent = models.PositiveIntegerField(
        gettext_lazy("cached percent"),
        default=10,
        validators=[MaxValueValidator(100)],
        help_text=gettext_lazy("What a cached token costs, as a percentage of the input rate."),
    )
    output_rate = models.PositiveIntegerField(
        gettext_lazy("output rate"),
        default=0,
        help_text=gettext_lazy("US cents per million tokens."),
    )
    search_rate = models.PositiveIntegerField(
        gettext_lazy("search rate"),
        default=0,
        help_text=gettext_lazy("US cents per 1,000 searches."),
    )
    paused_until = models.DateTimeField(gettext_lazy("paused until"), null=True, blank=True)
    failures_in_a_row = models.PositiveIntegerField(
        gettext_lazy("failures in a row"), default=0, editable=False
    )
    last_success_at = models.DateTimeField(
        gettext_lazy("last success at"), null=True, editable=False
    )
    last_failure_at = models.DateTimeField(
        gettext_lazy("last failure at"), null=True, editable=False
    )

    class Meta:
        verbose_name, verbose_name_plural = gettext_lazy("provider"), gettext_lazy("providers")

    def __str__(self) -> str:
        return self.id

    @classmethod
    def of(cls, provider: Provider) -> "ProviderSettings":
        rates = provider.rates_on(timezone.now().date())
        defaults = {
            "price": provider.price,
            "plan_price": provider.plan_price,
            "answer_price": provider.answer_price,
            "model": provider.model,
            "answer_model": provider.vendor.answer_model,
            "input_rate": rates.input_tokens,
            "output_rate": rates.output_tokens,
            "search_rate": rates.searches,
        }
        return cls.objects.get_or_create(pk=provider.id, defaults=defaults)[0]

    @classmethod
    def of_all(cls) -> dict[str, "ProviderSettings"]:
        stored = cls.objects.in_bulk()
        rows = {id: stored.get(id) or cls.of(provider) for id, provider in PROVIDERS.items()}
        for row in rows.values():
            read, written = row.token_rates_on(timezone.now().date())
            if (read, written) != (row.input_rate, row.output_rate):  # so that admin shows them
                unedited = {"input_rate": row.input_rate, "output_rate": row.output_rate}
                cls.objects.filter(pk=row.pk, **unedited).update(
                    input_rate=read, output_rate=written
                )
                row.input_rate, row.output_rate = read, written
        return rows

    def token_rates_on(self, day: date) -> tuple[int, int]:
        """In and out. Unless an operator has edited them or the model, they follow the vendor's."""
        provider, own = PROVIDERS[self.id], (self.input_rate, self.output_rate)
        shipped = [provider.rates, *(rates for __, rates in provider.later_rates)]
        is_unedited = own in [(each.input_tokens, each.output_tokens) for each in shipped]
        if is_unedited and self.model == provider.model:
            rates = provider.rates_on(day)
            return rates.input_tokens, rates.output_tokens
        return own

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()

    @property
    def health(self) -> str:
        if self.is_paused:
            return "paused"
        if self.failures_in_a_row:
            return "failing"
        return "healthy" if self.last_success_at else "untried"

    @property
    def shown_health(self) -> str:
        return {
            "paused": _("paused"),
            "failing": _("failing"),
            "healthy": _("healthy"),
            "untried": _("untried"),
        }[self.health]


class FileStore(models.Model):
    """A Gemini File Search store that everyone on this site may search."""

    label = models.CharField(gettext_lazy("label"), max_length=100)
    name = models.CharField(
        gettext_lazy("name"),
        max_length=200,
        unique=True,
        validators=[
            RegexValidator(
                r"^fileSearchStores/[\w-]+\Z", gettext_lazy("Use fileSearchStores/NAME.")
            )
        ],
    )

    class Meta:
        verbose_name = gettext_lazy("File Search store")
        verbose_name_plural = gettext_lazy("File Search stores")
        ordering = ["label"]

    def __str__(self) -> str:
        return self.label


class Lease(models.Model):
    """A lease on a long-running task. A cluster's `heartbeat` row shows that it still works."""

    name = models.CharField(max_length=20)
    cluster = models.CharField(max_length=100, blank=True)
    holder = models.UUIDField(null=True)
    renewed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "cluster"], name="one_duty")]

    def __str__(self) -> str:
        return f"{self.name} {self.cluster}"
