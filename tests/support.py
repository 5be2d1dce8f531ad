"""How tests act as people, as workers and as the clock."""

import importlib
import re
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import connection, transaction
from django.db.models import Min
from django.test import Client
from django.utils import timezone, translation
from django_q.models import OrmQ

from accounts import tokens
from accounts.models import User
from credits import ledger
from missions.models import Mission
from missions.running.tick import tick
from notices import tasks as notices
from operations import people
from research import engine_settings
from research.models import Job
from research.worker import engine_jobs, runner, sweep
from vault import importing, keyring, records
from vault.models import Record

PASSWORD = "correct horse battery"
SAMPLES = Path(__file__).parents[2] / "shared" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the recordings are absent")


def _tables():
    return {
        model._meta.db_table
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in ("auth.Permission", "contenttypes.ContentType")
    }


def empty_database(then=lambda cursor: None):
    guards = importlib.import_module("credits.migrations.0003_erasable_reasons")
    with transaction.atomic(), connection.cursor() as cursor:
        statements = [*guards.REMOVE[connection.vendor], *(f"DELETE FROM {t}" for t in _tables())]
        for statement in statements if connection.vendor == "sqlite" else ["; ".join(statements)]:
            cursor.execute(statement)
        then(cursor)
    with connection.cursor() as cursor:
        for statement in guards.INSTALL[connection.vendor]:
            cursor.execute(statement)
    keyring.forget_keys()


def saved_database():
    """A function that puts every row back as it is now, which is quicker than making it again."""
    with connection.cursor() as cursor:
        saved = {}
        for table in _tables():
            cursor.execute(f"SELECT * FROM {table}")
            saved[table] = cursor.fetchall()

    def insert(cursor):
        for table, rows in saved.items():
            if rows:
                places = ", ".join(["%s"] * len(rows[0]))
                cursor.executemany(f"INSERT INTO {table} VALUES ({places})", rows)

    return lambda: empty_database(then=insert)


class Person:
    """Somebody with a signed-in browser and an API token."""

    def __init__(self, name, credits=5000, operator=False):
        user = User(username=name, email=f"{name}@example.org")
        user.set_password(PASSWORD)
        self.user = people.add_person(user, operator=operator, credits=credits)
        self.token = tokens.issue_api_token(user, name="tests", reads_private=True)
        self.browser = Client()
        self.sign_in()

    def sign_in(self):
        self.browser.force_login(self.user, "django.contrib.auth.backends.ModelBackend")

    def api(self, method, path, body=None, token=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return getattr(Client(), method.lower())(
            f"/api/v1{path}",
            **({} if method == "GET" else {"data": body, "content_type": "application/json"}),
            headers={"Authorization": f"Bearer {token or self.token}", **headers},
        )

    def ask(self, query="Heat pump grants in Denmark", **body):
        """Start a job over REST, and return its id."""
        response = self.api("POST", "/research/async", {"query": query, **body})
        assert response.status_code == 202, response.content
        return response.json()["taskId"]

    def job(self, job_id):
        return self.api("GET", f"/research/async/{job_id}").json()

    def status(self, job_id):
        return self.job(job_id)["status"]

    def credits(self):
        account = ledger.balance(self.user)
        return account.available, account.held, account.spent

    def read(self, path, **query):
        response = self.browser.get(path, query or None, follow=True)
        assert response.status_code == 200
        return response.text

    def submit(self, path, **fields):
        return self.browser.post(path, fields, follow=True)

    def mission_form(
        self, objective="Heat pump grants in Denmark", path="/missions/new/", **fields
    ):
        defaults = {
            "provider": "gemini-deep-research",
            "tools": ["web_search", "url_reading", "code_execution", "charts"],
        }
        return self.submit(path, objective=objective, **defaults | fields)

    def start_mission(self, *args, **fields):
        """Send the form for new research, and return the mission."""
        response = self.mission_form(*args, **fields)
        assert response.redirect_chain, re.findall(r'(?:notice error|errorlist)".*', response.text)
        return Mission.objects.get(pk=response.redirect_chain[-1][0].split("/")[2])

    def note(self, title, body, collection="Notes", **fields):
        collection = records.collection_named(self.user, collection)
        record = Record(owner=self.user, collection=collection, **fields)
        records.write(record, records.Text(title, body))
        record.save()
        return record

    def sharing(self, mode="web_then_notes", collection="Notes", **fields):
        """The consent form's fields."""
        chosen = [records.collection_named(self.user, collection).pk]
        return {"share_context": "on", "collections": chosen, "mode": mode, **fields}

    def consent(self, mission, *args, **fields):
        response = self.submit(f"/missions/{mission.pk}/consent/", **self.sharing(*args, **fields))
        assert response.redirect_chain, re.findall(r'(?:notice error|errorlist)".*', response.text)


def run_an_engine_job(among=runner.ALL_JOBS):
    """One that is due, in this thread. Returns whether there was one."""
    for job in runner.lease(among, 1):
        with translation.override(job.reading_language), engine_settings.reader() as reader:
            engine_jobs.carry_out(job, reader, threading.Event())
        return True
    return False


class Work:
    """The workers, run in step with the test."""

    def __init__(self, clock):
        self.clock = clock

    def once(self):
        """Do all that is due now."""
        importing.import_next()
        tick()
        while sweep.run_once() or run_an_engine_job():
            tick()
        notices.deliver()

    def wait(self, **duration):
        self.clock.shift(timedelta(**duration))
        self.once()

    def until_idle(self, horizon=timedelta(hours=3)):
        """Work, and skip to whatever is due next, until nothing is due within the horizon."""
        end = timezone.now() + horizon
        for rounds in range(200):
            began = timezone.now()  # the clock runs, so a job can fall due during the round
            self.once()
            due = Job.objects.filter(due_at__gt=began).aggregate(at=Min("due_at"))["at"]
            if due is None or due > end:
                return
            stride = timedelta(minutes=5 if rounds > 20 else 0)  # through an hour of polls
            self.clock.move_to(max(due, timezone.now()) + timedelta(milliseconds=1) + stride)
        raise AssertionError("the work never ends")


def database_dump():
    """Every stored value as text, with the task queue's payloads unpacked."""
    values = [str(each.task) for each in OrmQ.objects.all()]
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            values += [value for row in cursor.fetchall() for value in row]
    return "\n".join(
        bytes(each).decode("latin-1") if isinstance(each, bytes | memoryview) else str(each)
        for each in values
    )


def admin_pages(operator):
    """The text of every list and row in admin, and of each history that has an entry."""
    paths = ["/admin/", "/admin/money/", "/admin/money/ledger.csv", "/admin/attention/"]
    logged = set(LogEntry.objects.values_list("object_id", flat=True))
    for model in admin.site._registry:
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        paths += [listing, f"{listing}?q=ada"]
        pks = [str(pk) for pk in model._default_manager.values_list("pk", flat=True)]
        paths += [f"{listing}{pk}/change/" for pk in pks]
        paths += [f"{listing}{pk}/history/" for pk in pks if pk in logged or pk == pks[0]]
    return "\n".join(operator.read(path) for path in paths)
