"""Staff are offered only the admin links that their rights open."""

from django.contrib.auth.models import Permission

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


def test_recent_actions_leave_out_rows_that_staff_may_no_longer_open(work):
    sam = staff("add_filestore", "view_filestore")
    sam.submit("/admin/research/filestore/add/", label="Manuals", name="fileSearchStores/manuals")
    assert "Manuals" in sam.read("/admin/")
    sam.user.user_permissions.clear()
    assert "Manuals" not in sam.read("/admin/")
