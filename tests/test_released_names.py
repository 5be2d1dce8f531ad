"""Names of release 0.1.0 that have moved or gained a field still work as they did."""

from missions.mission_form import MissionForm
from missions.models import Mission
from research import pages, scans, submission
from research.providers.feeds import digest
from research.reports import escaping


def test_moved_constants_keep_their_old_paths():
    assert (digest.MARKUP, digest.NUMBERING) == (escaping.MARKUP, escaping.NUMBERING)
    assert submission.REMEMBERED_SCANS == scans.REMEMBERED_SCANS


def test_the_mission_form_still_cleans_the_shown_price(ada):
    form = MissionForm(Mission(owner=ada.user), {"shown_price": "300"}, {})
    form.is_valid()

    assert form.cleaned_data["shown_price"] == 300


def test_a_reading_is_made_from_its_seven_released_fields():
    assert pages.Reading(*[None] * 7).trail_html == ""
