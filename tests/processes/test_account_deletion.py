import pytest

from tests.processes.support import signed_in, start, submit, wait_until_running
from tests.real_site import eventually

pytestmark = pytest.mark.processes


def test_workers_cancel_a_deleted_accounts_job_without_a_failed_decryption(site, ada, sim):
    sim.hold()
    site.serve()
    wait_until_running(site, ada, start(site, ada))

    with signed_in(site.url, "ada") as browser:
        submit(browser, "/accounts/delete/", username="ada")

    eventually(lambda: sim.runs[0].cancelled)
    assert "CannotDecrypt" not in site.output()
