"""Notices, delivered to a real SMTP server and a real webhook on loopback."""

import email
import email.policy
import json
import threading
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.utils.translation import gettext_lazy

from notices import courier, delivery, outbox
from notices.models import Channel, Delivery
from simulator import Fault
from tests.real_site import free_port

PAGE = "/accounts/notifications/"


class Mailbox(list):
    answer = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer == "250 OK" or self.answer is None:
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        if self.answer is None:
            server.transport.close()
        return self.answer or ""


@pytest.fixture
def mailbox(settings):
    server = Controller(
        mailbox := Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=30
    )
    server.start()
    settings.EMAIL_URL = "smtp://set"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    yield mailbox
    server.stop()


def test_mail_says_that_a_report_is_ready_and_nothing_about_it(ada, work, mailbox):
    ada.submit(PAGE, address="ada@example.org")
    mission = ada.start_mission("Takeover of QUOKKAFIG")
    work.until_idle()
    work.until_idle()

    [mail] = mailbox
    assert (mail["To"], mail["Subject"]) == ("ada@example.org", "Nightbrief: A report is ready.")
    assert mission.runs.get().get_absolute_url() in mail.get_content()
    assert "QUOKKAFIG" not in mail.as_string()
    assert "Sent</span>" in ada.read(PAGE)


def test_a_mission_is_named_only_on_request_and_cannot_add_a_header(ada, work, mailbox):
    ada.submit(PAGE, address="ada@example.org", names_missions="on")
    ada.start_mission(title="Größe\r\nBcc: eve@example.org", plan_first="on")
    work.until_idle()

    [mail] = mailbox
    assert (
        mail["Subject"].strip()
        == "Nightbrief: Größe Bcc: eve@example.org: A plan is waiting for your approval."
    )
    assert mail["Bcc"] is None


def test_a_daily_digest_is_one_mail_at_seven(ada, sim, work, mailbox):
    ada.submit(PAGE, address="ada@example.org", daily="on")
    ada.ask("fine")
    work.until_idle()
    sim.fail(Fault.RUN_FAILS)
    ada.start_mission("fails")
    work.until_idle()
    work.wait(hours=18)
    assert mailbox == []

    work.wait(hours=1)

    [mail] = mailbox
    assert mail["Subject"] == "Nightbrief: 2 updates"
    assert ("A report is ready" in mail.get_content(), "A run failed" in mail.get_content()) == (
        True,
        True,
    )


def test_no_digest_mixes_two_languages(ada, work, mailbox):
    ada.submit(PAGE, address="ada@example.org", daily="on")
    for key, language in enumerate(["de", "en-gb", "de", "en-gb"]):
        ada.user.browser_language = language
        outbox.notify(ada.user, key=str(key), text=gettext_lazy("A run failed."), path="/")

    work.wait(hours=19)
    work.until_idle()

    said = [(m.get_content().count("A run failed"), "2 updates" in m["Subject"]) for m in mailbox]
    assert sorted(said) == [(0, False), (2, True)]


def test_only_on_change_stays_silent_about_no_change(ada, work, mailbox, feed):
    ada.submit(PAGE, address="changes@example.org", only_changes="on")
    ada.submit(PAGE, address="all@example.org")
    feed.publish("Heat pump grants doubled")
    ada.start_mission(provider="feeds", repeat="daily", at="13:00")

    work.wait(days=1)
    work.wait(days=1)

    assert sorted(mail["To"] for mail in mailbox) == ["all@example.org"] * 2 + [
        "changes@example.org"
    ]


def test_a_refused_mail_is_tried_again_and_arrives_once(ada, work, mailbox):
    ada.submit(PAGE, address="ada@example.org")
    mailbox.answer = "451 Try later"
    ada.ask()
    work.until_idle()
    assert "The mail server refused the message" in ada.read(PAGE)

    mailbox.answer = "250 OK"
    for _ in range(3):
        work.wait(hours=1)

    assert (len(mailbox), Delivery.objects.get().attempts) == (1, 2)


def test_a_mail_that_may_have_arrived_is_not_sent_again(ada, work, mailbox):
    ada.submit(PAGE, address="ada@example.org")
    mailbox.answer = None
    ada.ask()
    work.until_idle()

    work.wait(days=1)

    assert (len(mailbox), Delivery.objects.get().state) == (1, "unsure")


def test_a_worker_that_dies_while_sending_does_not_cause_a_second_mail(
    ada, work, mailbox, monkeypatch
):
    ada.submit(PAGE, address="ada@example.org")
    send = delivery._send_email

    def die_afterwards(*arguments):
        send(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(delivery, "_send_email", die_afterwards)
        ada.ask()
        with pytest.raises(SystemExit):
            work.until_idle()
    work.clock.shift(timedelta(hours=1))
    work.once()

    assert (len(mailbox), Delivery.objects.get().state) == (1, "unsure")


def test_the_test_button_reaches_a_webhook_only_where_private_addresses_are_allowed(
    ada, feed, settings
):
    address = f"json://127.0.0.1:{feed.server_port}/HOOKSECRET"
    ada.submit(PAGE, address=address)
    test = f"{PAGE}{Channel.objects.get().pk}/test/"

    page = ada.submit(test).text
    assert (json.loads(feed.posts[0])["title"], "HOOKSECRET" in page) == (
        "Nightbrief: This is a test.",
        False,
    )

    settings.ALLOW_PRIVATE_URLS = False
    assert "did not get through" in ada.submit(test).text
    assert "ALLOW_PRIVATE_URLS" in ada.submit(PAGE, address=f"{address}2").text
    assert len(feed.posts) == 1


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("syslog://", "notice error"),
        ("nonsense", "Give an email"),
        ("a@example.org", "set EMAIL_URL"),
    ],
)
def test_an_address_that_cannot_work_is_refused(ada, address, words):
    assert (words in ada.submit(PAGE, address=address).text, Channel.objects.count()) == (True, 0)


def test_operators_hear_of_a_nearly_spent_cap_a_bad_key_and_a_paused_provider(
    ada, operator, sim, work, mailbox, settings
):
    operator.submit(PAGE, address="olga@example.org", daily="on")
    settings.DAILY_SPEND_CAP = 1800
    sim.refuse(401, times=5)
    for n in range(5):
        ada.ask(f"try {n}")

    work.once()

    told = "".join(mail.get_content() for mail in mailbox)
    assert [
        told.count(words) for words in ("80% of its daily cap", "(bad_key)", "is paused after")
    ] == [1, 1, 1]


def test_a_password_is_reset_by_one_mail(ada, mailbox, client):
    for _ in range(3):
        client.post("/accounts/reset/", {"email": "ada@example.org"})

    [mail] = mailbox
    link = next(word for word in mail.get_content().split() if "/accounts/reset/" in word)
    form = client.get(link, follow=True).redirect_chain[-1][0]
    client.post(form, {"new_password1": "a new long phrase", "new_password2": "a new long phrase"})
    assert (
        client.post(
            "/accounts/login/", {"username": "ada", "password": "a new long phrase"}
        ).status_code
        == 302
    )


def test_a_slow_recipient_delays_only_their_own_notices(ada, ben, work, mailbox, monkeypatch):
    for number in range(courier.AT_ONCE):
        ada.submit(PAGE, address=f"slow{number}@example.org")
    ben.submit(PAGE, address="ben@example.org")
    for person in (ada, ben):  # hers have waited longer
        for number in range(3):
            outbox.notify(person.user, key=str(number), text=f"Notice {number}", path="/")
            work.clock.shift(1)
    bens, has_all, waited = [], threading.Event(), []

    def send(address, subject, body, html):
        if address.startswith("slow"):
            waited.append(has_all.wait(30))
        else:
            bens.append(subject)
            if len(bens) == 3:
                has_all.set()

    monkeypatch.setattr(delivery, "_send_email", send)
    work.once()

    assert bens == [f"Nightbrief: Notice {number}" for number in range(3)]
    assert waited == [True] * 3 * courier.AT_ONCE
    assert {each.state for each in Delivery.objects.all()} == {"sent"}
