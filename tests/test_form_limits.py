"""A form's limits are the ones that it shows, and it says when a change takes effect."""

import pytest
from django import forms
from django.contrib import admin

from credits import ledger
from operations.models import Invitation
from plumbing.errors import Refusal
from tests.forms import OpenForm
from vault import profile


def test_a_huge_invitation_credit_is_refused_beside_its_field(operator):
    form = OpenForm(operator, "/admin/operations/invitation/add/", "note")

    page = form.send(note="Cleo", credits=2**63 - 1, monthly_allowance=1).text

    assert (Invitation.objects.count(), "less than or equal to 1000000000" in page) == (0, True)


def test_no_number_in_our_admin_forms_can_overflow_a_total(operator, rf):
    request = rf.get("/")
    request.user = operator.user
    limits = {
        f"{model.__name__}.{name}": field.max_value
        for model, model_admin in admin.site._registry.items()
        for name, field in model_admin.get_form(request).base_fields.items()
        if isinstance(field, forms.IntegerField)
    }

    assert {"ProviderSettings.price", "User.monthly_allowance"} < set(limits)
    assert [name for name, limit in limits.items() if not limit or limit > 10**9] == []


def test_the_ledger_refuses_a_total_that_it_cannot_store(ada):
    with pytest.raises(Refusal, match="at most"):
        ledger.grant(ada.user, 2**63 - 1, note="Too much")

    assert ada.credits() == (5000, 0, 0)


def test_a_line_break_counts_once_as_it_does_in_the_browser(ada):
    answer = "abc\n" * 499 + "abcd"

    ada.submit("/notes/profile/", **{"work.role": answer.replace("\n", "\r\n")})

    assert (len(answer), profile.answers(ada.user)) == (2000, {"work.role": answer})


def test_a_changed_allowance_says_when_it_applies(operator, ada):
    def set_allowance(amount):
        path = f"/admin/accounts/user/{ada.user.pk}/change/"
        return OpenForm(operator, path, "monthly_allowance").send(monthly_allowance=amount).text

    assert "100 credits for March are granted now" in set_allowance(100)
    assert "The new allowance applies from 1 April" in set_allowance(400)
    assert ada.credits()[0] == 5100
