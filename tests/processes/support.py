"""Using a real site from outside, as a program, a person and a provider would."""

import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from tests.real_site import PASSWORD, eventually

BRIEF = "Heat pump grants in Denmark"
NOTE = "The boiler in the cellar dates from 1987."

READ_EVERYTHING = """
import json
from research.models import Report
from vault import grants, records
from vault.models import Grant, Record

print(json.dumps({
    "reports": {str(each.job_id): repr(each.content) for each in Report.objects.all()},
    "notes": {str(each.pk): records.read(each).body for each in Record.objects.all()},
    "grants": {str(each.pk): len(grants.open_grant(each).records) for each in Grant.objects.all()},
}))
"""


def start(site, caller, query=BRIEF, **more):
    response = site.api(caller, "POST", "/research/async", {"query": query, **more})
    assert response.status_code == 202, response.text
    return response.json()["taskId"]


def job(site, caller, job_id):
    return site.api(caller, "GET", f"/research/async/{job_id}").json()


def statuses(site, caller):
    page = site.api(caller, "GET", "/research/async?limit=200").json()
    return {each["taskId"]: each["status"] for each in page["items"]}


def wait_until_running(site, caller, job_id):
    eventually(lambda: job(site, caller, job_id)["status"] == "running")


def ended(site, caller, job_id):
    eventually(lambda: job(site, caller, job_id)["finishedAt"], seconds=180)
    return job(site, caller, job_id)


def engine_of(site):
    (process,) = [each for each in site.processes() if "engine" in each.cmdline()]
    return process


def credits(site, caller):
    balance = site.api(caller, "GET", "/me/credits").json()
    return balance["available"], balance["held"], balance["spent"]


def refusal(site, *arguments, **variables):
    """What a command says when it must refuse."""
    result = site.run(*arguments, check=False, **variables)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


def everything(site):
    """Decrypted by a new process, because a running one may still hold keys in memory."""
    return json.loads(site.run("shell", "-c", READ_EVERYTHING).stdout.splitlines()[-1])


def keys(site):
    return site.folder / "data" / "keys"


def key_files(site):
    return {name: (keys(site) / name).read_text() for name in ("master.key", "context.pem")}


def copy_keys(source, target, names=("master.key", "context.pem")):
    keys(target).mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(keys(source) / name, keys(target))


def submit(browser, path, **fields):
    response = browser.post(
        path, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]} | fields
    )
    assert response.status_code == 302, response.text


@contextmanager
def signed_in(url, name, **options):
    with httpx.Client(base_url=url, timeout=60, trust_env=False, **options) as browser:
        browser.get("/accounts/login/")
        submit(browser, "/accounts/login/", username=name, password=PASSWORD)
        yield browser


@dataclass
class Shared:
    mission: str
    token: str


def share_a_note(site, caller, name="ada", **token_options):
    """Import a note, consent to a mission reading it, and take a token for that mission."""
    file = site.folder / "boiler.md"
    file.write_text(NOTE)
    site.run("import_notes", name, file, "--collection", "House")
    draft = {"objective": BRIEF, "depth": "standard"}
    mission = site.api(caller, "POST", "/missions", draft).json()["id"]
    with signed_in(site.url, name) as browser:
        form = f"/missions/{mission}/consent/"
        collection = re.search(r'name="collections" value="(.+?)"', browser.get(form).text)[1]
        submit(browser, form, share_context="on", collections=collection, mode="web_then_notes")
    wanted = {"missionId": mission, **token_options}
    token = site.api(caller, "POST", "/me/ai-mission-mcp-token", wanted).json()["token"]
    return Shared(mission, token)


def search(client, token, tool="search_notes"):
    call = {"name": tool, "arguments": {"query": "boiler"}}
    return client.post(
        "/mcp/context",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": "2025-06-18",
        },
    )
