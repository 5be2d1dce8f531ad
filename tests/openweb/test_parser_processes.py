import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from filetext import causes, limits, pool
from tests.openweb.conftest import cause, new_reader

PARENT = """
import sys
from openweb.reader import Reader
reader = Reader(user_agent="Nightbrief", allow_private=True, pace_seconds=0)
reader.read(sys.argv[1])
print([name for name in ("trafilatura", "lxml", "pypdfium2", "django") if name in sys.modules])
sys.stdout.flush()
sys.stdin.read()
"""


@pytest.fixture
def children():
    """The processes that this test has started."""
    earlier = set(psutil.Process().children())
    return lambda: [each for each in psutil.Process().children() if each not in earlier]


def test_two_limited_children_without_keys_parse_every_page(site, children, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "secret")
    with new_reader() as reader:
        assert children() == []
        with ThreadPoolExecutor(8) as threads:
            assert len(list(threads.map(reader.read, [site.serve()] * 16))) == 16
        assert 1 <= len(children()) <= 2
        for child in children():
            assert "GEMINI_API_KEY" not in child.environ()
            assert child.nice() >= limits.NICENESS
            if sys.platform == "linux":
                assert child.rlimit(psutil.RLIMIT_AS)[0] == pool.MEMORY_BYTES
    assert children() == []
    assert cause(reader, site.serve()) == pool.CLOSED


def test_a_child_that_overruns_costs_one_page(site, children, monkeypatch):
    with new_reader() as reader:
        reader.read(site.serve())
        [stuck] = children()
        stuck.suspend()
        with monkeypatch.context() as patch:
            patch.setattr(pool, "PARSE_SECONDS", 0.1)
            assert cause(reader, site.serve()) == causes.TOO_SLOW
        assert not stuck.is_running()
        assert reader.read(site.serve()).title == "Alder"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the address space")
def test_a_child_that_runs_out_of_memory_costs_one_page(site, children):
    with new_reader() as reader:
        reader.read(site.serve())
        [child] = children()
        child.rlimit(psutil.RLIMIT_AS, (child.memory_info().vms,) * 2)
        assert cause(reader, site.serve("<p>Word</p>" * 400_000, "/large")) == causes.DAMAGED
        assert reader.read(site.serve()).title == "Alder"


def test_a_child_that_died_while_idle_costs_no_page(site, children):
    with new_reader() as reader:
        reader.read(site.serve())
        [child] = children()
        child.kill()
        child.wait(20)
        assert reader.read(site.serve()).title == "Alder"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_a_child_that_is_killed_at_work_costs_no_page(site, monkeypatch, tmp_path, number):
    monkeypatch.setattr(pool, "COMMAND", _killed(number, times=2, tally=tmp_path / "tally"))
    with new_reader() as reader:
        assert reader.read(site.serve()).title == "Alder"


def test_a_page_is_not_blamed_when_every_child_is_killed(site, monkeypatch, tmp_path):
    tally = tmp_path / "tally"
    monkeypatch.setattr(pool, "COMMAND", _killed(signal.SIGKILL, times=99, tally=tally))
    with new_reader() as reader:
        assert cause(reader, site.serve()) == pool.CLOSED
    assert len(tally.read_text().splitlines()) == 3


def _killed(number, times, tally):
    """The parser's command, but its first processes get a signal once they have a request."""
    script = f"""
        echo >> "$0"
        if [ $(wc -l < "$0") -le {times} ]; then read request; kill -{int(number)} $$; fi
        exec "$@"
    """
    return "/bin/sh", "-c", script, str(tally), *pool.COMMAND


def test_the_parent_loads_no_parser_and_its_child_ends_when_it_is_killed(site):
    site.serve()
    command = [sys.executable, "-c", PARENT, f"http://127.0.0.1:{site.server_port}/page"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"[]\n"
        [child] = psutil.Process(parent.pid).children()
        os.kill(parent.pid, signal.SIGKILL)
    assert any(_has_ended(child) for _ in range(200))


def _has_ended(process):
    try:
        # A container may have nobody who collects orphans.
        return process.status() == psutil.STATUS_ZOMBIE or process.wait(0.1) is None
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
