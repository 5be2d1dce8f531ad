import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from research.jobs import exports
from research.models import Job
from research.reports import export


def test_two_exports_convert_at_a_time_and_none_holds_a_connection(ada, work, monkeypatch):
    ada.ask()
    work.until_idle()
    job, converting, finish = Job.objects.get(), threading.Barrier(3), threading.Event()

    def convert(*arguments, **options):
        converting.wait(30)
        finish.wait(30)
        return connection.connection

    monkeypatch.setattr(export, "export", convert)
    monkeypatch.setattr(exports, "LONGEST_WAIT_SECONDS", 0.05)
    with ThreadPoolExecutor(2) as threads:
        first = [threads.submit(exports.as_file, job, "pdf") for _ in range(2)]
        converting.wait(30)
        with pytest.raises(exports.Busy):
            exports.as_file(job, "docx")
        finish.set()

    assert [each.result() for each in first] == [None, None]
