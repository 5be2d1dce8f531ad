"""Staff are offered only the admin links that their rights open."""

from urllib.parse import urljoin

import pytest
from django.contrib.auth.models import Permission
from lxml import html

from accounts.models import Site
from simulator import Fault
from tests.support import Person


def staff(*rights):
    person = Person("sam")
    person.user.is_staff = True
    person.user.save(update_fields=["is_staff"])
    person.user.user_permissions.set(Permission.objects.filter(codename__in=rights))
    return person


def test_a_related_row_is_named_to_all_but_linked_only_for_those_who_may_open_it(ada, operator):
    page, link = f"/admin/research/job/{ada.ask()}/change/", f"/user/{ada.user.pk}/change/"
    assert link in operator.read(page)
    text = staff("change_job").read(page)
    assert link not in text
    assert '<div class="readonly">ada</div>' in text


@pytest.mark.parametrize(
    "right", ["change_job", "view_entry", "view_user", "change_user", "add_invitation", "view_site"]
)
def test_no_link_that_staff_are_shown_is_refused(ada, sim, work, right):
    sim.fail(Fault.CREATE_500)
    ada.ask()
    work.until_idle()
    Site.objects.update(paused=True)
    sam, waiting, seen = staff(right), {"/admin/"}, set()

    while waiting:
        seen.add(path := waiting.pop())
        response = sam.browser.get(path, follow=True)
        assert response.status_code == 200, path
        links = html.fromstring(response.content).xpath("//a/@href")
        found = {urljoin(path, link).split("?")[0].split("#")[0] for link in links}
        waiting |= {each for each in found if each.startswith("/admin/")} - seen

    assert len(seen) > 3


def test_recent_actions_leave_out_rows_that_staff_may_no_longer_open(work):
    sam = staff("add_filestore", "view_filestore")
    sam.submit("/admin/research/filestore/add/", label="Manuals", name="fileSearchStores/manuals")
    assert "Manuals" in sam.read("/admin/")
    sam.user.user_permissions.clear()
    assert "Manuals" not in sam.read("/admin/")
