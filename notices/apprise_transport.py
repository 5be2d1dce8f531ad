"""Sends one message to one Apprise address, and says whether it is safe to send it again.

Apprise's plugins open their own connections, so each send runs in a child process. There every
socket can be guarded and the clock enforced without touching other threads, and the server's
environment, proxies and `.netrc` are out of reach.
"""

import contextlib
import json
import logging
import os
import pickle
import re
import resource
import signal
import socket
import subprocess
import sys
import threading
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from language.translation import gettext as _
from language.translation import gettext_noop
from notices.failures import MaybeSent, NotSent, was_refused
from openweb.addresses import AddressRefused, check_host

SEND_SECONDS = 30
MEMORY_BYTES = 2**30
CHILD = (sys.executable, "-P", "-m", __name__)
INHERITED = ("LD_LIBRARY_PATH", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE")

# These speak HTTP too, but to printers, or with key files from the server's disk.
REFUSED_PLUGINS = {"cups", "ipp", "vapid"}
# These pass text on untouched, to a reader that expects no markup.
VERBATIM_PLUGINS = {"custom_form", "custom_json", "custom_xml", "email", "ntfy"}
# These render Markdown even in what Apprise sends as plain text.
MARKDOWN_PLUGINS = {"discord", "fluxer", "guilded", "mattermost", "revolt"}
FILE_OPTION = re.compile(r"template|attach|wkd|pgp.*|(key|sub|ca|cert)_?file")
MENTION_OR_MARKUP = re.compile(r"@(?=\S)|<(?=\S)|\](?=\()|&(?=#?\w+;)")
LINK_OR_EMPHASIS = re.compile(r"(https?://[\w./:?=&%#-]+)|([\\*_~`|#>\[])")

_loading = threading.Lock()  # Apprise loads its plugins when the first address is read


def check_address(address: str, *, allow_private: bool) -> str:
    """The service's name. Host names are not looked up here, but judged on every send."""
    plugin = _read_address(address, allow_private=allow_private)[0]
    return str(plugin.service_name)


def knows(address: str) -> bool:
    """Whether a web address is that of a service, as Slack and Discord hand them out."""
    return _parse(address) is not None


def send(address: str, *, title: str, body: str, allow_private: bool) -> None:
    try:
        plugin, options = _read_address(address, allow_private=allow_private)
    except AddressRefused as refusal:
        raise NotSent(str(refusal)) from None
    job = (plugin, options, _inert(title, plugin), _inert(body or title, plugin), allow_private)
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment |= {"NETRC": os.devnull, "PYTHONPATH": str(Path(__file__).parents[1])}
    try:
        output = subprocess.run(
            CHILD,
            input=pickle.dumps(job),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            timeout=SEND_SECONDS,
        ).stdout
        cause = _("The service could not be reached, or did not accept the message.")
    except subprocess.TimeoutExpired as expired:
        output, cause = expired.stdout or b"", _("The service did not answer in time.")
    except OSError:
        raise NotSent(_("The server could not start the sender.")) from None
    progress = json.loads(output.splitlines()[-1]) if output else {}
    if not progress.get("delivered"):
        failure = MaybeSent if progress.get("unrefused") else NotSent
        reason = progress.get("reason")  # the child has no catalogue
        raise failure(_(reason) % progress if reason else cause)


def _parse(address: str) -> tuple[Any, dict[str, Any]] | None:
    """Its plugin and options, if Apprise knows it."""
    from apprise.plugins import N_MGR, url_to_dict

    # Apprise quotes tokens in its warnings.
    logging.getLogger("apprise").disabled = True
    with _loading, contextlib.suppress(Exception):
        options = url_to_dict(address)
        return N_MGR[options["schema"]], options
    return None


def _read_address(address: str, *, allow_private: bool) -> tuple[Any, dict[str, Any]]:
    address = address.strip()
    if re.search(r"\s|[,;][a-z0-9]+://", address, re.IGNORECASE):
        raise AddressRefused(_("Give exactly one address, without spaces."))
    if (parsed := _parse(address)) is None:
        raise AddressRefused(
            _(
                "This is not an Apprise address. Examples: ntfy://topic, slack://A/B/C, "
                "or jsons://example.com/hook for a webhook."
            )
        )
    plugin, options = parsed
    if not _is_network_service(plugin):
        raise AddressRefused(
            _("%(service)s is not offered. Use a web service, a webhook or email.")
            % {"service": plugin.service_name}
        )
    for name in options.get("qsd", {}):
        if FILE_OPTION.fullmatch(name):
            raise AddressRefused(
                _("Remove the option “%(name)s”: it can read the server's files.") % {"name": name}
            )
    # Elsewhere the host's place holds a token, which may look like a number.
    if "host" in plugin.template_tokens and options.get("mode") != "cloud":
        host = options.get("smtp_host") or options.get("host") or ""
        check_host(host, allow_private=allow_private)
    try:
        _build(plugin, options)
    except Exception:
        raise AddressRefused(
            _("This %(service)s address is incomplete, or a part of it is mistyped.")
            % {"service": plugin.service_name}
        ) from None
    return plugin, options


def _name(plugin: type) -> str:
    return plugin.__module__.split(".")[2]


def _is_network_service(plugin: Any) -> bool:
    """Only email and what uses `requests`: for those, `_Watch` can tell what left."""
    modules = [sys.modules[base.__module__] for base in plugin.__mro__]
    speaks_http = any(
        module.__name__.startswith("apprise.plugins.") and hasattr(module, "requests")
        for module in modules
    )
    name = _name(plugin)
    return plugin.enabled and name not in REFUSED_PLUGINS and (speaks_http or name == "email")


def _build(plugin: Any, options: dict[str, Any]) -> Any:
    from apprise import AppriseAsset

    asset = AppriseAsset(
        app_id="Nightbrief",
        app_desc="Nightbrief",
        image_url_mask="",
        image_url_logo="",
        image_path_mask=False,
        interpret_emojis=False,
        pgp_autogen=False,
        pem_autogen=False,
    )
    return plugin(**options | {"asset": asset})


def _inert(text: str, plugin: type) -> str:
    """A zero-width space breaks mentions, tags and masked links in every chat dialect."""
    if _name(plugin) in VERBATIM_PLUGINS:
        return text
    if _name(plugin) in MARKDOWN_PLUGINS:
        text = LINK_OR_EMPHASIS.sub(lambda match: match[1] or f"\\{match[2]}", text)
    return MENTION_OR_MARKUP.sub("\\g<0>\u200b", text)


class _Watch:
    """Guards the child's sockets, and tells the parent of each request before it leaves."""

    def __init__(self, *, allow_private: bool) -> None:
        self.allow_private = allow_private
        self.unrefused = 0  # requests that left, and that the service may have acted on
        self.counted = False
        self.reason, self.status = "", 0

    def report(self, *, delivered: bool = False) -> None:
        progress = {"delivered": delivered, "unrefused": self.unrefused, "reason": self.reason}
        print(json.dumps(progress | {"status": self.status}), flush=True)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto"):
            self.check(*args)
        elif (event == "http.client.send" and not self.counted) or (
            event == "smtplib.send" and args[1].lower() == b"data\r\n"
        ):
            self.counted = True
            self.unrefused += 1
            self.report()

    def check(self, sock: socket.socket, address: Any) -> None:
        try:
            if sock.family not in (socket.AF_INET, socket.AF_INET6):
                raise AddressRefused(gettext_noop("Only network services are offered."))
            # A name would be looked up again after this check, so it raises ValueError.
            check_host(str(ip_address(address[0])), allow_private=self.allow_private)
        except AddressRefused as refusal:
            self.reason = str(refusal)
            raise

    def answered(self, status: int) -> None:
        if was_refused(status):
            self.unrefused -= self.counted
        self.status = status
        self.reason = gettext_noop("The service answered HTTP %(status)s.") if status >= 400 else ""
        if status == 301:
            # Following would turn the POST into an empty GET, whose 200 would look like delivery.
            self.reason = gettext_noop("The service has moved (HTTP 301). Use its new address.")
            raise NotSent(self.reason)


def _deliver() -> None:
    from requests.adapters import HTTPAdapter

    signal.alarm(2 * SEND_SECONDS)  # in case the parent dies first
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    plugin, options, title, body, allow_private = pickle.load(sys.stdin.buffer)
    watch = _Watch(allow_private=allow_private)
    send_request = HTTPAdapter.send

    def watched(*args: Any, **kwargs: Any) -> Any:
        watch.counted = False
        response = send_request(*args, **kwargs)
        watch.answered(response.status_code)
        return response

    HTTPAdapter.send = watched  # type: ignore[method-assign]
    sys.addaudithook(watch.audit)
    delivered = False
    try:
        service = _build(plugin, options | {"cto": 10, "rto": 20})
        delivered = service.notify(title=title, body=body, body_format="text")
    finally:
        watch.report(delivered=bool(delivered))


if __name__ == "__main__":
    _deliver()
