"""What a model can do in a run. Each tool takes ids, so no model can name an address.

A tool's docstring is what the model is told about it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from inspect import getdoc
from typing import TypeVar

from language.index import Index
from language.turns import in_turns
from research.checks import calculations
from research.engine import prompts, questions, words
from research.engine.documents import Document
from research.engine.gathering.notebook import Lead, Notebook, Section
from research.engine.gathering.reading import identity
from research.engine.gathering.searching import Search
from research.engine.llm import tokens
from research.engine.passages import Passage
from research.engine.sources.contract import Hit
from research.reports.links import host_of, is_web_url

T = TypeVar("T")

# In the order in which a turn's actions are carried out.
NAMES = ("add_section", "keep", "drop", "calculate", "search", "open", "find", "read", "finish")
MAX_TEXT = 300
RESULTS, SNIPPET = 8, 220  # of one search
WHOLE_PAGE_TOKENS, READING_TOKENS = 900, 1300
PASSAGES_FOUND, HEADINGS, LINKS = 4, 24, 6
MOST_KEPT = 40  # for a section


@dataclass(frozen=True)
class Action:
    tool: str
    id: str = ""
    text: str = ""


class Misuse(Exception):
    """Its message goes back to the model."""


class Tools:
    def __init__(self, notebook: Notebook) -> None:
        self.notebook, self.corpus = notebook, notebook.corpus
        self.sections = {f"s{n}": each for n, each in enumerate(notebook.sections, 1)}
        self.leads: dict[str, Lead] = {}  # results, links and pages that were there already
        self.documents: dict[str, Document] = {}  # by the ids of their leads
        self._ids: dict[str, str] = {}  # by address
        for document in self.corpus.documents:
            self.documents[self._id(Hit(document.page.url, document.page.title))] = document

    def carry_out(self, actions: Sequence[Action]) -> tuple[list[str], int]:
        """What the model is shown of them, and how many of them could be done."""
        shown, done = [], 0
        for name in NAMES:
            wanted = [each for each in actions if each.tool == name]
            self._fetch(name, wanted)
            for each in wanted:
                try:
                    shown.append(getattr(self, name)(each.id.strip(), each.text[:MAX_TEXT]))
                    done += 1
                except Misuse as mistake:
                    shown.append(f"{name} {each.id[:20]} was not done. {mistake}")
        return list(filter(None, shown)), done

    def search(self, id: str, text: str) -> str:
        """`text` is 2 to 6 keywords, and `id` the section that they are for."""
        typed, notebook = words.search_words(text), self.notebook
        found = [
            each for each in notebook.found if each.search.words.casefold() == typed.casefold()
        ]
        if not found and typed not in notebook.trail.searches:
            raise Misuse("No search is left, there is nowhere to search, or it has no keywords.")
        sources = dict.fromkeys(each.source for each in found)
        best = in_turns([each for each in found if each.source is source] for source in sources)
        lines = [self._result(each.hit, (each.hit, each.source)) for each in best[:RESULTS]]
        return "\n".join([f"Search “{typed}”:", *(lines or ["No result."])])

    def open(self, id: str, text: str) -> str:
        """Read the result or link `id`. You see four passages that fit `text`, and the headings."""
        hit, _ = _get(self.leads, id, "result")
        if (document := self.documents.get(id)) is None:
            raise Misuse(self.notebook.trail.skipped.get(hit.url, "No page is left to open."))
        own, parts = self.corpus.passages_of(document), [f"Page {id}: {prompts.byline(document)}"]
        if tokens.estimate(document.page.text[: 8 * WHOLE_PAGE_TOKENS]) <= WHOLE_PAGE_TOKENS:
            parts += [*map(self._passage, own), "That is the whole page."]
        else:
            wanted = text or " ".join(each.text for each in self.notebook.questions)
            best = self.corpus.rank_within(document, wanted)[:PASSAGES_FOUND]
            firsts = {each.heading: each for each in reversed(own) if each.heading}
            headings = [f"{self.id_of(p)} {heading}" for heading, p in reversed(firsts.items())]
            parts += map(self._passage, best or own[:PASSAGES_FOUND])
            parts += [f"Headings: {'; '.join(headings[:HEADINGS])}"] if headings else []
        return "\n".join(filter(None, [*parts, self._links(document, text)]))

    def find(self, id: str, text: str) -> str:
        """Look for `text` in the open page `id`, or in all open pages if `id` is empty."""
        if id:
            best = self.corpus.rank_within(_get(self.documents, id, "open page"), text)
        else:
            best = [match.key for match in self.corpus.rank(questions.Question(text, ()))]
        lines = [self._passage(each, with_title=not id) for each in best[:PASSAGES_FOUND]]
        return "\n".join([f"Looked for “{text}” in {id or 'all pages'}:", *(lines or ["Nothing."])])

    def read(self, id: str, text: str) -> str:
        """Read on from the passage `id`, such as the first one under a heading."""
        first, left = self._get_passage(id), READING_TOKENS
        lines: list[str] = []
        own = self.corpus.passages_of(first.document)
        for passage in own[own.index(first) :]:
            if left <= 0:
                return "\n".join([*lines, f"It goes on at {self.id_of(passage)}."])
            lines.append(self._passage(passage, with_title=not lines))
            left -= tokens.estimate(lines[-1])
        return "\n".join([*lines, "The page ends here."])

    def keep(self, id: str, text: str) -> str:
        """Keep the passages in `text`, such as "p4 p17", for the section `id`."""
        section = _get(self.sections, id, "section")
        passages = [self._get_passage(each) for each in re.findall(r"p\d+", text) or [text]]
        wanted = list(dict.fromkeys([*section.kept, *passages]))
        section.kept = wanted[:MOST_KEPT]
        return f"{id} is full at {MOST_KEPT} passages." if wanted[MOST_KEPT:] else ""

    def drop(self, id: str, text: str) -> str:
        """Take the passage or the section `id` out of the notebook."""
        if id in self.sections and len(self.sections) > 1:
            self.notebook.sections.remove(self.sections.pop(id))
            return ""
        passage = self._get_passage(id)
        for section in self.notebook.sections:
            section.kept = [each for each in section.kept if each is not passage]
        return ""

    def add_section(self, id: str, text: str) -> str:
        """Add a section with the heading `text`. From the next turn, it has an id."""
        heading = words.without_addresses(text).strip("#* ")
        if not heading or len(self.sections) >= self.notebook.budget.questions:
            raise Misuse("It has no heading, or the outline is full.")
        number = max(int(each[1:]) for each in self.sections) + 1
        self.sections[f"s{number}"] = section = Section(questions.question(heading))
        self.notebook.sections.append(section)
        return ""

    def calculate(self, id: str, text: str) -> str:
        """Work out `text`, such as "(50 + 0.2 * 1000) / 4", for the section `id`."""
        section = _get(self.sections, id, "section")
        if (value := calculations.evaluate(text)) is None:
            raise Misuse("It takes only plain numbers, brackets and + - * /.")
        section.sums.append(f"{text} = {f'{value:.4f}'.rstrip('0').rstrip('.')}")
        return section.sums[-1]

    def finish(self, id: str, text: str) -> str:
        """End the research, and have the report written. This turn's keep still counts."""
        return ""

    def id_of(self, passage: Passage) -> str:
        return f"p{self.corpus.place_of(passage) + 1}"

    def _fetch(self, name: str, wanted: Sequence[Action]) -> None:
        """A turn's searches leave together, and so do its pages."""
        notebook = self.notebook
        if name == "search":
            places = {id: n for n, id in enumerate(self.sections)}
            typed = ((words.search_words(each.text[:MAX_TEXT]), each.id) for each in wanted)
            searches = [Search(text, places.get(id, 0), is_main=True) for text, id in typed if text]
            notebook.search(searches, len(searches))
        elif name == "open":
            ids = [id for each in wanted if (id := each.id.strip()) in self.leads]
            unread = [self.leads[id] for id in ids if id not in self.documents]
            notebook.open(unread, notebook.pages_left)
            opened = ((id, notebook.pages.documents.get(self.leads[id][0].url)) for id in ids)
            self.documents |= {id: document for id, document in opened if document}

    def _id(self, hit: Hit, lead: Lead | None = None) -> str:
        id = f"r{len(self.leads) + 1}"
        id = self._ids.setdefault(identity(hit.url), id) if hit.url else id
        self.leads.setdefault(id, lead or (hit, None))
        return id

    def _result(self, hit: Hit, lead: Lead) -> str:
        id = self._id(hit, lead)
        facts = [host_of(hit.url), str(hit.published or ""), "open" if id in self.documents else ""]
        snippet = " ".join(hit.snippet.split())[:SNIPPET]
        return (
            f"{id} {' '.join(hit.title.split())[:150]} ({', '.join(filter(None, facts))}) {snippet}"
        )

    def _links(self, document: Document, text: str) -> str:
        filters, own = self.notebook.assignment.filters, identity(document.page.url)
        allowed = (
            (Hit(each.url, each.text), "", each.text)
            for each in document.page.links
            if is_web_url(each.url) and filters.allows_site(each.url) and identity(each.url) != own
        )
        best = {self._id(hit): hit.title[:80] for hit in Index(allowed).search(text, LINKS)}
        return f"Links: {'; '.join(f'{id} {title}' for id, title in best.items())}" if best else ""

    def _passage(self, passage: Passage, *, with_title: bool = False) -> str:
        place = [passage.document.page.title if with_title else "", passage.section]
        return f"[{self.id_of(passage)}] {' › '.join(filter(None, place))}\n{passage.text}"

    def _get_passage(self, id: str) -> Passage:
        number = int(id[1:]) if re.fullmatch(r"p[0-9]{1,7}", id) else 0
        if not 0 < number <= len(self.corpus.passages):
            raise Misuse(f"There is no passage “{id[:20]}”.")
        return self.corpus.passages[number - 1]


def described() -> str:
    return "\n".join(f"- {name}: {getdoc(getattr(Tools, name))}" for name in NAMES)


def _get(known: dict[str, T], id: str, noun: str) -> T:
    if id not in known:
        raise Misuse(f"There is no {noun} with this id.")
    return known[id]
