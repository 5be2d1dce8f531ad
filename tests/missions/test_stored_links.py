from django.contrib.auth.models import AnonymousUser
from django.template import RequestContext, Template

from research.models import Job

PAGE = "{% load stored_links %}{% stored_links %}{{ html|safe }}{% endstored_links %}"


def test_a_stored_link_stays_a_link_only_for_whoever_can_open_it(ada, ben, work, rf, settings):
    def shown(user, html):
        request = rf.get("/")
        request.user = user
        return Template(PAGE).render(RequestContext(request, {"html": html}))

    note, mission, job = ada.note("Loan", "Ten years."), ada.start_mission(), ada.ask()
    work.until_idle()
    paths = {
        f"{note.get_absolute_url()}?at=1#place": f"/notes/{note.pk}/delete/",
        settings.PUBLIC_URL
        + Job.objects.get(pk=job).get_absolute_url(): f"/research/{job}/delete/",
        mission.get_absolute_url(): f"/missions/{mission.pk}/delete/",
    }
    outside = f'<a href="https://example.org/notes/{note.pk}/">Theirs</a>'
    for path, deletion in paths.items():
        link = f'<a href="{path}" rel="nofollow">A &lt;b&gt;</a>{outside}'
        words = f"A &lt;b&gt; (not available){outside}"
        assert shown(ada.user, link) == link
        assert shown(ben.user, link) == shown(AnonymousUser(), link) == words
        ada.submit(deletion)
        assert shown(ada.user, link) == words
