"""Making a link as its owner would, and reading all that it opens."""

import re
from html import unescape
from urllib.parse import unquote, urlsplit

from django.test import Client
from lxml import html

from research.models import Job, Report


def link(person, job, **body):
    made = person.api("POST", f"/research/async/{job}/links", body)
    assert made.status_code == 201, made.content
    return urlsplit(made.json()["url"]).path


def preview(person, job, **body):
    answer = person.api("POST", f"/research/async/{job}/links/preview", body)
    assert answer.status_code == 200, answer.content
    return answer.json()


def link_with(person, job, wanted):
    """With those of the preview's passages that `wanted` picks."""
    show = [each["id"] for each in preview(person, job)["passages"] if wanted(each)]
    return link(person, job, show=show, seen=preview(person, job, show=show)["seen"])


def everything(path, client=None):
    """The page, its cells, and each sentence's panel, whether or not the page leads there."""
    client = client or Client()
    page = client.get(path)
    assert page.status_code == 200
    inside = {*re.findall(rf'href="({path}[^"]+)"', page.text), f"{path}citations/0/1/"}
    answers = [page, *(client.get(each) for each in sorted(inside) if "/charts/" not in each)]
    for number in range(1000):
        answers.append(client.get(f"{path}sentences/{number}/"))
        if answers[-1].status_code == 404:
            break
    return unquote(unescape("".join(f"{each.headers}{each.text}" for each in answers)))


class Sharing:
    """The form on a Share page, with the preview beside it."""

    def __init__(self, person, path):
        self.person, self.path = person, path
        self.page = html.fromstring(person.read(path))

    @property
    def form(self):
        return self.page.xpath("//form[@class='sharing']")[0]

    @property
    def offered(self):
        return [" ".join(each.text_content().split()) for each in self._labels("")]

    def tick(self, words):
        for label in self._labels(words):
            label.find("input").checked = True
        return self.send(look="")

    def send(self, **changes):
        fields = {}
        for name, value in self.form.form_values():
            fields.setdefault(name, []).append(value)
        self.page = html.fromstring(self.person.submit(self.path, **fields | changes).text)
        return self

    def make(self, **changes):
        self.send(audience="anyone", **changes)
        return urlsplit(self.page.get_element_by_id("secret").text).path

    def _labels(self, words):
        return self.page.xpath("//*[@id='passages']//label[contains(., $words)]", words=words)


def store(job_id, content):
    """As if its provider had written this."""
    report = Report.objects.get(job=job_id)
    report.content = content
    report.save()
    return Job.objects.get(pk=job_id)
