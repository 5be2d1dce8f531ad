"""The heading and buttons that a mission's pages share."""

from typing import Any

from accounts.errors import Refusal
from missions.losses import Cancellations
from missions.models import Mission, Run
from missions.running import routing
from research.models import LIVE, Job
from vault import consents


def header(mission: Mission) -> dict[str, Any]:
    consent = consents.current(mission.pk)
    context = {
        "mission": mission,
        "consent": consent,
        "is_running": mission.runs.filter(status=Run.Status.RUNNING).exists(),
        "revoke_label": "Revoke consent",
    }
    live = Job.objects.filter(consent=consent, state__in=LIVE).only("state", "price")
    if consent and (stopped := Cancellations.among(list(live))).charged:
        context["revoke_label"] = f"Revoke consent and cancel ({stopped.charge})"
    try:
        if mission.notes_only:
            consents.require(consent)
        return context | {"run_price": routing.price(mission, routing.present_mode(mission))}
    except Refusal as refusal:
        return context | {"cannot_run": str(refusal)}
