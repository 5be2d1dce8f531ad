import logging
import traceback

import pytest
from django.utils.module_loading import import_string

from config.logs import DiscreetFormatter


def test_a_logged_exception_shows_where_but_not_its_text():
    secret = "zebra" + "plum"
    try:
        try:
            raise KeyError(secret)
        except KeyError as error:
            raise ValueError(secret) from error
    except ValueError as error:
        record = logging.makeLogRecord(
            {"msg": "job 7 broke", "exc_info": (ValueError, error, None)}
        )

    line = DiscreetFormatter().format(record)

    assert (secret in line, "KeyError" in line, "test_logs.py" in line) == (False, True, True)


def test_a_secret_link_is_left_out_of_the_log():
    record = logging.makeLogRecord({"msg": "Forbidden: %s", "args": ("/invite/s3cret/",)})

    assert DiscreetFormatter().format(record) == "Forbidden: /invite/…"


@pytest.mark.parametrize(
    ("task", "step"),
    [
        ("operations.tasks.pulse", "research.leases.beat"),
        ("operations.tasks.housekeeping", "operations.people.grant_allowances"),
        ("research.tasks.sweep", "research.leases.shift"),
        ("research.tasks.stream", "research.leases.shift"),
        ("notices.tasks.deliver", "notices.tasks.has_work"),
        ("vault.tasks.import_next", "vault.importing.import_next"),
    ],
)
def test_a_failing_task_gives_the_queue_nothing_to_quote(task, step, monkeypatch):
    secret = "zebra" + "plum"

    def broken(*arguments):
        raise ValueError(secret)

    monkeypatch.setattr(step, broken)

    with pytest.raises(RuntimeError, match="ValueError") as failure:
        import_string(task)()

    assert secret not in "".join(traceback.format_exception(failure.value))
