"""What a table costs to save and to show, counted in queries and decryptions."""

from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from missions.models import Cell, Mission, Run
from missions.tracking import cells
from research.tracking import values
from research.tracking.results import Sighting, Tracked
from tests.missions.tracking.conftest import TABLE, Watch
from tests.missions.tracking.test_found_rows import make
from vault import crypto, keyring


@pytest.fixture(params=["typed", "documents"])
def mission(request, ada, work, vendor_says):
    if request.param == "documents":
        return make(ada, work)
    watch = Watch(ada, work, depth="standard", table=TABLE)
    vendor_says("Aira | 22,900 [cite: 1] | Seed [cite: 1]")
    watch.next_day()
    return Mission.objects.get(pk=watch.id)


def test_the_page_opens_each_cell_once_and_does_not_go_through_their_history(ada, mission):
    with (
        mock.patch.object(crypto, "unseal", wraps=crypto.unseal) as unseal,
        CaptureQueriesContext(connection) as queries,
    ):
        ada.read(mission.get_absolute_url())
        of_cells = [each for each in queries if Cell._meta.db_table in each["sql"]]

    opened = [each.kwargs["purpose"] for each in unseal.call_args_list]
    assert opened.count("Cell.state") == mission.cells.count() > 0
    assert (opened.count("Observation.sighting"), len(of_cells)) == (0, 1)


def test_saving_a_run_does_not_fetch_the_key_for_each_cell(mission):
    run, table = Run.objects.get(mission=mission), mission.table
    seen = tuple(
        Sighting(row.key, column.key, values.read("7", column), "https://shop.example/")
        for row in table.rows
        for column in table.columns
    )
    keyring.forget_keys()

    with mock.patch.object(keyring, "open_user_key", wraps=keyring.open_user_key) as fetch:
        cells.record(run, [Tracked(seen)])

    assert mission.cells.count() == len(seen)
    assert fetch.call_count <= 6  # for the mission, its brief and its rows, to read and to write
