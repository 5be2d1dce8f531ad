import pytest

from tests.processes.support import BRIEF, credits, key_files, keys, refusal, signed_in
from tests.real_site import eventually
from vault import site_keys

pytestmark = pytest.mark.processes


def test_ask_uses_the_engine_in_a_new_data_folder_without_a_key(new_site, sim, web):
    site = new_site
    del site.env["GEMINI_API_KEY"]
    fact = "Heat pump grants in Denmark are 27,000 kroner for each house."

    said = site.run("ask", f"{BRIEF} {web.publish('Grants', fact)}", ALLOW_PRIVATE_URLS="true")

    assert (fact in said.stdout, "for 0 credits" in said.stderr, sim.creates) == (True, True, [])


def test_ask_gives_a_simulated_report_when_the_demo_is_named(site, sim):
    del site.env["GEMINI_API_KEY"]

    report = site.run("ask", BRIEF, "--provider", "demo").stdout

    assert "This report is simulated" in report
    assert "heat pump" in report.lower()
    assert sim.creates == []


def test_ask_beside_a_running_server_is_billed_once(site, ada, sim):
    site.serve()
    eventually(lambda: site.http.get("/healthz").is_success)
    sim.run_seconds = 3

    site.run("ask", BRIEF, "-o", "report.md")

    assert "heat pump" in (site.folder / "report.md").read_text().lower()
    assert sim.billed_runs == 1
    assert credits(site, ada) == (700, 0, 300)
    assert "No job is live" in site.run("jobs").stdout


def test_an_operator_from_adduser_signs_in_and_healthz_waits_for_workers(site):
    olga = site.add_user("olga", 1234, "--operator")
    assert "already exists" in refusal(site, "adduser", "olga")
    site.serve("--no-workers")

    with signed_in(site.url, "olga") as browser:
        assert browser.get("/admin/").status_code == 200
    assert credits(site, olga) == (1234, 0, 0)
    health = site.http.get("/healthz")
    assert (health.status_code, health.json()) == (503, {"database": True, "workers": False})

    workers = site.start("workers")
    eventually(lambda: site.http.get("/healthz").status_code == 200)
    workers.terminate()
    assert workers.wait(180) == 0
    assert site.http.get("/healthz").status_code == 503


def test_a_missing_or_wrong_master_key_stops_the_start_and_is_not_replaced(site, ada):
    master, right = keys(site) / "master.key", key_files(site)["master.key"]

    master.unlink()
    assert f"{master.name} is missing" in refusal(site, "serve", "--port", site.port)
    assert not master.exists()

    master.write_text(wrong := site_keys.new_master_key())
    assert "is not the one" in refusal(site, "serve", "--port", site.port)
    assert master.read_text() == wrong

    master.write_text(right)
    site.serve("--no-workers")


def test_the_deployment_check_is_clean_only_behind_https(site):
    check = ("check", "--deploy", "--fail-level", "WARNING")

    assert "no issues" in site.run(*check, PUBLIC_URL="https://research.example.org").stdout
    assert "SECURE_SSL_REDIRECT" in refusal(site, *check)
