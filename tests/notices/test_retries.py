"""A webhook that fails, asks for time, or is gone."""

import json
from datetime import timedelta

import pytest
from django.utils.translation import gettext

from accounts.models import User
from notices import delivery, outbox, webhooks
from notices.models import Channel, Delivery
from tests.missions.pressing import button
from tests.notices.test_delivery import PAGE, mailbox  # noqa: F401
from tests.notices.test_findings import hook  # noqa: F401


@pytest.fixture
def receiver(ada, hook):  # noqa: F811
    ada.submit(PAGE, address=hook.url)
    return hook


def tell(person, text, **options):
    outbox.notify(person.user, key=text, text=text, path="/", **options)


def ids(receiver):
    return [headers["webhook-id"] for _, headers in receiver.got]


def texts(receiver):
    return [[n["text"] for n in json.loads(body)["data"]["notices"]] for body, _ in receiver.got]


@pytest.mark.parametrize("status", [429, 500, 502, None])
def test_it_is_tried_again_under_the_same_id(ada, work, receiver, monkeypatch, status):
    receiver.status = status
    with monkeypatch.context() as patch:
        patch.setattr(webhooks, "SECONDS", 20 if status else 2)
        assert "It will be tried again" in button(ada, PAGE, "Send a test")().text

    receiver.status = 200
    work.wait(minutes=2)
    work.wait(days=1)

    assert (len(ids(receiver)), len(set(ids(receiver)))) == (2, 1)
    assert Delivery.objects.get().state == "sent"
    assert json.loads(receiver.got[0][0])["data"]["notices"][0]["changes"] is None


def test_the_tries_grow_apart_and_end(ada, work, receiver):
    receiver.status, tries = 503, []
    tell(ada, "One")

    for minutes in (0, 0.5, 1, 4, 2, 29, 2, 119, 2, 10_000):
        work.wait(minutes=minutes)
        tries.append(len(receiver.got))

    assert tries == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert "May have arrived" in ada.read(PAGE)


@pytest.mark.parametrize(
    ("asked", "hours"), [("7200", 2), ("Wed, 10 Mar 2027 15:00:00 GMT", 3), ("9" * 30, 24)]
)
def test_retry_after_holds_back_all_that_waits_for_up_to_a_day(ada, work, receiver, asked, hours):
    receiver.status, receiver.answers_with = 503, {"Retry-After": asked}
    tell(ada, "One"), tell(ada, "Two")
    work.once()
    receiver.status = 200

    work.wait(hours=hours, minutes=-5)
    assert texts(receiver) == [["One"]]
    work.wait(minutes=10)
    assert texts(receiver) == [["One"], ["One"], ["Two"]]


def test_a_digests_retry_keeps_its_id_and_takes_no_new_notice_along(ada, work, receiver):
    Channel.objects.update(daily=True)
    receiver.status = 502
    tell(ada, "One"), tell(ada, "Two")
    work.wait(hours=20)
    receiver.status = 200
    work.clock.shift(timedelta(minutes=2))
    tell(ada, "Three", urgent=True)

    work.once()

    assert texts(receiver) == [["One", "Two"], ["One", "Two"], ["Three"]]
    assert ids(receiver)[0] == ids(receiver)[1] != ids(receiver)[2]


def test_a_worker_that_dies_while_sending_loses_no_webhook(ada, work, receiver):
    tell(ada, "One")
    delivery.claim(Channel.objects.get().pk).send()

    work.wait(minutes=6)

    assert (ids(receiver), Delivery.objects.get().state) == (ids(receiver)[:1] * 2, "sent")


def test_a_410_switches_it_off_and_tells_its_owner_once(ada, ben, work, receiver, mailbox):  # noqa: F811
    test = f"{PAGE}{Channel.objects.get().pk}/test/"
    receiver.status = 410
    tell(ada, "One"), tell(ada, "Two")
    ada.submit(PAGE, address="ada@example.org", daily="on")

    work.once()
    [mail] = mailbox
    tell(ada, "Three")
    work.wait(hours=5)

    assert "switched off" in mail["Subject"]
    assert (PAGE in mail.get_content(), receiver.url in mail.get_content()) == (True, False)
    assert ["switched off" in each.read("/") for each in (ada, ben)] == [True, False]
    assert [ada.read(PAGE).count(each) for each in ("HTTP 410.", "was given up")] == [1, 1]
    assert "Switch it on first" in ada.submit(test).text
    assert (texts(receiver), len(mailbox)) == ([["One"]], 1)

    receiver.status = 200
    button(ada, PAGE, "Switch on")()
    tell(ada, "Four")
    work.once()
    assert (texts(receiver), "switched off" in ada.read("/")) == ([["One"], ["Four"]], False)


def test_the_log_names_a_mission_that_the_service_is_not_told(ada, work, receiver):
    ada.start_mission(title="Rivals")
    work.until_idle()

    assert ("Rivals" in ada.read(PAGE), b"Rivals" in receiver.got[0][0]) == (True, False)


def test_each_operator_is_told_in_their_own_language(ada, operator, work, receiver):
    operator.submit(PAGE, address=receiver.url)
    User.objects.filter(pk=ada.user.pk).update(is_staff=True, language="de")

    outbox.notify_operators(key="test", text=lambda: gettext("This field is required."))
    work.once()

    assert sorted(texts(receiver)) == [
        ["Dieses Feld ist zwingend erforderlich."],
        ["This field is required."],
    ]
