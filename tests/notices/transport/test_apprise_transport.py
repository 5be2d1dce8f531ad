import json
import logging

import pytest
from aiosmtpd.controller import Controller

from notices import apprise_transport
from notices.apprise_transport import CHILD, check_address, send
from notices.failures import MaybeSent, NotSent
from openweb.addresses import AddressRefused
from tests.real_site import free_port


def notify(address, *, body="Three new items", allow_private=False):
    send(address, title="Heat pumps", body=body, allow_private=allow_private)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("slack://T000/B000/abcdef", "Slack"),
        ("https://hooks.slack.com/services/T000/B000/abcdef", "Slack"),
        (" ntfy://12345\n", "ntfy"),
        ("tgram://167772161:abcdef/42", "Telegram"),
        ("jsons://public.test/hook", "JSON"),
        ("mailtos://ann:pw@public.test?to=a@public.test,b@public.test", "E-Mail"),
    ],
)
def test_a_network_service_is_named(address, name):
    assert check_address(address, allow_private=False) == name


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("", "not an Apprise address"),
        ("file:///hunter2.yml", "not an Apprise address"),
        ("https://public.test/hunter2.yml", "jsons://"),
        *((f"{scheme}://", "not offered") for scheme in ("syslog", "dbus", "macosx", "blink1")),
        *((f"{scheme}://public.test/a", "not offered") for scheme in ("rsyslog", "ipp", "cups")),
        ("slack://T000/B000/hunter2?%54emplate=/hunter2", "“template”"),
        ("fcm://project/device?keyfile=/hunter2", "“keyfile”"),
        ("ntfy://topic?attach=/hunter2", "“attach”"),
        ("mailto://ann:hunter2@public.test?pgpkey=/key", "“pgpkey”"),
        ("ntfy://hunter2,syslog://", "exactly one"),
        ("ntfy://hunter2\nntfy://b", "exactly one"),
        ("slack://hunter2!", "Slack address is incomplete"),
    ],
)
def test_anything_else_is_refused_without_being_quoted(address, message, caplog):
    caplog.set_level(logging.DEBUG, logger="apprise")
    with pytest.raises(AddressRefused, match=message) as refusal:
        check_address(address, allow_private=True)
    assert "hunter2" not in str(refusal.value) + caplog.text


def test_a_private_host_needs_the_setting(hook, monkeypatch):
    monkeypatch.setattr(apprise_transport, "CHILD", CHILD)
    address = f"json://127.0.0.1:{hook.server_port}"
    with pytest.raises(NotSent, match="ALLOW_PRIVATE_URLS"):
        notify(address)

    notify(address, body="<b>@all</b>", allow_private=True)

    [message] = map(json.loads, hook.received)
    assert (message["title"], message["message"]) == ("Heat pumps", "<b>@all</b>")


def test_redirects_are_followed_until_one_leads_to_a_private_address(hook):
    hook.answers = [(307, "/next"), (307, f"http://private.test:{hook.server_port}/")]
    with pytest.raises(NotSent, match="ALLOW_PRIVATE_URLS"):
        notify(f"json://{hook.host}")
    assert len(hook.received) == 2


@pytest.mark.parametrize(("status", "failure"), [(301, NotSent), (429, NotSent), (500, MaybeSent)])
def test_only_a_refusal_by_the_service_may_be_retried(hook, status, failure):
    hook.answers = [(status, "/moved")]
    with pytest.raises(failure, match=f"HTTP {status}") as error:
        notify(f"json://ann:hunter2@{hook.host}/hunter2?retry=3")
    assert "hunter2" not in str(error.value)
    assert len(hook.received) == 1


def test_a_closed_port_means_not_sent():
    with pytest.raises(NotSent, match="could not be reached"):
        notify(f"json://public.test:{free_port()}")


def test_a_service_that_never_answers_may_have_the_message(hook, monkeypatch):
    def expire_once_received(child, input, timeout):
        child.stdin.write(input)
        child.stdin.close()
        output = child.stdout.readline()
        raise apprise_transport.subprocess.TimeoutExpired(child.args, timeout, output)

    monkeypatch.setattr(apprise_transport.subprocess.Popen, "communicate", expire_once_received)
    hook.answers = [(None, "")]
    with pytest.raises(MaybeSent, match="in time"):
        notify(f"json://{hook.host}")


def test_a_chat_gets_no_mentions_or_markup_and_a_whole_link(hook):
    notify(f"mmost://{hook.host}/token", body="@channel <!here> *a* [b](c) https://n.test/a_b/")
    text = json.loads(hook.received[0])["text"]
    assert text.endswith(
        "@\u200bchannel <\u200b!here\\> \\*a\\* \\[b]\u200b(c) https://n.test/a_b/"
    )


def test_mail_that_the_server_dropped_after_reading_it_may_have_arrived():
    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            server.transport.close()
            return "250 OK"

    smtp = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    smtp.start()
    try:
        with pytest.raises(MaybeSent):
            notify(f"mailto://public.test:{smtp.port}?from=a@public.test&to=b@public.test")
    finally:
        smtp.stop()
