"""What `doctor` looks at."""

import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from django.conf import settings
from django.core import checks
from django.db import Error, connection
from django.utils.translation import gettext as _
from django_q.brokers import get_broker

from accounts.models import Site
from operations import attention, engine_checkup, installation, recovery_codes, small_models
from operations.findings import Finding, Level
from plumbing import disk
from research import explanations, leases
from research.jobs import catalogue, reconciliation
from research.models import ProviderSettings
from research.providers.contract import (
    NO_TOOLS,
    BackgroundClient,
    CreateError,
    Outcome,
    Request,
    Status,
    Task,
    Unavailable,
)
from research.providers.description import Provider
from research.providers.registry import PROVIDERS
from research.reports import export
from vault import keyring, site_keys

TRIAL_POLL_SECONDS = 1


def _either(is_fine: object, fine: str, otherwise: str, level: Level = Level.NOTE) -> Finding:
    return Finding(Level.OK, fine) if is_fine else Finding(level, otherwise)


def examine(*, live: bool) -> Iterator[Finding]:
    yield from _settings()
    yield _either(
        not disk.is_full(),
        f"The disk of {settings.DATA_DIR} has {disk.free_bytes() // 2**20:,} MB free.",
        f"The disk of {settings.DATA_DIR} is full, so nothing more can be saved. Make room on it.",
        Level.FAIL,
    )
    database = f"The {connection.display_name} database {connection.settings_dict['NAME']}"
    try:
        is_current = not installation.has_pending_migrations()
    except Error as error:
        yield Finding(Level.FAIL, f"{database} does not answer: {str(error).splitlines()[0]}")
        return
    yield _either(
        is_current,
        f"{database} is up to date.",
        f"{database} is new, or needs migrating. If it is the right one, run `nightbrief serve`.",
        Level.FAIL,
    )
    if not is_current:
        return
    yield from _keys()
    yield _recovery()
    if settings.REDIS_URL:
        yield _redis()
    yield _either(
        leases.workers_answer(),
        "Workers answer.",
        "No worker answers. Run `nightbrief serve` or `nightbrief workers`.",
    )
    if leases.workers_answer() and (stranded := attention.stranded_jobs().count()):
        cure = "Look in the workers' log for why the engine's process ends."
        yield Finding(Level.FAIL, f"Engine jobs that no process takes up: {stranded}. {cure}")
    yield _either(
        not reconciliation.differences(),
        "The ledger agrees with the jobs.",
        "The ledger differs from the jobs. Run `nightbrief reconcile`.",
        Level.FAIL,
    )
    yield _either(
        not Site.get().paused,
        "The site takes new jobs.",
        "The site is paused. Resume it in admin, under Site switches.",
    )
    for each in PROVIDERS.values():
        yield provider(each, live=live)
    yield small_models.examine()
    yield from engine_checkup.examine(live=live)


def _settings() -> Iterator[Finding]:
    is_https = settings.PUBLIC_URL.startswith("https:")
    for message in checks.run_checks(include_deployment_checks=is_https):
        yield Finding(Level.FAIL if message.is_serious() else Level.NOTE, str(message.msg))
    yield _either(
        is_https,
        f"The site is at {settings.PUBLIC_URL}.",
        "PUBLIC_URL is not https, which suits only this computer.",
    )
    yield _either(
        settings.MCP_PUBLIC_URL,
        f"Providers reach notes at {settings.MCP_PUBLIC_URL}.",
        "MCP_PUBLIC_URL is not set, so shared notes go inline.",
    )
    yield _either(
        settings.EMAIL_URL,
        "Email is set up.",
        "EMAIL_URL is not set: no email notices, and no password reset.",
    )
    yield _either(
        export.documents_installed(),
        "Word and PDF export are installed.",
        'Word and PDF export, and the engine\'s charts, need pip install ".[documents]".',
    )


def _redis() -> Finding:
    try:
        get_broker().queue_size()
    except Exception as error:  # the client's own errors cannot be imported without the extra
        return Finding(Level.FAIL, f"Redis does not answer ({type(error).__name__}).")
    return Finding(Level.OK, "Redis answers.")


def _keys() -> Iterator[Finding]:
    try:
        keyring.check_keys()
    except site_keys.KeyProblem as problem:
        yield Finding(Level.FAIL, str(problem))
        return
    is_settled = len(site_keys.master_keys()) == len(site_keys.context_keys()) == 1
    yield _either(
        is_settled,
        "The keys belong to this database.",
        "A key rotation is unfinished. Run `nightbrief rotate_keys`.",
    )
    for file in (settings.MASTER_KEY_FILE, settings.CONTEXT_KEY_FILE):
        if file.exists() and file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
            yield Finding(Level.NOTE, f"Others can read {file}. Run chmod 600 on it.")


def _recovery() -> Finding:
    if recovery_codes.unseen():
        return Finding(Level.NOTE, recovery_codes.UNSEEN)
    if lock := recovery_codes.current():
        return Finding(Level.OK, f"The recovery code labelled {lock.label} opens new backups.")
    return Finding(Level.NOTE, recovery_codes.NONE)


def provider(provider: Provider, *, live: bool) -> Finding:
    stored, keys = ProviderSettings.of(provider), provider.vendor.key_names
    if not catalogue.is_configured(provider):
        return Finding(
            Level.NOTE, f"{provider.id} is off" + (f": {keys[0]} is not set." if keys else ".")
        )
    if not (live and keys):
        text = f"{provider.id} is set up, and {stored.health}."
        return _either(stored.health in ("healthy", "untried"), text, text)
    said = []
    for request in _trials(provider, stored):
        finding = _try(provider, request)
        said.append(finding.text)
        if finding.level != Level.OK:
            break
    if provider.is_background and not provider.has_trial:
        untried = _("Deep research with %(model)s was not tried, as its cost has no cap.")
        said.append(untried % {"model": stored.model})
    return Finding(finding.level, f"{provider.id}: {' '.join(said)}")


def _trials(provider: Provider, stored: ProviderSettings) -> Iterator[Request]:
    """The provider's own client turns each into the request that a real job would send."""
    if provider.is_background:
        yield Request(Task.ANSWER, stored.answer_model, "Answer with the word: ready", NO_TOOLS)
    if provider.has_trial or not provider.is_background:
        question = "What is today's date in UTC? One sentence."
        yield Request(Task.RESEARCH, stored.model, question, is_trial=True)


def _try(provider: Provider, request: Request) -> Finding:
    client = catalogue.client(provider)
    is_deep = provider.is_background and request.task == Task.RESEARCH
    name = request.model
    if is_deep:
        name = _("A short background run of %(model)s") % {"model": name}
    try:
        outcome = client.create(request)
    except CreateError as error:
        return _failure(provider, name, error.code, error.detail)
    if is_deep and outcome.id:
        outcome = _see_out(cast(BackgroundClient, client), outcome)
    if outcome.status == Status.WORKING:
        text = _("%(name)s began, gave no answer in time, and was told to stop.")
        return Finding(Level.NOTE, text % {"name": name})
    if outcome.status != Status.FINISHED or outcome.content is None:
        code = outcome.code or outcome.status.replace(Status.FINISHED, "empty")
        return _failure(provider, name, code, outcome.detail)
    found = {"characters": len(outcome.content.text), "sources": len(outcome.content.sources)}
    text = _("%(name)s answered with %(characters)s characters and %(sources)s sources.")
    return Finding(Level.OK, text % {"name": name, **found})


def _see_out(client: BackgroundClient, outcome: Outcome) -> Outcome:
    """Wait for a background run, and leave nothing of it at the provider."""
    id, deadline = outcome.id, time.monotonic() + settings.CREATE_TIMEOUT_SECONDS
    try:
        while outcome.status == Status.WORKING and time.monotonic() < deadline:
            time.sleep(TRIAL_POLL_SECONDS)
            with suppress(Unavailable):
                outcome = client.poll(id)
    finally:
        if outcome.status == Status.WORKING:
            with suppress(Unavailable):
                client.cancel(id)
        with suppress(Unavailable):
            client.delete(id)
    return outcome


def _failure(provider: Provider, name: str, code: str, detail: str) -> Finding:
    advice = explanations.of_failure("failed", code, provider, 0)
    failed = _("%(name)s failed (%(code)s).") % {"name": name, "code": code}
    quoted = _("It said: %(words)s") % {"words": repr(detail)} if detail else ""
    return Finding(Level.FAIL, f"{failed} {advice} {quoted}".strip())
