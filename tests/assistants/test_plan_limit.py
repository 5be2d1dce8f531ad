"""An assistant is sold no plan that its daily limit would keep it from approving."""

import pytest

from accounts.callers import Caller
from assistants import connections, research_tools
from research.models import Job


def buy(person, limit, **arguments):
    given = research_tools.DeepResearch(query="Tides", **arguments)
    return research_tools.start_research(Caller(person.user, daily_limit=limit), given)


def test_a_plan_needs_room_for_its_research(ada, work):
    with pytest.raises(connections.OverLimit, match="plan costs 325 credits"):
        buy(ada, 324, plan_only=True)
    assert not Job.objects.exists()

    plan = buy(ada, 325, plan_only=True)
    work.until_idle()
    buy(ada, 325, previous_interaction_id=str(plan.pk))

    assert ada.credits() == (4675, 300, 25)
