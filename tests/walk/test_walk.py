"""Every link and form, on everything in every state, as each kind of person.

A new page is walked as soon as another leads to it. A new state goes into `everything.py`.
"""

import pytest
from django.db import connection

from missions.models import Mission, Run
from research.models import Job, State
from tests.operations.test_staff_links import staff
from tests.support import Person
from tests.test_access import pages
from tests.walk.everything import Everything, move_waiting_jobs
from tests.walk.walker import Owner, Walker, undone
from tests.world import SECRET
from vault.models import Import

OVERVIEWS = ("/", "/missions/")
# No page leads to these.
UNLINKED = {"healthz", "metrics", "setup/<slug:secret>/"}
STATES = [
    (Job, "state"),
    (Job, "kind"),
    (Mission, "state"),
    (Run, "status"),
    (Run, "verdict"),
    (Import, "state"),
]


def stored_states():
    return {
        (model.__name__, name, value)
        for model, name in STATES
        for value in model.objects.values_list(name, flat=True)
    }


def possible_states():
    return {
        (model.__name__, name, value)
        for model, name in STATES
        for value, _ in model._meta.get_field(name).choices
    }


@pytest.mark.slow
def test_nothing_breaks_leads_nowhere_or_shows_the_owners_text(
    ben, operator, work, sim, all_vendors, web, feed, settings, monkeypatch
):
    # The client would copy the context of every template, which nothing here reads.
    monkeypatch.setattr("django.test.client.store_rendered_templates", lambda *_, **__: None)
    settings.DEMO, settings.DAILY_SPEND_CAP = True, 10**6
    settings.EMAIL_URL = "memorymail://"
    ada = Person("ada", credits=10**5)
    world = Everything(ada, operator, work, sim, web, feed)
    owner = Owner(ada)
    colleague, stranger = Walker("a colleague", ben, SECRET), Walker("a stranger", None, SECRET)
    helper = staff("view_entry", "change_job")
    admins = [Walker("an operator", operator, SECRET), Walker("staff", helper, SECRET)]
    states = stored_states()

    owner.walk("/", *world.starts, world.by_message["connect"])
    colleague.walk("/", *world.shared)
    sent = world.by_message["invitation"], world.by_message["reset"]
    stranger.walk("/", "/accounts/reset/", *world.shared, *sent)
    for each in admins:
        each.shapes |= colleague.shapes  # outside the admin, they see what a colleague sees
        each.walk("/admin/", "/")
    if connection.vendor == "sqlite":  # a translation asks nothing new of a database
        for each in (owner, stranger, admins[0]):
            each.read_again_in("de")
    for state in sorted(set(State) - {State.QUEUED, State.COMPLETED}):
        with undone():
            changed = move_waiting_jobs(state)
            states |= stored_states()
            owner.walk(*OVERVIEWS, *changed)
            admins[0].walk("/admin/attention/")
    for outsider in (colleague, stranger):
        outsider.try_those_of(owner)

    walkers = [owner, colleague, stranger, *admins]
    unreached = set(pages()).difference(*(each.reached for each in walkers))
    problems = [problem for each in walkers for problem in each.problems]
    problems += [f"never built: {state}" for state in sorted(possible_states() - states)]
    problems += [f"never reached: {route}" for route in sorted(unreached - UNLINKED)]
    assert not problems, "\n".join(problems)
