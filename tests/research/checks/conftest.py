from types import SimpleNamespace

import pytest

from research.models import Job, Report
from research.reports.content import Content, Source

PRICE = "The Basic plan costs 49 EUR a month."
SEATS = "Each plan includes three seats."
TEXT = (
    "# Plans\n\nThe **Basic plan** costs 490 EUR a month [cite: 1]. Each plan includes three seats "
    "[cite: 2]. The market will grow 31% next year.\n\nSupport answers at night [cite: 3]."
)


@pytest.fixture
def plans(web):
    return SimpleNamespace(
        price=web.publish(
            "Acme prices", PRICE, "The Fleet plan is sold by quote.", published="2026-05-04"
        ),
        seats=web.publish("Acme seats", SEATS, host=1),
        gone=f"{web.url}/gone",
    )


def rewrite(job_id, text, *urls):
    """Make a vendor's report say this."""
    report = Report.objects.get(job=job_id)
    sources = tuple(Source(n, url, "acme.example") for n, url in enumerate(urls, 1))
    report.content = Content(text, sources)
    report.save()
    return Job.objects.get(pk=job_id)


@pytest.fixture
def report(ada, work, plans):
    """A vendor's report with a wrong price, a right sentence, an uncited figure and a dead link."""
    job_id = ada.ask("What do the plans cost?")
    work.until_idle()
    return rewrite(job_id, TEXT, plans.price, plans.seats, plans.gone)
