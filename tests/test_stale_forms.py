"""A form that was opened earlier undoes no later change."""

from datetime import timedelta

from django.contrib.auth.models import Group, Permission
from django.utils import timezone

from accounts.models import Site, User
from research.models import ProviderSettings
from tests.forms import OpenForm
from vault import profile, records
from vault.models import Collection, Record


def test_an_edit_keeps_a_mark_that_was_set_meanwhile(ada):
    note = ada.note("Boiler", "One\nTwo")
    form = OpenForm(ada, f"/notes/{note.pk}/edit/", "title")
    ada.submit(f"/notes/{note.pk}/mark/", never_share="yes")

    form.send(title="Heater")

    note = Record.objects.get()
    assert (records.read(note), note.never_share) == (records.Text("Heater", "One\nTwo"), True)


def test_two_tabs_that_change_different_fields_both_count(ada):
    note = ada.note("Boiler", "One\nTwo")
    first, second = (OpenForm(ada, f"/notes/{note.pk}/edit/", "title") for _ in range(2))

    first.send(body="Three", date="2027-01-02", collection="Home")
    second.send(title="Heater")

    note = Record.objects.get()
    assert records.read(note) == records.Text("Heater", "Three")
    assert (str(note.date), note.collection.name) == ("2027-01-02", "Home")


def test_a_conflict_shows_both_texts_and_saves_when_sent_again(ada):
    note = ada.note("Boiler", "Old")
    path = f"/notes/{note.pk}/edit/"
    first, second = (OpenForm(ada, path, "title") for _ in range(2))
    first.send(body="From the <b>first</b> tab", never_share="on")

    page = second.send(body="From the second tab")

    assert "it is now “From the &lt;b&gt;first&lt;/b&gt; tab”" in page.text
    assert records.read(Record.objects.get()).body == "From the <b>first</b> tab"
    OpenForm(ada, path, "title", page).send()
    note = Record.objects.get()
    assert (records.read(note).body, note.never_share) == ("From the second tab", True)


def test_sending_the_same_edit_twice_is_no_conflict(ada):
    form = OpenForm(ada, f"/notes/{ada.note('Boiler', 'Old').pk}/edit/", "title")

    assert [bool(form.send(body="A\r\nB ").redirect_chain) for _ in range(2)] == [True, True]


def test_a_mark_can_still_be_taken_off(ada):
    note = ada.note("Boiler", "Old", never_share=True)

    OpenForm(ada, f"/notes/{note.pk}/edit/", "title").send(never_share=[])

    assert Record.objects.get().never_share is False


def test_a_profile_keeps_answers_given_or_removed_meanwhile(ada):
    profile.save_answers(ada.user, {"personal.place": "Aarhus"})
    form = OpenForm(ada, "/notes/profile/", "work.role")
    profile.save_answers(ada.user, {"goals.current": "Renovate"})

    form.send(**{"work.role": "Architect"})

    assert profile.answers(ada.user) == {"work.role": "Architect", "goals.current": "Renovate"}


def test_a_collection_keeps_its_later_name(ada):
    path = f"/notes/?collection={ada.note('Boiler', 'Old').collection_id}"
    first, second, third = (OpenForm(ada, path, "name") for _ in range(3))
    first.send(name="Home")

    second.send()
    page = third.send(name="House")

    assert (Collection.objects.get().name, "it is now “Home”" in page.text) == ("Home", True)
    OpenForm(ada, third.path, "name", page).send()
    assert Collection.objects.get().name == "House"


def test_an_account_keeps_its_later_email(ada):
    first, second = (OpenForm(ada, "/accounts/", "email") for _ in range(2))

    first.send(email="new@example.org")
    second.send(time_zone="Asia/Tokyo")

    user = User.objects.get(pk=ada.user.pk)
    assert (user.email, user.time_zone) == ("new@example.org", "Asia/Tokyo")


def test_the_site_switches_keep_an_emergency_stop(operator):
    form = OpenForm(operator, f"/admin/accounts/site/{Site.get().pk}/change/", "paused")
    operator.submit("/admin/attention/", remedy="emergency_stop")

    form.send(monthly_spend_cap="900")

    assert (Site.get().paused, Site.get().monthly_spend_cap) == (True, 900)


def test_a_person_stays_locked_out_and_out_of_a_group(operator, ada):
    group = Group.objects.create(name="Max")
    ada.user.groups.add(group)
    path = f"/admin/accounts/user/{ada.user.pk}/change/"
    first, second = (OpenForm(operator, path, "is_active") for _ in range(2))
    first.send(is_active=[], groups=[])

    second.send(add_credits="7")

    user = User.objects.get(pk=ada.user.pk)
    assert (user.is_active, user.groups.count(), ada.credits()[0]) == (False, 0, 5007)


def test_a_provider_stays_paused_and_a_conflict_shows_in_admin(operator):
    path = "/admin/research/providersettings/gemini-deep-research/change/"
    form, late = (OpenForm(operator, path, "price") for _ in range(2))
    until = timezone.now() + timedelta(hours=1, microseconds=5)
    row = ProviderSettings.objects.filter(pk="gemini-deep-research")
    row.update(paused_until=until)

    form.send(price="301")
    page = late.send(price="302")

    assert (row.get().price, row.get().is_paused) == (301, True)
    assert ("it is now “301”" in page.text, 'value="302"' in page.text) == (True, True)


def test_a_group_does_not_get_a_permission_back(operator):
    group = Group.objects.create(name="Helpers")
    group.permissions.add(Permission.objects.get(codename="change_job"))
    form = OpenForm(operator, f"/admin/auth/group/{group.pk}/change/", "permissions")
    group.permissions.clear()

    form.send(name="Readers")

    assert (Group.objects.get().name, group.permissions.count()) == ("Readers", 0)
