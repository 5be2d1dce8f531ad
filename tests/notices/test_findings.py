"""Messages that carry the findings: as mail, through Apprise, and to a signed webhook."""

import json
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme
from standardwebhooks import Webhook, WebhookVerificationError

from notices.models import Channel
from tests.forms import OpenForm
from tests.missions.pressing import words_of
from tests.missions.tracking.conftest import Watch
from tests.notices.test_delivery import PAGE, mailbox  # noqa: F401

EVIL = "&lt;img src=x&gt;"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.got.append((body, dict(self.headers)))
        if self.server.status is None:  # it never answers
            self.rfile.read()
            return
        self.send_response(self.server.status)
        for name, value in self.server.answers_with.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.server.got.append((b"", dict(self.headers)))
        if self.server.status is None:
            self.rfile.read()
            return
        self.send_response(self.server.status)
        self.send_header("Location", self.server.url)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.document).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hook(settings, monkeypatch):
    """A receiver on https, with a certificate that only this test trusts."""
    authority, own, trusting = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.create_default_context(),
    )
    authority.issue_cert("127.0.0.1").configure_cert(own)
    authority.configure_trust(trusting)
    monkeypatch.setattr("openweb.proxies.tls", lambda: trusting)
    settings.ALLOW_PRIVATE_URLS = True
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.socket = own.wrap_socket(server.socket, server_side=True)
        server.got, server.status, server.url = (
            [],
            204,
            f"https://127.0.0.1:{server.server_port}/in",
        )
        server.answers_with = {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def change(ada, work, web):
    """Makes a watched price rise, in as many missions as there are titles."""

    def rise(*titles):
        url = web.publish("Acme", f"<p>The {EVIL} plan costs 49 EUR a month.</p>")
        watches = [Watch(ada, work, depth="feeds", pages=[url], title=title) for title in titles]
        watches[0].next_day()
        web.publish("Acme", f"<p>The {EVIL} plan costs 59 EUR a month.</p>")
        watches[0].next_day()
        return url

    return rise


def test_only_an_address_that_asked_gets_the_findings(ada, change, mailbox):  # noqa: F811
    ada.submit(PAGE, address="plain@example.org", only_changes="on")
    ada.submit(PAGE, address="full@example.org", only_changes="on", with_findings="on")

    url = change("Rivals")

    full, plain = sorted(mailbox, key=lambda mail: mail["To"])
    assert full["Subject"].strip() == "Rivals: Acme: … src=x> plan costs [49 → 59] EUR a month."
    assert not re.search("Rivals|Acme|EUR", plain.as_string())
    text, html = (full.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert all(each in text for each in ("Rivals", "costs 49 EUR a month. → The", url))
    assert re.search(r"<del[^>]*>49</del> <ins[^>]*>59</ins>", html)
    assert (EVIL in html, "<img" in html) == (True, False)


def test_the_digest_is_one_brief_across_missions(ada, work, change, mailbox):  # noqa: F811
    ada.submit(PAGE, address="a@example.org", daily="on", only_changes="on", with_findings="on")
    change("Rivals", "Suppliers")

    work.wait(hours=20)

    (digest,) = mailbox
    assert digest["Subject"] == "Nightbrief: 2 updates, with news from 2 missions"
    assert re.findall("<h1[^>]*>(.*)</h1>", digest.get_body(["html"]).get_content()) == [
        "Rivals",
        "Suppliers",
    ]


def test_a_webhook_is_signed_so_that_the_standards_library_accepts_it(ada, change, hook):
    ada.submit(PAGE, address=hook.url, name="Zapier", only_changes="on", with_findings="on")
    secret = re.search(r"whsec_[^<]+", ada.read(f"{PAGE}{Channel.objects.get().pk}/"))[0]

    url = change("Rivals")

    ((body, headers),) = hook.got
    (notice,) = Webhook(secret).verify(body, headers)["data"]["notices"]
    (item,) = notice["changes"]["items"]
    assert (notice["mission"], item["url"], "59 EUR" in item["new"]) == ("Rivals", url, True)
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body.replace(b"59", b"95"), headers)
    assert "Zapier (Webhook at 127.0.0.1)" in ada.read(PAGE)


def test_a_webhook_passes_the_address_guard_when_it_is_added_and_when_it_is_sent(
    ada, hook, settings
):
    ada.submit(PAGE, address=hook.url)
    settings.ALLOW_PRIVATE_URLS = False

    added = ada.submit(PAGE, address=f"{hook.url}2")
    sent = ada.submit(f"{PAGE}{Channel.objects.get().pk}/test/")

    assert all("private or local network" in each.text for each in (added, sent))
    assert hook.got == []
    assert "must start with https" in ada.submit(PAGE, address="http://hooks.example/").text


def test_a_services_own_web_address_still_goes_through_apprise(ada):
    ada.submit(PAGE, address=f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 64}")

    assert (Channel.objects.get().kind, Channel.objects.get().service) == ("apprise", "Discord")


def test_one_mailbox_is_not_added_twice_and_can_be_changed_instead(ada, mailbox):  # noqa: F811
    ada.submit(PAGE, address="ada@example.org")
    assert "already have" in ada.submit(PAGE, address="Ada@EXAMPLE.org").text

    OpenForm(ada, f"{PAGE}{Channel.objects.get().pk}/", "name").send(
        name="Work", with_findings="on"
    )

    channel = Channel.objects.get()
    assert (channel.label, channel.with_findings) == ("Work (ada@example.org)", True)


def test_a_sentence_that_the_report_doubts_is_sent_with_its_verdict(ada, work, web, model, mailbox):  # noqa: F811
    ada.submit(PAGE, address="ada@example.org", with_findings="on")
    true = "The Borealis heat pump costs 9,400 EUR."
    web.publish("Borealis heat pump", f"{true} Its warranty lasts for 7 years.")
    model.script["write"] = lambda call: (
        f"{true[:-1]} [1]. Its warranty never lasts for 7 years [1]."
    )
    mission = ada.start_mission(
        "How much does the Borealis heat pump cost?", provider="engine-quick"
    )
    work.until_idle()

    lines = mailbox[-1].get_body(["plain"]).get_content().splitlines()
    assert f"- {true}" in lines
    assert any(re.match(r"- \[(unclear|differs)] Its warranty never", each) for each in lines)
    home = words_of(ada.read("/"))
    assert re.search(r"(unclear|differs) Its warranty never", home)
    assert f"Finding{true}" in home
    [run] = ada.api("GET", f"/missions/{mission.pk}").json()["runs"]
    assert [bool(each["verdict"]) for each in run["changes"]["items"]] == [False, True]
