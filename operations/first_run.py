"""The operator's first page: what works now, what one setting would add, and a test of each."""

import smtplib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.core import mail
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import render

from accounts.middleware import SignedIn
from accounts.models import User
from language import models
from openweb.identity import is_contact
from operations import checkup, engine_checkup, small_models
from operations.findings import Finding, Level
from plumbing import once
from plumbing.once import DOUBLE_CLICK
from plumbing.repeats import Guard
from research import engine_settings
from research.engine.sources.catalogue import CONTACT_GAIN, LISTINGS
from research.jobs import catalogue
from research.providers.registry import PROVIDERS, VENDORS
from research.reports import export


@dataclass(frozen=True)
class Part:
    id: str
    name: str
    gives: str
    missing: str = ""  # the setting that would switch it on
    test: Callable[[], Iterable[Finding]] | None = None
    may_bill: bool = False
    awaited: str = ""  # why it does not work yet, although it is switched on

    @property
    def has_a_test(self) -> bool:
        """For the template, which would call `test` merely to see whether there is one."""
        return self.test is not None


def parts(operator: User) -> Iterator[Part]:
    yield Part(
        "engine",
        "Nightbrief's engine",
        "Research with a quote behind each claim, checks, tables and watched pages.",
    )
    yield Part(
        "model",
        settings.LLM_MODEL or "A model",
        "Written reports and answers, in place of evidence briefs of quotes.",
        "" if engine_settings.has_model() else "LLM_BASE_URL and LLM_MODEL",
        partial(engine_checkup.models, live=True),
        may_bill=bool(settings.LLM_API_KEY),
    )
    state = models.state()
    yield Part(
        "small-models",
        "The small models",
        "Finding passages by their meaning, on this machine.",
        "MODELS_DOWNLOAD=true" if state.phase == "off" else "",
        lambda: [small_models.examine()],
        awaited="" if state.phase in ("ready", "off") else small_models.examine().text,
    )
    searched = engine_settings.listings()
    for each in LISTINGS.values():
        needed = [each.key_setting if each.needs_key else each.url_setting]
        needed *= not engine_settings.is_ready(each)
        needed += [f"{each.id} in SEARCH_SOURCES"] * (each.id not in settings.SEARCH_SOURCES)
        yield Part(
            each.id,
            each.name,
            "Searches of the general web." if each.is_general_web else "A search source.",
            "" if each in searched else " and ".join(needed),
            lambda each=each: [engine_checkup.source(each, Level.FAIL, live=True)],  # type: ignore[misc]
            may_bill=each.needs_key,
        )
    yield Part(
        "contact",
        "A contact address",
        f"Faster research. {CONTACT_GAIN} It is an email or web address that every site sees.",
        "" if is_contact(settings.ENGINE_CONTACT) else "ENGINE_CONTACT",
    )
    for vendor in (each for each in VENDORS.values() if each.key_names):
        own = [provider for provider in PROVIDERS.values() if provider.vendor == vendor]
        cheapest = min(own, key=lambda provider: provider.is_background)
        yield Part(
            vendor.id,
            vendor.name,
            f"{', '.join(provider.label for provider in own)}.",
            "" if catalogue.has_key(cheapest) else vendor.key_names[0],
            lambda cheapest=cheapest: [checkup.provider(cheapest, live=True)],  # type: ignore[misc]
            may_bill=True,
        )
    yield Part(
        "mail",
        "Mail",
        "Notices by email, and resetting a password.",
        "" if settings.EMAIL_URL else "EMAIL_URL",
        lambda: [_try_mail(operator)],
    )
    yield Part(
        "documents",
        "Word, PDF and charts",
        "Exports as Word and PDF, and charts in the engine's reports.",
        "" if export.documents_installed() else 'pip install ".[documents]"',
    )


@Guard("You ran this test", "Run it again", by=["part"], within=DOUBLE_CLICK, uses_once=False)
def page(request: SignedIn) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    every = list(parts(request.user))
    working = [part for part in every if not (part.missing or part.awaited)]
    tested = next((part for part in working if part.id == request.POST.get("part")), None)
    context = {
        "working": working,
        "awaited": [part for part in every if part.awaited],
        "missing": [part for part in every if part.missing],
        "tested": tested,
        "findings": list(tested.test()) if tested and tested.test else [],
    }
    if tested:
        once.mark_done(request)
    return render(request, "operations/first_run.html", context)


def _try_mail(operator: User) -> Finding:
    try:
        with mail.get_connection() as server:
            if not operator.email:
                return Finding(
                    Level.OK,
                    "The server answers. With an address in your account, this sends you a mail.",
                )
            text = "Mail from your Nightbrief site works."
            mail.send_mail(
                "A test from Nightbrief", text, None, [operator.email], connection=server
            )
    except (OSError, smtplib.SMTPException) as error:
        return Finding(Level.FAIL, f"The mail was not sent: {error}. Check EMAIL_URL.")
    return Finding(Level.OK, f"The server took a mail for {operator.email}.")
