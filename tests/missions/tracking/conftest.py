from datetime import timedelta

import pytest

from tests.notices.test_delivery import mailbox  # noqa: F401

TABLE = {
    "rows": ["Aira", "Borealis"],
    "columns": [
        {"name": "Price", "type": "number", "unit": "EUR"},
        {"name": "Stage", "type": "text"},
    ],
}


class Watch:
    """A daily mission, as a program sees it."""

    def __init__(self, person, work, **body):
        self.person, self.work = person, work
        made = person.api(
            "POST", "/missions", {"objective": "Heat pump prices", "cron": "0 6 * * *"} | body
        )
        assert made.status_code == 201, made.content
        self.id = made.json()["id"]
        self.path = f"/missions/{self.id}"

    def next_day(self):
        """Returns the changes of that day's run."""
        self.work.clock.shift(timedelta(days=1))
        self.work.until_idle()
        return self.run()["changes"]

    def confirm(self):
        """Says yes to all that the latest run asks about."""
        ids = [each["id"] for each in self.run()["changes"]["unconfirmed"]]
        return self.person.api("POST", f"{self.path}/pages/confirm", {"ids": ids}).status_code

    def run(self, **options):
        return self.person.api("GET", self.path, **options).json()["runs"][0]

    def cell(self, row="Aira", column="Price", **options):
        cells = self.person.api("GET", f"{self.path}/table", **options).json()["cells"]
        return next(each for each in cells if (each["row"], each["column"]) == (row, column))

    def history(self, *place):
        return [each["value"] for each in self.cell(*place)["history"]]

    def page(self):
        return self.person.read(f"{self.path}/")


def told(changes):
    return [(each["text"], each["old"], each["new"]) for each in changes["items"]]


@pytest.fixture
def alerts(ada, mailbox):  # noqa: F811
    """The mail of an address that wants only changes, with their findings."""
    ada.submit(
        "/accounts/notifications/", address="ada@example.org", only_changes="on", with_findings="on"
    )
    return mailbox


@pytest.fixture
def vendor_says(sim):
    def say(*rows, header="Name | Price (EUR) | Stage"):
        lines = "\n".join(
            f"| {row} |" for row in (header, " | ".join("---" for _ in header.split("|")), *rows)
        )
        sources = (
            "**Sources:**\n1. [Aira](https://aira.example/)\n2. [Shop](https://shop.example/)\n"
        )
        sim.say(
            f"# Prices\n\nReport {len(sim.runs)} has other words [cite: 1].\n\n{lines}\n\n{sources}"
        )

    return say
