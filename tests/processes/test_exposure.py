"""What the outside world can reach: the context server alone, and the shipped nginx rules."""

import http.client
import os
import shutil
import socket
import ssl
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

from tests import environment, postgres
from tests.processes import support
from tests.processes.support import NOTE, search
from tests.real_site import RealSite, eventually, free_port

pytestmark = pytest.mark.processes

DEPLOY = Path(__file__).parents[2] / "deploy"
BEYOND_ITS_ROLE = [
    "SELECT password FROM accounts_user",
    "UPDATE accounts_user SET password = ''",
    "SELECT * FROM accounts_apitoken",
    "SELECT * FROM django_session",
    "SELECT * FROM research_report",
    "SELECT sealed FROM vault_userkey",
    "UPDATE vault_consent SET revoked_at = NULL",
    "UPDATE vault_record SET never_share = FALSE",
    "UPDATE mcp_tokens_token SET consumed_at = NULL",
    "DELETE FROM vault_auditrow",
    "DELETE FROM django_q_ormq",
    "CREATE TABLE mine (id int)",
]
OTHER_PATHS = [
    "/",
    "/accounts/login/",
    "/admin/",
    "/api/v1/openapi.json",
    "/healthz",
    "/mcp/research",
    "/static/site.css",
    "/mcp/contextual",
    "/mcp/context/more",
    "/mcp/context/../research",
    "/mcp/context/../../privacy/",
    "/mcp/context/%2e%2e/%2e%2e/privacy/",
    "/mcp/context%2f..%2f..%2fprivacy/",
    "/mcp/context;/../../privacy/",
    "/privacy/?/mcp/context",
    "//privacy/",
]
# nginx tidies these into the one open path. The application would read them as they stand.
DISGUISES = ["/admin/../mcp/context", "/api/v1/%2e%2e/%2e%2e/mcp/context", "//mcp//context"]
MAIN_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp;
    fastcgi_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
    include shipped.conf;
}
"""


@contextmanager
def nginx(folder, file, upstream_port):
    """Runs a shipped file with other ports, paths and certificates. Yields its port."""
    search_path = f"{os.environ['PATH']}:/usr/sbin"
    program = environment.require(shutil.which("nginx", path=search_path), "nginx")
    openssl = environment.require(shutil.which("openssl"), "openssl")
    certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run([openssl, *certify.split()], cwd=folder, capture_output=True, check=True)
    port, rules = free_port(), (DEPLOY / file).read_text()
    for shipped, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000;": f"127.0.0.1:{upstream_port};",
        "127.0.0.1:8001/": f"127.0.0.1:{upstream_port}/",
        "/etc/ssl/nightbrief": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        rules = rules.replace(shipped, ours)
    (folder / "shipped.conf").write_text(rules)
    (folder / "main.conf").write_text(MAIN_CONFIGURATION)

    def is_listening():
        assert server.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([program, "-p", folder, "-c", folder / "main.conf"]) as server:
        try:
            eventually(is_listening)
            yield port
        finally:
            server.kill()


def trusting(folder):
    tls = ssl.create_default_context(cafile=folder / "cert.pem")
    tls.check_hostname = False
    return tls


def get_verbatim(connection, path, host):
    """httpx would tidy the path before it is sent."""
    with closing(connection):
        connection.request("GET", path, headers={"Host": host})
        response = connection.getresponse()
        return response.status, response.read()


def test_the_context_server_needs_only_the_rsa_key_and_serves_one_path(site, ada, tmp_path):
    site.serve("--no-workers")
    shared = support.share_a_note(site, ada, allowedTools=["search_notes"])
    database = site.env.get("DATABASE_URL", f"sqlite:///{site.folder}/data/nightbrief.sqlite3")

    with RealSite(tmp_path / "context", postgres="", DATABASE_URL=database) as alone:
        command = ("context_server", "--port", alone.port)
        assert "context.pem is missing" in support.refusal(alone, *command)
        support.copy_keys(site, alone, ["context.pem"])
        server = alone.start(*command)

        assert eventually(lambda: search(alone.http, "wrong")).status_code == 401
        assert NOTE in search(alone.http, shared.token).text
        assert search(alone.http, shared.token, "search_journal").json()["result"]["isError"]
        for path in OTHER_PATHS:
            direct = http.client.HTTPConnection("127.0.0.1", alone.port)
            assert get_verbatim(direct, path, "127.0.0.1")[0] == 404, path
        assert not (support.keys(alone) / "master.key").exists()
        server.terminate()
        assert server.wait(60) == 0

    audit = site.api(ada, "GET", "/me/audit").json()["items"]
    assert {"ok", "scope_violation"} <= {row["outcome"] for row in audit}


def test_the_context_servers_role_serves_notes_and_can_take_over_nothing(tmp_path):
    environment.require(postgres.programs(), "PostgreSQL")
    passwords = tmp_path / "pgpass"
    with (
        postgres.Postgres("-c fsync=off") as server,
        RealSite(tmp_path / "site", server.url, CONTEXT_PGPASS_FILE=str(passwords)) as site,
    ):
        rules = server.folder / "data/pg_hba.conf"
        rules.write_text("host all postgres all trust\nhost all all all scram-sha-256\n")
        server.control("reload")
        ada = site.add_user("ada", 1000, "--operator")
        site.serve("--no-workers")  # a second set-up keeps the password
        with support.signed_in(site.url, "ada") as browser:
            support.submit(browser, "/accounts/notifications/", address="json://example.org/hook")
        shared = support.share_a_note(site, ada, allowedTools=["search_notes"])
        url = site.env["DATABASE_URL"].replace("postgres@", f"{site.database}_context@")

        with RealSite(tmp_path / "c", "", DATABASE_URL=url, PGPASSFILE=str(passwords)) as alone:
            support.copy_keys(site, alone, ["context.pem"])
            alone.start("context_server", "--port", alone.port)
            assert NOTE in eventually(lambda: search(alone.http, shared.token)).text
            assert "has been reported" in search(alone.http, shared.token, "search_journal").text
        outcomes = {row["outcome"] for row in site.api(ada, "GET", "/me/audit").json()["items"]}
        assert {"ok", "scope_violation"} <= outcomes

        with psycopg.connect(url, passfile=passwords, autocommit=True) as role:
            assert role.execute("SELECT count(id) FROM notices_delivery").fetchone() == (1,)
            for statement in BEYOND_ITS_ROLE:
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    role.execute(statement)


def test_the_context_proxy_passes_mcp_calls_and_nothing_else(site, ada, tmp_path):
    host = "context.example.org"
    # The whole site stands behind the proxy, so that only its rules keep the rest out.
    site.serve("--no-workers", MCP_PUBLIC_URL=f"https://{host}")
    shared = support.share_a_note(site, ada)

    with nginx(tmp_path, "nginx.conf", site.port) as port:
        tls = trusting(tmp_path)
        options = {"verify": tls, "trust_env": False, "timeout": 60, "headers": {"Host": host}}
        with httpx.Client(base_url=f"https://127.0.0.1:{port}", **options) as provider:
            assert NOTE in search(provider, shared.token).text
            assert search(provider, "wrong").status_code == 401

        def get(path, host=host):
            proxy = http.client.HTTPSConnection("127.0.0.1", port, context=tls)
            return get_verbatim(proxy, path, host)

        for path in OTHER_PATHS:
            for claimed in (host, "127.0.0.1"):
                status, body = get(path, claimed)
                assert (status, b"<center>nginx" in body) == (404, True), path
        for path in DISGUISES:
            assert get(path) == (401, b'{"error":"invalid_token"}'), path


def test_the_site_proxy_carries_sign_in_and_large_forms_and_logs_no_secret(site, ada, tmp_path):
    host = "research.example.org"
    site.start("serve", "--no-workers", "--port", site.port, PUBLIC_URL=f"https://{host}")
    assert eventually(lambda: site.http.get("/privacy/")).headers["Location"].startswith("https:")

    with nginx(tmp_path, "nginx-site.conf", site.port) as port:
        headers = {"Host": host, "Origin": f"https://{host}"}
        options = {"verify": trusting(tmp_path), "headers": headers}
        with support.signed_in(f"https://127.0.0.1:{port}", "ada", **options) as browser:
            assert browser.get("/invite/one-time-secret/").status_code == 404
            assert browser.get("/notes/", params={"q": "boiler"}).status_code == 200
            upload = browser.post(
                "/notes/import/",
                data={"csrfmiddlewaretoken": browser.cookies["csrftoken"], "collection": "Notes"},
                files={"uploads": ("long.txt", b"word " * 1_000_000)},
            )
            assert upload.status_code == 302

    log = (tmp_path / "nightbrief.log").read_text() + site.output()
    assert "GET /notes 200" in log
    assert "boiler" not in log
    assert "one-time-secret" not in log
