"""OpenID Connect sign-in, with a real server and a local identity provider."""

import re

import httpx
import oidc_provider_mock
import pytest

from tests.real_site import PASSWORD

pytestmark = pytest.mark.processes


@pytest.fixture
def issuer(site, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    people = [
        oidc_provider_mock.User(sub="sub-ada", claims={"email": "ada@example.org"}),
        oidc_provider_mock.User(
            sub="sub-new", claims={"email": "new@example.org", "preferred_username": "ada"}
        ),
    ]
    with oidc_provider_mock.run_server_in_thread(user_claims=people) as server:
        site.env |= {
            "OIDC_ISSUER": f"http://localhost:{server.server_port}",
            "OIDC_CLIENT_ID": "nightbrief",
            "OIDC_CLIENT_SECRET": "secret",
        }
        site.add_user("ada", 700, "--operator")
        yield


def browser(site):
    return httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False, timeout=60)


def post(client, page, action, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
    return client.post(action, data={"csrfmiddlewaretoken": token, **fields})


def single_sign_on(client, subject, page="/accounts/login/", **fields):
    at_the_issuer = post(client, page, "/accounts/oidc/sso/login/", **fields)
    return client.post(at_the_issuer.url, data={"sub": subject})


def balance(client):
    return int(re.search(r"Available</dt><dd>(\d+)<", client.get("/credits/").text)[1])


def test_a_sign_in_opens_only_the_account_whose_owner_connected_it(site, issuer):
    site.serve("--no-workers")
    assert "No account is connected" in single_sign_on(browser(site), "sub-ada").text

    ada = browser(site)
    post(ada, "/accounts/login/", "/accounts/login/", username="ada", password=PASSWORD)
    connected = single_sign_on(ada, "sub-ada", "/accounts/", process="connect")

    assert "Your account is connected" in connected.text
    single_sign_on(elsewhere := browser(site), "sub-ada")
    assert balance(elsewhere) == 700
    assert "No account is connected" in single_sign_on(browser(site), "sub-new").text
    assert ada.get("/admin/socialaccount/socialaccount/").status_code == 404


def test_an_operator_can_let_sign_ins_make_accounts_but_never_take_one_over(site, issuer):
    site.serve("--no-workers", OIDC_CREATES_ACCOUNTS="true")

    home = single_sign_on(newcomer := browser(site), "sub-new")

    assert (home.url.path, balance(newcomer), "/admin/" in home.text) == ("/", 0, False)
