"""`nightbrief setup`. It looks only at servers that these tests start."""

import socket
import stat
from contextlib import ExitStack

import pytest
from django.core.management import CommandError, call_command

from operations import local_servers
from operations.choices import FREE_SOURCES
from research.engine.sources.catalogue import LISTINGS
from tests.operations.test_env_file import read
from tests.real_site import RealSite
from tests.research.engine.llm.model_server import ModelServer, completion, error

KEPT = "# Mine\nTIME_ZONE=Europe/Berlin\n"


@pytest.fixture
def start(settings):
    """Start a server at an address where `setup` looks."""
    with ExitStack() as stack:

        def start(software, *models):
            server = stack.enter_context(ModelServer())
            stack.callback(server.shutdown)
            if software == "searxng":
                server.routes = {"/config": {"engines": [], "instance_name": "SearXNG"}}
                server.routes["/search"] = {"results": [{"url": server.root, "title": "Water"}]}
            else:
                server.act_as(software, 32_768)
                server.routes["/v1/models"] = {"data": [{"id": name} for name in models] or None}
            server.url = f"{server.root}/v1"
            settings.LOCAL_SERVERS = [*settings.LOCAL_SERVERS, server.root]
            return server

        yield start


@pytest.fixture
def closed():
    """An address that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def file(tmp_path, settings, closed):
    settings.ENV_FILE, settings.SET_BY_ENVIRONMENT = tmp_path / ".env", frozenset()
    settings.ENV_FILE.write_text(KEPT)
    settings.SEARCH_SOURCES = list(LISTINGS)
    settings.SOURCE_URLS = dict.fromkeys(LISTINGS, closed) | {"searxng": ""}
    return settings.ENV_FILE


@pytest.fixture
def setup(file, capsys):
    """Without `db`, so that any query would fail."""

    def run(*flags):
        call_command("setup", *flags)
        return capsys.readouterr().out

    return run


@pytest.fixture
def typing(monkeypatch):
    def at_a_terminal(*answers, keys=()):
        def reader(lines):
            def ask(prompt):
                if not lines:
                    raise EOFError
                return lines.pop(0)

            return ask

        monkeypatch.setattr("sys.stdin.isatty", lambda: True)
        monkeypatch.setattr("builtins.input", reader(list(answers)))
        monkeypatch.setattr("getpass.getpass", reader(list(keys)))

    return at_a_terminal


def added(file):
    assert file.read_text().startswith(KEPT)
    return {name: value for name, value in read(file).items() if name != "TIME_ZONE"}


def test_it_tells_each_server_by_its_answers_and_passes_over_the_rest(start, settings, closed):
    settings.LOCAL_SERVERS = [closed]
    assert "No Ollama, llama.cpp or LM Studio answers" in local_servers.find().findings()[0].text
    start("other").routes["/v1/models"] = b"<html>Some other site</html>"
    servers = [start("ollama"), start("llama.cpp", "a", "\x1b[2J"), start("lm studio", "b", "c")]
    search = start("searxng")

    assert [each.text for each in local_servers.find().findings()] == [
        f"Ollama runs at {servers[0].url}, but has no model. Fetch one with `ollama pull`.",
        f"llama.cpp runs at {servers[1].url}, with 1 model: a.",
        f"LM Studio runs at {servers[2].url}, with 2 models: b, c.",
        f"SearXNG runs at {search.root}.",
    ]
    assert ([each.bodies for each in servers], "/search" in search.paths) == ([[]] * 3, False)


def test_the_questions_lead_from_what_is_running_to_a_file(setup, start, typing, file):
    ollama, search = start("ollama", "large", "small"), start("searxng")
    typing("7", "2", "y", "me", "me@example.org", "", "")

    said = setup()

    assert added(file) == {
        "LLM_BASE_URL": ollama.url,
        "LLM_MODEL": "small",
        "LLM_IS_LOCAL": "true",
        "SEARXNG_URL": search.root,
        "ENGINE_CONTACT": "me@example.org",
    }
    assert ([body["model"] for body in ollama.bodies], "/search" in search.paths) == (
        ["small"],
        True,
    )
    for words in ("from 1 to 4", "A contact is", "32,768 tokens", f"Wrote {file}", "a restart"):
        assert words in said


def test_a_model_that_is_set_can_be_given_up(setup, typing, file, settings, closed):
    settings.LLM_BASE_URL = closed
    file.write_text(f"{KEPT}LLM_BASE_URL={closed}\nLLM_API_KEY=secret\n")
    typing("3", "", "4")

    assert "made of quotes" in setup()
    assert (added(file).get("LLM_BASE_URL", ""), "secret" in file.read_text()) == ("", False)


def test_a_contact_is_asked_for_although_the_search_is_kept(setup, typing, file):
    typing("", "me@example.org", "4")

    setup()

    assert added(file) == {"ENGINE_CONTACT": "me@example.org"}


def test_a_refused_key_is_asked_for_again_and_never_shown(setup, start, typing, file, settings):
    hosted, key = start("other", "large"), "k$1 #'\"x"
    settings.LOCAL_SERVERS, hosted.replies = [], [error(401, "no"), completion()]
    typing(*["1", hosted.root, "", ""] * 2, "", "4", keys=["wrong", key])

    said = setup()

    assert ("did not accept the key" in said, key in said) == (True, False)
    assert hosted.keys == {"Bearer wrong", f"Bearer {key}"}
    assert added(file) == {
        "LLM_BASE_URL": hosted.url,
        "LLM_MODEL": "large",
        "LLM_API_KEY": key,
        "LLM_IS_LOCAL": "false",
    }


def test_leaving_half_way_or_having_no_terminal_writes_nothing(setup, start, typing, file):
    start("llama.cpp", "small")
    with pytest.raises(CommandError, match="no terminal"):
        setup()

    typing("1", "y")
    with pytest.raises(CommandError, match="Stopped"):
        setup()

    assert file.read_text() == KEPT


def test_a_failed_try_names_its_cause_and_writes_not_even_what_worked(setup, start, file, closed):
    server, search = start("llama.cpp", "small", "large"), start("searxng")
    search.routes["/search"] = (403, b"")
    for flags, cause in [
        (["--model", "small", "--search", "searxng"], "add json to search.formats"),
        (["--model", "small", "--context-tokens", "99000"], "the server has 32,768"),
        (["--model", "tiny"], "No running server has tiny.* small, large"),
        (["--model-url", server.url], "--model. .* small, large"),
        (["--model-url", closed], "could not be reached"),
        (["--model-url", "localhost:11434"], "starts with http"),
        (["--model", "small", "--model-key", "k\u200b"], "Copy it again"),
        (["--search", "default"], "None of the free sources"),
        (["--search", "tavily"], "needs --tavily-key"),
        (["--contact", "Ada"], "email address"),
    ]:
        with pytest.raises(CommandError, match=f"{cause}.* Nothing was written"):
            setup(*flags)

    assert file.read_text() == KEPT


def test_what_was_set_for_one_server_never_passes_to_another(setup, start, file, settings):
    old, new = start("llama.cpp", "old"), start("llama.cpp", "new")
    setup("--model", "old", "--model-key", "secret", "--local", "--context-tokens", "9000")
    settings.LLM_BASE_URL, settings.LLM_MODEL, settings.LLM_API_KEY = old.url, "old", "secret"
    settings.LLM_IS_LOCAL, settings.LLM_CONTEXT_TOKENS = True, 9000
    assert "already holds" in setup("--model", "old")

    said = setup("--model", "new")

    assert (new.keys, "consent again" in said) == ({None}, True)
    assert added(file) == {
        "LLM_BASE_URL": new.url,
        "LLM_MODEL": "new",
        "LLM_API_KEY": "",
        "LLM_IS_LOCAL": "false",
        "LLM_CONTEXT_TOKENS": "",
    }


def test_choosing_another_search_stops_the_paid_one_and_keeps_its_key(setup, start, file, settings):
    paid, free = start("searxng"), start("other")
    free.routes["/works"] = {"results": []}
    settings.SOURCE_URLS |= {"tavily": paid.root, "openalex": free.root}
    setup("--tavily-key", "tvly-1")
    assert (added(file), paid.keys) == ({"TAVILY_API_KEY": "tvly-1"}, {"Bearer tvly-1"})
    settings.SOURCE_KEYS = settings.SOURCE_KEYS | {"tavily": "tvly-1"}

    said = setup("--search", "default")

    assert ("ok    OpenAlex answers" in said, "note  Wikipedia could not" in said) == (True, True)
    assert added(file) == {"TAVILY_API_KEY": "tvly-1", "SEARCH_SOURCES": ",".join(FREE_SOURCES)}


def test_a_file_that_cannot_be_written_is_refused_before_any_try(setup, start, file, settings):
    server = start("llama.cpp", "small")
    for settings.ENV_FILE, cause in [(None, "is empty"), (file.parent / "no/.env", "its folder")]:
        with pytest.raises(CommandError, match=cause):
            setup("--model", "small")

    assert server.paths == []


@pytest.mark.processes
def test_it_makes_the_file_before_any_database_and_warns_of_the_environment(tmp_path, start):
    server, file = start("llama.cpp", "small"), tmp_path / "new.env"
    with RealSite(tmp_path, NIGHTBRIEF_ENV_FILE=str(file)) as site:
        flags = ["--model-url", server.url]
        said = site.run("setup", *flags, LLM_API_KEY="a$b", LLM_MODEL="other").stdout

    assert (read(file)["LLM_API_KEY"], server.keys) == ("a$b", {"Bearer a$b"})
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert (said.count("wins over the file"), "LLM_MODEL is also set" in said) == (1, True)
    assert list(tmp_path.glob("data/*.sqlite3")) == []
