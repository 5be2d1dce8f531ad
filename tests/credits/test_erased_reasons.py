"""The ledger keeps a deleted account's amounts, and not its owner's name."""

from importlib import import_module

from django.apps import apps
from django.utils import timezone

from accounts.models import User
from credits import ledger
from credits.models import NO_REASON, OPENING, Entry
from tests.support import database_dump


def granted():
    return list(Entry.objects.exclude(actor=None).order_by("pk").values_list("amount", "note"))


def test_a_name_in_a_reason_goes_with_the_account_and_the_amounts_stay(ada, ben, operator):
    for person, amount, reason in [
        (ada, 1, "For Ms Lovelace"),
        (ada, -2, "Lovelace left"),
        (ben, 3, "Taken over from Ada."),
        (ben, 4, "Ask ada@example.org"),
        (ben, 5, "Trip to Canada"),
    ]:
        ledger.grant(person.user, amount, note=reason, actor=operator.user)

    ada.submit("/accounts/delete/", username="ada")

    assert granted() == [*((amount, NO_REASON) for amount in (1, 2, 3, 4)), (5, "Trip to Canada")]
    assert ("Lovelace" in database_dump(), list(ledger.differences())) == (False, [])


def test_the_upgrade_erases_the_reasons_of_accounts_that_were_deleted_before(ada, ben, operator):
    for person, reason in [(ada, OPENING), (ada, "For Ada"), (ben, "For Ben")]:
        ledger.grant(person.user, 1, note=reason, actor=operator.user)
    User.objects.filter(username="ada").update(erased_at=timezone.now())

    migration = import_module("credits.migrations.0003_erasable_reasons")
    migration.erase_reasons_of_deleted_accounts(apps, None)

    assert [note for _, note in granted()] == [OPENING, NO_REASON, "For Ben"]
