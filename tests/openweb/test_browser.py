import itertools
import select
import socket
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from filetext import causes
from filetext.pages import Unreadable
from missions.models import Mission
from openweb import addresses, browser, drawing
from openweb.browser import Browser
from openweb.stamps import Stamp
from research.tracking.watched import Watched, read_list
from tests import environment
from tests.forms import OpenForm
from tests.openweb.conftest import ARTICLE, cause, new_reader

pytestmark = pytest.mark.processes
TEXT = "Alder is a village in Jutland, known for its heat pump factory."
SHOW = f"app.innerHTML = `{ARTICLE}`"


def shell(script, more=""):
    return f"<div id=app></div>{more}<script>{script}</script>"


def browsers():
    found = psutil.Process().children(recursive=True)
    return [each for each in found if each.name().startswith(("chrom", "node"))]


@pytest.fixture
def drawer(shared_parsers, monkeypatch):
    """127.0.0.1 plays the internet, and 127.0.0.2 the private network."""
    environment.require(not Browser().lack(), "Chromium")
    monkeypatch.setattr(addresses, "is_public", lambda address: str(address) == "127.0.0.1")
    scratch = Path(tempfile.mkdtemp())  # short, since Chromium puts a socket there
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with new_reader(allow_private=False, browser=Browser()) as reader:
        yield reader
    assert browsers() == []
    assert list(scratch.iterdir()) == []
    scratch.rmdir()


@pytest.fixture
def private():
    """Sockets that nothing may reach."""
    with (
        socket.create_server(("127.0.0.2", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        yield f"127.0.0.2:{tcp.getsockname()[1]}", lambda: select.select([tcp, udp], [], [], 0)[0]


@pytest.mark.quick
def test_a_shell_is_drawn_with_its_cookies_redirects_timers_and_components(drawer, site):
    site.redirect("/app.js", "/v2/app.js")
    script = """
        fetch("/price", {method: "POST", body: "größe=2"}).then(r => r.text()).then(price =>
          setTimeout(() => {
            SHOW;
            const part = app.appendChild(document.createElement("div"));
            part.attachShadow({mode: "open"}).innerHTML = `<p>Its <slot></slot> cost ${price}.</p>`;
            part.append("smallest heat pump, the one for flats, is said to");
          }, 1000))"""
    site.serve(script.replace("SHOW", SHOW), "/v2/app.js", type="text/javascript; charset=utf-8")
    site.serve("4.200 €", "/price")
    body = "<div id=app></div><img src=/photo.png><script src=/app.js></script>"

    page = drawer.read(site.serve(body, Set_Cookie="shop=7"))

    assert TEXT in page.text
    assert "the one for flats, is said to cost 4.200 €." in page.text
    assert site.paths == ["/robots.txt", "/page", "/app.js", "/v2/app.js", "/price"]
    assert site.posts == ["größe=2".encode()]
    assert site.requests[-1][1]["Cookie"] == "shop=7"
    agents = {agent for _, headers in site.requests for agent in headers.get_all("User-Agent")}
    assert agents == {site.requests[0][1]["User-Agent"]}


def test_no_request_of_a_page_reaches_a_private_address(drawer, site, other_site, private):
    place, reached = private
    inward = site.redirect("/in", f"http://{place}/")
    attempts = f"""
        const attempt = work => {{ try {{ work() }} catch {{}} }};
        for (const url of ["http://{place}/", "{inward}"])
          fetch(url, {{mode: "no-cors"}}).catch(() => {{}});
        attempt(() => new WebSocket("ws://{place}/"));
        attempt(() => new WebTransport("https://{place}/"));
        attempt(() => new EventSource("http://{place}/"));
        fetch("/ran?" + self.constructor.name + location.pathname);
    """
    for each in (site, other_site):
        each.serve(attempts, "/attempts.js", type="text/javascript")
    frame = other_site.serve("<script src=/attempts.js></script>", "/frame")
    markup = f"""<script src=/attempts.js></script><iframe src="{frame}"></iframe>
        <iframe src="http://{place}/"></iframe><iframe src=/in></iframe><img src="http://{place}/">
        <link rel=preconnect href="http://{place}"><link rel=prefetch href="http://{place}/">
        <script type=speculationrules>{{"prefetch": [{{"urls": ["http://{place}/"]}}]}}</script>"""
    script = f"""
        new Worker("/attempts.js"); new SharedWorker("/attempts.js");
        navigator.sendBeacon("http://{place}/"); open("http://{place}/");
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{place}"}},
          {{urls: "turn:{place}?transport=tcp", username: "a", credential: "b"}}]}});
        peer.createDataChannel(""); peer.setLocalDescription();
        setTimeout(() => {SHOW}, 1500)"""

    assert TEXT in drawer.read(site.serve(shell(script, markup))).text

    assert reached() == []
    assert {"/ran?Window/page", "/ran?DedicatedWorkerGlobalScope/attempts.js"} <= set(site.paths)
    assert "/ran?Window/frame" in other_site.paths


def test_a_script_that_moves_on_is_followed_through_the_guard(drawer, site, private):
    place, reached = private
    site.redirect("/moved", site.serve(path="/article"))
    assert drawer.read(site.serve(shell("location = '/moved'"))).url == f"{site.url}/article"

    inward = site.serve(shell(f"location = 'http://{place}/'"))
    assert "ALLOW_PRIVATE_URLS" in cause(drawer, inward)
    assert reached() == []


def test_its_requests_obey_robots_txt_and_the_filters(drawer, site, other_site):
    site.robots("User-agent: Nightbrief\nDisallow: /api")
    script = f"fetch('/api').catch(() => fetch('{other_site.serve()}'))"

    refusal = cause(drawer, site.serve(shell(script)), allowed=lambda url: "other.test" not in url)

    assert refusal.startswith("It shows no text, even in a browser.")
    assert refusal.endswith("robots.txt does not allow reading it.")
    assert "/api" not in site.paths
    assert other_site.requests == []


def test_a_script_cannot_write_to_another_private_host(drawer, site, other_site):
    target = other_site.serve()
    script = f"""const ask = method => fetch("{target}", {{method, mode: "no-cors"}});
        ask("POST").catch(() => ask("GET")).then(() => {SHOW})"""
    with pytest.MonkeyPatch.context() as patch, new_reader(browser=Browser()) as reader:
        patch.setattr(addresses, "is_public", lambda address: False)
        assert TEXT in reader.read(site.serve(shell(script))).text
    assert other_site.posts == []


def test_a_watch_sees_a_change_behind_an_unchanged_shell(drawer, site):
    prices = itertools.count(10)
    site.serve(lambda: f"<p id=price>It costs {next(prices)} euros.</p>", "/price")
    script = "fetch('/price').then(r => r.text()).then(html => app.innerHTML = html)"
    url = site.serve(shell(script), ETag='"same"')

    first, stamp = drawer.look(url, Stamp(), "#price")
    second, stamp = drawer.look(url, stamp, "#price")

    assert (first.text, second.text) == ("It costs 10 euros.", "It costs 11 euros.")
    assert not any("If-None-Match" in headers for _, headers in site.requests)


def test_a_whole_page_is_drawn_only_on_request_and_an_outage_is_no_change(drawer, site):
    script = "fetch('/price').then(r => r.text()).then(text => app.textContent = text)"
    url = site.serve(shell(script, ARTICLE))
    site.serve("Now 99 euros", "/price")
    assert drawer.look(url, Stamp())[0]
    assert "/price" not in site.paths

    assert drawer.look(url, Stamp(), "#app", in_browser=True)[0].text == "Now 99 euros"

    site.serve("", "/price", status=503)
    with pytest.raises(Unreadable, match=r"could not be loaded\. It answered HTTP 503"):
        drawer.look(url, Stamp(), in_browser=True)


@pytest.mark.parametrize(
    ("limit", "value", "script", "expected"),
    [
        ("SECONDS", 6, "while (true);", "took too long"),
        ("MEMORY_BYTES", 5e8, "held = new Uint8Array(6e8).fill(1); while (true);", "much memory"),
        ("MAX_REQUESTS", 3, "(go = () => fetch('/page').then(go))()", "more than 3 requests"),
    ],
)
def test_a_greedy_page_is_stopped(drawer, site, monkeypatch, limit, value, script, expected):
    monkeypatch.setattr(drawing, limit, value)
    assert expected in cause(drawer, site.serve(shell(script)))


def test_closing_the_reader_ends_the_browser(drawer, site):
    site.serve(lambda: threading.Timer(0.1, drawer.close).start() or time.sleep(1), "/slow")
    assert "stopped" in cause(drawer, site.serve(shell("fetch('/slow')")))


@pytest.mark.quick
def test_without_a_browser_the_cause_says_how_to_get_one(site, shared_parsers, monkeypatch):
    url = site.serve(shell(SHOW))
    refusal = cause(new_reader(browser=Browser("/nowhere/chromium")), url)
    assert refusal.startswith(causes.NEEDS_JAVASCRIPT)
    assert "install Chromium" in refusal
    assert "pip" not in refusal

    assert "did not start" in cause(new_reader(browser=Browser("false")), url)

    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    assert '".[browser]"' in cause(new_reader(browser=Browser()), url)


@pytest.mark.quick
def test_a_person_asks_for_the_browser_after_the_address():
    typed = ["a.test/#/kettle [Browser]", "a.test/b css: .price [browser]", "a.test/c#d Prices"]
    entries = read_list(typed)

    assert entries == (
        "https://a.test/#/kettle [browser]",
        "https://a.test/b [browser] css: .price",
        "https://a.test/c Prices",
    )
    assert Watched.of(entries[1]) == Watched("https://a.test/b", selector=".price", in_browser=True)


def test_a_mission_tells_a_price_that_only_a_script_changed(ada, work, site, settings):
    environment.require(not Browser().lack(), "Chromium")
    settings.ALLOW_PRIVATE_URLS, settings.BROWSER_PATH = True, ""
    script = "fetch('/price').then(r => r.text()).then(text => app.textContent = text)"
    url = site.serve(shell(script, ARTICLE))
    site.serve("The kettle costs 99 euros.", "/price")
    mission = ada.start_mission("Watch the kettle", provider="feeds", pages=f"{url} [browser]")
    work.until_idle()

    site.serve("The kettle costs 79 euros.", "/price")
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    [change] = mission.runs.latest("created_at").findings.changes
    assert ("99" in change.old, "79" in change.new) == (True, True)


def scripted_shop(site, price="€74.90", button="<button id=buy>Add to basket</button>"):
    site.serve(price, "/offer")
    script = "fetch('/offer').then(r => r.text()).then(sum => amount.textContent = sum)"
    return site.serve(
        f"<main><h1>Alder kettle</h1><p id=amount>One moment</p>{button}"
        f"<p>{TEXT}</p></main><script>{script}</script>"
    )


def test_a_shop_that_sells_at_no_price_is_drawn_whatever_its_markup_is_called(drawer, site):
    page, __ = drawer.look(scripted_shop(site), Stamp())
    assert (page.view.own_price.amount, page.view.is_in_stock) == ("74.90", True)


@pytest.mark.quick
def test_without_a_browser_its_button_says_nothing_of_the_stock(reader, site):
    page, __ = reader.look(scripted_shop(site), Stamp())
    assert (page.view.needs_browser(), page.view.stock_line) == (True, -1)


def test_a_page_that_was_drawn_is_drawn_again_when_its_signs_are_gone(drawer, site):
    __, stamp = drawer.look(scripted_shop(site), Stamp())
    url = scripted_shop(site, "€89.90", button="")
    assert "89.90" not in drawer.look(url, Stamp())[0].text
    assert "89.90" in drawer.look(url, replace(stamp, text="of the last copy"))[0].text


def test_a_watched_page_whose_data_is_still_on_its_way_is_no_copy(drawer, site, monkeypatch):
    monkeypatch.setattr(drawing, "SETTLE_SECONDS", 0)
    asked, over = threading.Event(), threading.Event()
    url = scripted_shop(site, lambda: asked.set() or str(over.wait(30)))
    clock = SimpleNamespace(monotonic=lambda: 1 if asked.is_set() else -next(ticks))
    ticks = itertools.count()
    monkeypatch.setattr(drawing, "time", clock)  # the wait ends once the data has been asked for
    with pytest.raises(Unreadable, match="did not answer in time"):
        drawer.look(url, Stamp())
    over.set()


@pytest.mark.parametrize("path", ["", "/nowhere/chromium"], ids=["a browser", "none"])
def test_a_tracked_product_needs_no_sign_that_a_script_brings_its_price(
    ada, work, site, settings, path
):
    environment.require(not Browser().lack(), "Chromium")
    settings.ALLOW_PRIVATE_URLS, settings.BROWSER_PATH = True, path
    OpenForm(ada, "/missions/new/product/", "pages").send(pages=scripted_shop(site, button=""))
    work.until_idle()

    page = ada.read(Mission.objects.get().get_absolute_url())
    assert ("74.90" in page, "install the browser extra" in page) == (not path, bool(path))
