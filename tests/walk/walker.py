"""Taking up all that the site offers to one person, once for each shape, and undoing each form."""

import re
import traceback
from collections import deque
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qs, urlsplit

from django.apps import apps
from django.db import transaction
from django.test import Client
from django.urls import Resolver404, resolve

from missions.models import Mission, Run
from plumbing.models import Owned
from research.models import Job, Kind, State
from tests.walk.offers import Offer, offers_of, on_this_site
from vault import keyring

ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
CELL = re.compile(r"(?:(?<=/table/)|(?<=/cells/))[\w-]+/[\w-]+(?=/$)")
# These start a program, so each is fetched once, whatever it is made from.
SLOW_FILES = re.compile(r"/export/(pdf|docx)")
DECIMAL_COMMA = re.compile(rb'\b(?:[cr]?[xy][12]?|width|height|value|max)="-?\d+,\d+%?"')


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@cache
def route_of(url):
    try:
        return resolve(urlsplit(url).path).route
    except Resolver404:
        return url


class Rows:
    """The state of what an address names, as the database now has it."""

    models = [model for model in apps.get_models() if issubclass(model, Owned)]

    def __init__(self):
        self.known = {}

    def __getitem__(self, id):
        if id not in self.known:
            likely_first = dict.fromkeys([Job, Mission, Run, *self.models])
            found = (model.objects.filter(pk=id).first() for model in likely_first)
            row = next(filter(None, found), None)
            page = row.get_absolute_url() if hasattr(row, "get_absolute_url") else None
            self.known[id] = page, row and self._state(row)
        return self.known[id]

    def _state(self, row):
        """What decides which links and forms work. All else only changes the thing's own page."""
        if isinstance(row, Job):
            kind = row.state == State.COMPLETED and (row.kind, row.is_private)
            return row.state, kind or row.kind == Kind.PLAN, bool(row.erased_at)
        if isinstance(row, Mission):
            last = row.runs.order_by("created_at").values_list("status", flat=True).last()
            if row.state != Mission.State.ACTIVE:
                return row.state
            return row.brief.table.rows_from if row.brief.table else last
        if isinstance(row, Run):
            return row.status, row.verdict, bool(row.report_job_id)
        flags = (
            f for f in row._meta.fields if f.choices or f.get_internal_type() == "BooleanField"
        )
        return tuple(getattr(row, each.name) for each in flags)


class Walker:
    """Takes each route once. `hidden` is a word to be seen nowhere but behind a shared link."""

    forms_in_a_row = 1

    def __init__(self, name, person=None, hidden=None):
        self.name, self.hidden = name, hidden
        self.client = Client(enforce_csrf_checks=True, raise_request_exception=False)
        self.cookies = deepcopy(person.browser.cookies) if person else self.client.cookies
        self.shapes, self.taken, self.problems = set(), {}, []
        self.reached = set()  # the routes that answered

    def walk(self, *urls):
        """These pages are opened even if they were before."""
        self.client.cookies = deepcopy(self.cookies)
        with undone():
            self._explore([], [Offer(url) for url in urls], self.forms_in_a_row)

    def try_those_of(self, other):
        """One request of each kind that the other made, which may be refused but must not break."""
        self.client = Client(raise_request_exception=False)
        for theirs in other.taken.values():
            # A refusal hands back what was typed, so the hidden word must not be among it.
            typed = {
                name: [re.sub(self.hidden, "", value, flags=re.I) for value in values]
                for name, values in theirs.fields.items()
            }
            offer = replace(theirs, fields=typed)
            self.client.cookies = deepcopy(self.cookies)
            with undone():
                self._request(offer, offer, is_offered=False)

    def read_again_in(self, language):
        """One page of each route, and each that was built, since a translation can break one."""
        offers = [each for each in self.taken.values() if each.method == "GET"]
        offers += [Offer(each) for each in self.shapes if isinstance(each, str)]
        self.client = Client(raise_request_exception=False, headers={"Accept-Language": language})
        self.client.cookies = deepcopy(self.cookies)
        with undone():
            for offer in offers:
                if SLOW_FILES.search(offer.url):
                    continue
                response = self._request(offer, offer, is_offered=False)
                if response is not None and not response.streaming:
                    found = DECIMAL_COMMA.findall(response.content)
                    self.problems += [f"{language}: {each} at {offer.url}" for each in found[:1]]

    def _explore(self, offered, start, forms_left):
        rows, links, forms = Rows(), deque(start), []

        def note(offers):
            for offer in offers:
                is_form = offer.method == "POST"
                if (forms_left or not is_form) and self._is_new(self._shapes(offer, rows)):
                    (forms if is_form else links).append(offer)

        self._is_new({shape for offer in start for shape in self._shapes(offer, rows)})
        note(offered)
        while links:
            note(self._take(links.popleft()))
        cookies = self.client.cookies
        for form in forms:
            self.client.cookies = deepcopy(cookies)
            with undone():
                self._explore(self._take(form), [], forms_left - 1)

    def _is_new(self, shapes):
        is_new = not shapes <= self.shapes
        self.shapes |= shapes
        return is_new

    def _shapes(self, offer, rows):
        """An offer is taken if any of its shapes is new."""
        url = urlsplit(offer.url)
        link = url.path.split("/")[2] if url.path.startswith("/shared/") else ""
        return {(offer.method, route_of(url.path), link, bool(url.query), offer.choice)}

    def _take(self, offer):
        """Follows redirects to what is new, and returns what the last page offers."""
        step, response = offer, self._request(offer, offer)
        if response is not None:
            self.taken.setdefault((offer.method, route_of(offer.url), offer.is_htmx), offer)
        while response is not None and "Location" in response:
            if not (url := on_this_site(step.url, response["Location"])):
                return []
            step = Offer(url, is_htmx=offer.is_htmx)
            result = offer.method, route_of(offer.url), route_of(url)
            if not self._is_new({result, *self._shapes(step, Rows())}):
                return []
            response = self._request(step, offer)
        if response is None or response.streaming or "Content-Disposition" in response:
            return []
        is_page = response.get("Content-Type", "").startswith("text/html") and response.text.strip()
        return list(offers_of(response.text, step.url)) if is_page else []

    def _request(self, step, offer, is_offered=True):
        """The response, or None after a problem."""
        headers = {"HX-Request": "true"} if step.is_htmx else {}
        if step.method == "POST":
            response = self.client.post(step.url, step.data(), headers=headers)
        else:
            with keyring.read_once():  # a key is otherwise kept only once a transaction commits
                response = self.client.get(step.url, headers=headers)
        if problem := self._problem(step.url, response, is_offered):
            self.problems.append(f"{self.name}: {problem} at {step.url}, by {offer}")
            return None
        if is_offered:
            self.reached.add(route_of(step.url))
        return response

    def _problem(self, url, response, is_offered):
        status = response.status_code
        if response.exc_info:
            return "".join(traceback.format_exception(response.exc_info[1], limit=-2))
        if status >= 500 or (is_offered and status in (400, 403, 404, 405)):
            return f"status {status}"
        body = b"".join(response.streaming_content) if response.streaming else response.content
        if self.hidden and not url.startswith("/shared/"):
            return "the owner's text" * (self.hidden.lower().encode() in body.lower())
        return ""


class Owner(Walker):
    """Takes each route once for each state of what it names."""

    forms_in_a_row = 2

    def __init__(self, person):
        super().__init__("the owner", person)
        mine = (model.objects.filter(owner=person.user) for model in Rows.models)
        self.built = {str(pk) for rows in mine for pk in rows.values_list("pk", flat=True)}

    def _shapes(self, offer, rows):
        url = urlsplit(offer.url)
        ids = ID.findall(url.path)
        if ids and ids[0] in self.built and offer.method == "GET" and rows[ids[0]][0] == offer.url:
            return {offer.url}  # each was built to differ from the others on its own page
        if url.path.startswith("/shared/"):
            return super()._shapes(offer, rows)
        place = CELL.sub("", re.sub(r"\b\d+\b", "", ID.sub("", url.path)))
        states = () if SLOW_FILES.search(url.path) else tuple(rows[id][1] for id in ids)
        keys = frozenset(parse_qs(url.query, keep_blank_values=True))
        # Each state, query and button is tried, but not each combination of them.
        sides = {"states": states, "query": keys, "button": offer.choice}
        return {(offer.method, place, offer.is_htmx, *side) for side in sides.items()}
