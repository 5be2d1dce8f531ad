"""What every button that buys a job does: it buys once, for no more than it showed."""

from dataclasses import replace
from functools import partial

from accounts.middleware import SignedIn
from plumbing import once
from plumbing.repeats import Guard
from research.jobs import intake, prices
from research.jobs.intake import Draft, Intent
from research.models import Job

priced_guard = partial(Guard, price=prices.shown_in)


def buy(request: SignedIn, draft: Draft) -> Job:
    draft = replace(draft, at_most=prices.shown_in(request.POST))
    return intake.accept(request.user, draft, intent_of(request))


def intent_of(request: SignedIn) -> Intent:
    """One job for a form, however often its page sends it."""
    return Intent(f"form:{once.id_for(request)}")
