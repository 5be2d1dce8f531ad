"""The operator's first page: what works now, what one setting would add, and a test of each."""

import shlex
import smtplib
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core import mail
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.middleware import SignedIn
from accounts.models import Site, User
from language import models
from openweb.identity import is_contact
from operations import checkup, engine_checkup, local_servers, small_models
from operations.findings import Finding, Level
from plumbing import once
from plumbing.once import DOUBLE_CLICK
from plumbing.repeats import Guard
from research import engine_settings, leases
from research.engine.sources.catalogue import LISTINGS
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
        _("Nightbrief's engine"),
        _("Research with a quote behind each claim, checks, tables and watched pages."),
    )
    yield Part(
        "model",
        settings.LLM_MODEL or _("A model"),
        _("Written reports and answers, in place of evidence briefs of quotes."),
        "" if engine_settings.has_model() else "LLM_BASE_URL, LLM_MODEL",
        partial(engine_checkup.models, live=True),
        may_bill=bool(settings.LLM_API_KEY),
    )
    state = models.state()
    yield Part(
        "small-models",
        _("The small models"),
        _("Finding passages by their meaning, on this machine."),
        "MODELS_DOWNLOAD=true" if state.phase == "off" else "",
        lambda: [small_models.examine()],
        awaited="" if state.phase in ("ready", "off") else small_models.examine().text,
    )
    searched = engine_settings.listings()
    for each in LISTINGS.values():
        needed = []
        if not engine_settings.is_ready(each):
            needed.append(each.key_setting if each.needs_key else each.url_setting)
        if each.id not in settings.SEARCH_SOURCES:
            needed.append(_("%(source)s in SEARCH_SOURCES") % {"source": each.id})
        yield Part(
            each.id,
            each.name,
            _("Searches of the general web.") if each.is_general_web else _("A search source."),
            "" if each in searched else ", ".join(needed),
            lambda each=each: [engine_checkup.source(each, Level.FAIL, live=True)],  # type: ignore[misc]
            may_bill=each.needs_key,
        )
    yield Part(
        "contact",
        _("A contact address"),
        _(
            "Faster research. With a contact, Wikipedia answers 200 requests a minute in place of "
            "ten. It is an email or web address that every site sees."
        ),
        "" if is_contact(settings.ENGINE_CONTACT) else "ENGINE_CONTACT",
    )
    for vendor in (each for each in VENDORS.values() if each.key_names):
        own = [provider for provider in PROVIDERS.values() if provider.vendor == vendor]
        cheapest = min(own, key=lambda provider: provider.is_background)
        yield Part(
            vendor.id,
            vendor.shown_name,
            f"{', '.join(provider.shown_label for provider in own)}.",
            "" if catalogue.has_key(cheapest) else vendor.key_names[0],
            lambda cheapest=cheapest: [checkup.provider(cheapest, live=True)],  # type: ignore[misc]
            may_bill=True,
        )
    yield Part(
        "mail",
        _("Mail"),
        _("Notices by email, and resetting a password."),
        "" if settings.EMAIL_URL else "EMAIL_URL",
        lambda: [_try_mail(operator)],
    )
    yield Part(
        "documents",
        _("Word, PDF and charts"),
        _("Exports as Word and PDF, and charts in the engine's reports."),
        "" if export.documents_installed() else 'pip install ".[documents]"',
    )


def next_step() -> str:
    """What keeps research from running comes before what would make it better."""
    file = settings.ENV_FILE
    is_due = {
        "restart": file and file.is_file() and file.stat().st_mtime > settings.ENV_READ_AT,
        "workers": not leases.workers_answer(),
        "resume": Site.get().paused,
        "model": not engine_settings.has_model(),
        "search": not any(each.is_general_web for each in engine_settings.listings()),
        "contact": not is_contact(settings.ENGINE_CONTACT),
    }
    return next((step for step, due in is_due.items() if due), "ask")


def _setup_command() -> str:
    """With whole paths, since the program is seldom on the PATH, and writes where it is run."""
    if (file := settings.ENV_FILE) is None:
        return ""
    command = shlex.join([str(Path(sys.executable).with_name("nightbrief")), "setup"])
    if file.name == ".env":
        return f"cd {shlex.quote(str(file.parent))}\n{command}"
    return f"NIGHTBRIEF_ENV_FILE={shlex.quote(str(file))} {command}"


@Guard(
    gettext_lazy("You ran this test"),
    gettext_lazy("Run it again"),
    by=["part"],
    within=DOUBLE_CLICK,
    uses_once=False,
)
def page(request: SignedIn) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    every = list(parts(request.user))
    working = [part for part in every if not (part.missing or part.awaited)]
    tested = next((part for part in working if part.id == request.POST.get("part")), None)
    context = {
        "step": next_step(),
        "command": _setup_command(),
        "env_file": settings.ENV_FILE,
        "may_look": bool(settings.LOCAL_SERVERS),
        # The page asks for this once it is shown, since an address can take seconds to answer.
        "found": local_servers.find().findings() if "look" in request.GET else None,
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
                text = _(
                    "The server answers. With an address in your account, this sends you a mail."
                )
                return Finding(Level.OK, text)
            text = _("Mail from your Nightbrief site works.")
            mail.send_mail(
                _("A test from Nightbrief"), text, None, [operator.email], connection=server
            )
    except (OSError, smtplib.SMTPException) as error:
        text = _("The mail was not sent: %(cause)s. Check EMAIL_URL.")
        return Finding(Level.FAIL, text % {"cause": error})
    text = _("The server took a mail for %(address)s.")
    return Finding(Level.OK, text % {"address": operator.email})
