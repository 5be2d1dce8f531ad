"""The circuit breaker: a provider that keeps failing is left alone for a while."""

import logging
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from notices import outbox
from research.models import Job, ProviderSettings, State

logger = logging.getLogger(__name__)

FAILURES_TO_PAUSE = 5
PAUSE = timedelta(minutes=10)
# These say nothing about the provider, and one person's bad briefs must not pause it for all.
NOT_ITS_FAULT = {
    "cut_short",
    "declined",
    "internal",
    "interrupted",
    "no_consent",
    "no_context_server",
    "no_tools",
    "not_allowed",
    "not_configured",
    "refused",
    "restored",
    "waited_too_long",
}
NEEDS_AN_OPERATOR = {"bad_key", "billing", "forbidden", "not_found", "http_401", "http_403"}


def note_ending(job: Job) -> None:
    """Call in the transaction that ends the job."""
    if job.state == State.CANCELLED or job.error_code in NOT_ITS_FAULT:
        return
    now = timezone.now()
    row = ProviderSettings.objects.filter(pk=job.provider_id)
    if job.state == State.COMPLETED:
        row.update(failures_in_a_row=0, last_success_at=now)
        return
    if job.provider.scans_feeds or job.provider.runs_here:
        return  # there is no vendor to leave alone
    alert_if_needed(job)
    health = row.select_for_update().get()
    health.failures_in_a_row += 1
    health.last_failure_at = now
    if health.failures_in_a_row >= FAILURES_TO_PAUSE and not health.is_paused:
        health.paused_until = now + PAUSE
        logger.warning("%s is paused after %s failures", health, health.failures_in_a_row)
        outbox.notify_operators(
            key=f"paused:{health}:{now:%F %H}",
            text=lambda: _("%(health)s is paused after repeated failures.") % {"health": health},
        )
    health.save()


def alert_if_needed(job: Job) -> None:
    if job.error_code in NEEDS_AN_OPERATOR:
        outbox.notify_operators(
            key=f"{job.error_code}:{job.provider_id}:{timezone.now():%F}",
            text=lambda: (
                _("%(provider)s refuses our requests (%(error_code)s).")
                % {"provider": job.provider_id, "error_code": job.error_code}
            ),
        )


def resume(provider_id: str) -> None:
    ProviderSettings.objects.filter(pk=provider_id).update(paused_until=None, failures_in_a_row=0)
