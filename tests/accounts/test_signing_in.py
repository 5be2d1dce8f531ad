"""What the pages around a password promise."""

import pytest

from accounts.models import User
from operations import invitations
from tests.support import PASSWORD

DEACTIVATED = "This account is deactivated."


@pytest.mark.parametrize("has_mail", [False, True])
def test_a_link_is_promised_only_where_mail_is_set_up(ada, client, settings, has_mail):
    settings.EMAIL_URL = "smtp://set" if has_mail else ""
    sent = client.post("/accounts/reset/", {"email": "nobody@example.org"}, follow=True).text

    assert [
        "lets you reset your password" in client.get(invitations.first_operator_link()).text,
        "Used only to reset your password" in ada.read("/accounts/"),
        "/accounts/reset/" in client.get("/accounts/login/").text,
        'name="email"' in client.get("/accounts/reset/").text,
        "on its way" in sent,
        "on its way" in client.get("/accounts/reset/sent/").text,
        "nightbrief changepassword" not in sent,
    ] == [has_mail] * 7


@pytest.mark.parametrize("page", ["/accounts/login/", "/admin/login/"])
def test_only_the_right_password_learns_of_a_deactivation(operator, client, page):
    def sign_in(password):
        return client.post(page, {"username": "olga", "password": password})

    assert sign_in(PASSWORD).status_code == 302
    client.logout()
    User.objects.update(is_active=False)

    assert [DEACTIVATED in sign_in(each).text for each in ("guess", PASSWORD)] == [False, True]
    assert client.get("/accounts/").status_code == 302
    for _ in range(3):
        sign_in("guess")
    locked = sign_in(PASSWORD).text
    assert ("Sign-in is paused" in locked, DEACTIVATED in locked) == (True, False)


def test_someone_without_a_password_is_not_asked_for_the_old_one(ada):
    assert "Change your password" in ada.read("/accounts/")
    ada.user.set_unusable_password()
    ada.user.save()
    ada.sign_in()

    assert "Change your password" not in ada.read("/accounts/")
