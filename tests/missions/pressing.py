"""Pressing a page's buttons as a browser would, with the hidden fields that they carry."""

from functools import partial

from lxml import html

from research.models import ProviderSettings
from research.providers import gemini


def button(person, path, words):
    """Load the page now, or take a response, and return the press of its button for later."""
    page = html.fromstring(person.read(path) if isinstance(path, str) else path.text)
    [form] = page.xpath("//form[.//button[starts-with(normalize-space(), $words)]]", words=words)
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value.removeprefix("\n"))
    return partial(person.submit, form.action or path, **fields)


def words_of(page):
    return " ".join(html.fromstring(page).text_content().split())


def reprice(**prices):
    """As an operator would, for Gemini's Deep Research."""
    stored = ProviderSettings.of(gemini.DEEP_RESEARCH)
    for name, price in prices.items():
        setattr(stored, name, price)
    stored.save()
