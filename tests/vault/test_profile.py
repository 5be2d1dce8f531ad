"""The profile is one collection, whatever it is called."""

import pytest

from vault import profile, records
from vault.models import Collection, Record

ROLE, PLACE, STYLE = (
    {"work.role": "Baker"},
    {"personal.place": "Ghent"},
    {"preferences.style": "Short"},
)


def sizes(ada):
    return {each.name: each.size for each in records.collections_of(ada.user)}


def answer_as_released(ada, field, collection):
    ada.note(profile.FIELDS[field], "Baker", collection, kind="profile", profile_field=field)


@pytest.mark.parametrize("in_between", [ROLE, {}])
def test_a_renamed_profile_gets_the_later_answers(ada, in_between):
    profile.save_answers(ada.user, ROLE)
    ada.submit(f"/collections/{Collection.objects.get().pk}/rename/", name="About me")
    profile.save_answers(ada.user, in_between)

    profile.save_answers(ada.user, ROLE | PLACE)

    assert sizes(ada) == {"About me": 2}
    assert "the collection “About me”" in ada.read("/notes/profile/")


@pytest.mark.parametrize("is_split", [False, True])
def test_a_profile_that_was_renamed_in_an_earlier_release_becomes_one(ada, is_split):
    answer_as_released(ada, "work.role", "About me")
    if is_split:
        answer_as_released(ada, "personal.place", "Profile")

    profile.save_answers(ada.user, ROLE | PLACE | STYLE)

    assert sizes(ada) == {"About me": 3}


def test_joining_them_shares_no_answer_and_deletes_no_note(ada):
    answer_as_released(ada, "work.role", "About me")
    answer_as_released(ada, "personal.place", "Profile")
    ada.note("Shoes", "Size 41", "Profile")
    mission = ada.start_mission(**ada.sharing(collection="About me"))

    profile.save_answers(ada.user, ROLE | PLACE)
    assert Record.objects.get(profile_field="personal.place").collection.name == "Profile"

    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    profile.save_answers(ada.user, ROLE | PLACE)
    assert sizes(ada) == {"About me": 2, "Profile": 1}


def test_an_empty_profile_makes_no_collection(ada):
    profile.save_answers(ada.user, {})

    assert sizes(ada) == {}
