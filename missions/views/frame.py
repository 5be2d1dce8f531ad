"""The heading and buttons that a mission's pages share."""

from typing import Any

from django.utils.translation import gettext as _

from accounts.models import Site
from missions import routing
from missions.losses import Cancellations
from missions.models import Mission, Run
from missions.running import notes_access
from plumbing.errors import Refusal
from research.models import LIVE, Job
from vault import consents


def header(mission: Mission) -> dict[str, Any]:
    consent = consents.current(mission.pk)
    context = {
        "mission": mission,
        "consent": consent,
        "is_running": mission.runs.filter(status=Run.Status.RUNNING).exists(),
        "only_watches": routing.only_watches(mission),
        "site_is_paused": Site.get().paused,
        "revoke_label": _("Revoke consent"),
    }
    live = Job.objects.filter(consent=consent, state__in=LIVE).only("state", "price")
    if consent and (stopped := Cancellations.among(list(live))).charged:
        context["revoke_label"] = _("Revoke consent and cancel (%(charge)s)") % {
            "charge": stopped.charge
        }
    mode = routing.present_mode(mission)
    try:
        if mode:
            notes_access.require(mission)
    except Refusal as refusal:
        if consent and consent.is_live:
            context["notes_obstacle"] = str(refusal)
        if mission.notes_only:
            return context | {"cannot_run": str(refusal)}
    try:
        return context | {"run_price": routing.price(mission, mode)}
    except Refusal as refusal:
        return context | {"cannot_run": str(refusal)}
