"""The form that makes or changes a mission."""

from dataclasses import asdict
from datetime import date
from typing import Any, cast

from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from missions.briefs import Brief
from missions.forms import provider_choices
from missions.forms.basics import BasicsForm
from missions.forms.columns_form import ColumnsForm
from missions.forms.provider_choices import depth_of
from missions.forms.table_forms import pasted_field
from missions.models import Depth, Mission
from missions.starters import ADVICE, STARTERS
from plumbing.errors import Refusal
from plumbing.forms import FilesField, IntegerField
from research import engine_settings
from research.jobs import attachments, catalogue, filtering, intake
from research.models import FileStore
from research.providers.contract import Tools
from research.providers.description import Feature
from research.providers.feeds import MAX_FEEDS, read_feed_list, read_opml
from research.providers.feeds.lists import label
from research.providers.filters import Filters
from research.providers.registry import PROVIDERS
from research.tracking import typed, watched
from research.tracking.tables import NO_TABLE, Table

GUIDANCE = ["scope", "time_frame", "prefer", "avoid", "language", "shape"]
FILTERS = ["include_domains", "exclude_domains", "since", "undated", "scholarly"]
TOOLS = {
    "web_search": _("Search the web"),
    "url_reading": _("Read web pages"),
    "code_execution": _("Run code"),
    "charts": _("Draw charts"),
}
MAX_OPML_BYTES = 1_000_000
A_RICH_BRIEF = _("Say what you need it for, and what you already know.")


def _hint(label: StrOrPromise, example: StrOrPromise, max_length: int = 1000) -> forms.CharField:
    widget = forms.TextInput({"placeholder": example})
    return forms.CharField(label=label, required=False, max_length=max_length, widget=widget)


class _Removals(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        """What is gone already, as after the first of two clicks, is no error."""
        return True

    def clean(self, value: Any) -> list[str]:
        offered = dict(cast(list[tuple[str, str]], self.choices))
        return [each for each in super().clean(value) if each in offered]


class MissionForm(BasicsForm, ColumnsForm):
    objective = forms.CharField(
        label=_("What do you want to find out?"),
        widget=forms.Textarea({"rows": 4, "autofocus": True, "placeholder": A_RICH_BRIEF}),
        error_messages={"required": _("The brief is empty. Say what you want to find out.")},
    )
    scope = _hint(_("Scope"), _("Danish homes, not industry"))
    time_frame = _hint(_("Time frame"), _("Since January 2025"))
    prefer = _hint(_("Sources to prefer"), _("Ministries, peer-reviewed studies"))
    avoid = _hint(_("Sources to avoid"), _("Forums, press releases"))
    language = _hint(_("Language of the report"), _("The brief's own"))
    shape = forms.ChoiceField(
        label=_("Shape of the answer"),
        required=False,
        choices=[
            ("", _("Leave it to the agent")),
            ("report", _("Report")),
            ("briefing", _("Briefing")),
            ("comparison", _("Comparison")),
            ("timeline", _("Timeline")),
        ],
    )
    include_domains = _hint(_("Only these sites"), "europa.eu, gov.uk/guidance", 10_000)
    exclude_domains = _hint(_("Never these sites"), "reddit.com, medium.com", 10_000)
    since = forms.DateField(
        label=_("Nothing published before"),
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    undated = forms.BooleanField(
        label=_("With a start date, keep pages that give no date"),
        required=False,
        help_text=_(
            "They are marked as undated. Otherwise the engine and feed scans leave them out."
        ),
    )
    scholarly = forms.BooleanField(label=_("Scholarly sources only"), required=False)
    urls = forms.CharField(
        label=_("Pages to read"),
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("Addresses of web pages or PDFs, one on each line."),
    )

    table = pasted_field(_("A table to track"))
    pages = forms.CharField(
        label=_("Pages to watch"),
        required=False,
        max_length=1_000_000,
        widget=forms.Textarea({"rows": 2, "placeholder": "https://example.org/prices"}),
        help_text=_(
            "Web pages, PDFs, JSON, CSV or XML, one on each line. Watching is free. After the "
            "first run, pick the parts that count under Pages. Add “[browser]” after an address "
            "whose text is drawn by scripts. With the depth “Watch” and no feeds, that is all."
        ),
    )
    only_on_change = forms.BooleanField(
        label=_("On a schedule, research only when a watched page or a feed has changed"),
        required=False,
    )

    provider = forms.ChoiceField(
        label=_("How deep?"),
        widget=forms.RadioSelect,
        error_messages={
            "invalid_choice": _("This site does not offer that provider. Choose one below.")
        },
    )
    plan_first = forms.BooleanField(
        label=_("Review the plan first"),
        required=False,
        help_text=_("The research starts only once you approve the plan."),
    )
    tools = forms.MultipleChoiceField(
        label=_("Tools"), required=False, choices=TOOLS.items(), widget=forms.CheckboxSelectMultiple
    )
    file_stores = forms.MultipleChoiceField(
        label=_("File Search stores"), required=False, widget=forms.CheckboxSelectMultiple
    )
    attachments = FilesField(
        label=_("Attachments"),
        required=False,
        help_text=_(
            "20 MB in all. Vendors take PDFs and images, and the engine any file that notes "
            "can import. They are part of the brief, so searches may draw on them."
        ),
    )
    detach = _Removals(
        label=_("Remove attachments"), required=False, widget=forms.CheckboxSelectMultiple
    )
    feeds = forms.CharField(
        label=_("Feeds"),
        required=False,
        max_length=MAX_OPML_BYTES,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Feed or site addresses, one on each line. For feed scans and the engine."),
    )
    opml = forms.FileField(label=_("Add feeds from an OPML file"), required=False)
    remark = ""  # on that file, to show once the form is saved
    run_now = forms.BooleanField(label=_("Also run it now"), required=False)
    monthly_budget = IntegerField(
        label=_("Monthly budget"),
        required=False,
        min_value=0,
        max_value=10**9,
        help_text=_("Empty: no limit."),
    )
    review = forms.ChoiceField(
        label=_("Have a model say what changed"), required=False, choices=Mission.Review
    )
    check_sources = forms.BooleanField(
        label=_("Check each report against its sources"),
        required=False,
        help_text=_(
            "For OpenAI, Claude and Perplexity. The engine's own reports are always checked. "
            "Google's links and a private report's are never opened."
        ),
    )
    read_everything = forms.BooleanField(
        label=_("Read every document"),
        required=False,
        help_text=_(
            "For a question about all or each of your shared notes. You get a row for each "
            "record, with page numbers, in place of the best matches."
        ),
    )
    shown_price = forms.IntegerField(required=False, widget=forms.HiddenInput)

    planners = {Depth.AUTO, *(id for id, p in PROVIDERS.items() if Feature.PLANS in p.features)}

    def __init__(self, mission: Mission, data: Any, files: Any) -> None:
        super().__init__(mission, data, files)
        self.initial.update(_initial(mission))
        self.feed_titles = dict(mission.brief.feed_titles)
        self.has_a_table = bool(mission.brief.table)  # which is changed on a page of its own
        self.options = provider_choices.options(mission.owner, mission.provider_id)
        self.depths, self.others = provider_choices.by_depth(self.options)
        self.advice = ""
        self.about_the_engine = engine_settings.description()
        if self.is_new:
            self.initial["provider"] = self.options[0][0]
        attached = [(str(each.pk), each.name) for each in attachments.of_mission(mission.pk)]
        self.set_choices("provider", [(value, label) for value, label, *_rest in self.options])
        self.set_choices("file_stores", FileStore.objects.values_list("name", "label"))
        self.set_choices("detach", attached)

    def start_from(self, starter: str) -> None:
        depth, values = STARTERS[starter][1:]
        chosen = next(option[0] for own, _name, option in self.depths if own == depth)
        words = {name: str(v) if isinstance(v, Promise) else v for name, v in values.items()}
        self.initial.update(words, provider=chosen)
        self.advice, self.mission.brief = str(ADVICE[starter]), Brief(words["objective"])

    def clean_objective(self) -> str:
        with self.refusals():
            return intake.clean_brief(self.cleaned_data["objective"])

    def clean_include_domains(self) -> tuple[str, ...]:
        with self.refusals():
            return filtering.read_domains([self.cleaned_data["include_domains"]])

    def clean_exclude_domains(self) -> tuple[str, ...]:
        with self.refusals():
            return filtering.read_domains([self.cleaned_data["exclude_domains"]])

    def clean_since(self) -> date | None:
        with self.refusals():
            return filtering.read_since(self.cleaned_data["since"])

    def clean_urls(self) -> tuple[str, ...]:
        with self.refusals():
            return filtering.read_urls([self.cleaned_data["urls"]])

    def clean_table(self) -> Table:
        with self.refusals():
            return typed.read(self.cleaned_data["table"])

    def clean_columns(self) -> Table:
        """The page shows them only where they are used."""
        has_another = self.has_a_table or self.data.get("table", "").strip()
        is_used = self["read_everything"].data and not has_another
        return super().clean_columns() if is_used else NO_TABLE

    def clean_pages(self) -> tuple[str, ...]:
        with self.refusals():
            return watched.read_list([self.cleaned_data["pages"]])

    def clean_feeds(self) -> list[str]:
        with self.refusals():
            return read_feed_list(self.cleaned_data["feeds"])

    def clean_opml(self) -> list[str]:
        if not (file := self.cleaned_data["opml"]):
            return []
        with self.refusals():
            if file.size > MAX_OPML_BYTES:
                raise Refusal(gettext("An OPML file may have up to 1 MB."))
            opml = read_opml(file.read())
        self.feed_titles |= {address: title for address, title in opml.feeds.items() if title}
        if names := ", ".join(f"“{label(each)}”" for each in opml.unusable[:5]):
            remark = gettext("OPML entries that are no web address were left out: %(names)s.")
            self.remark = remark % {"names": names}
        return list(opml.feeds)

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        try:
            sites = Filters(data.get("include_domains", ()), data.get("exclude_domains", ()))
            filtering.refuse_contradictions(sites, Brief("", avoid=data.get("avoid", "")).avoided)
        except Refusal as refusal:
            self.add_error("include_domains", str(refusal))
        if len({*data.get("feeds", ()), *data.get("opml", ())}) > MAX_FEEDS:
            self.add_error(
                "feeds", gettext("A mission takes up to %(count)s feeds.") % {"count": MAX_FEEDS}
            )

    @property
    def has_another_provider(self) -> bool:
        return self["provider"].value() not in [option[0] for *_names, option in self.depths]

    def choose(self, choice: str) -> None:
        if choice in (Depth.AUTO, Depth.QUICK):
            self.mission.depth, self.mission.provider_id = choice, ""
        else:
            self.mission.depth, self.mission.provider_id = (
                depth_of(catalogue.continuing(choice)),
                choice,
            )

    def fill(self) -> Mission:
        data, mission = self.cleaned_data, super().fill()
        chosen = {name: name in data.get("tools", ()) for name in TOOLS}
        feeds = tuple(dict.fromkeys([*data.get("feeds", ()), *data.get("opml", ())]))
        table = data.get("table") or data.get("columns", NO_TABLE)
        mission.brief = Brief(
            objective=data.get("objective", ""),
            tools=Tools(**chosen, file_stores=tuple(data.get("file_stores", ()))),
            feeds=feeds,
            feed_titles=tuple(each for each in self.feed_titles.items() if each[0] in feeds),
            filters=Filters(**{name: data[name] for name in FILTERS if name in data}),
            urls=data.get("urls", ()),
            table=mission.brief.table if self.has_a_table else table,
            pages=data.get("pages", ()),
            read_everything=data.get("read_everything", False),
            **{name: data.get(name, "") for name in GUIDANCE},
        )
        self.choose(data.get("provider") or self.options[0][0])
        # The box is hidden for providers that cannot plan, so a tick left in it means nothing.
        mission.plan_first = data.get("provider") in self.planners and data.get("plan_first", False)
        mission.only_on_change = data.get("only_on_change", False)
        mission.check_sources = data.get("check_sources", False)
        mission.review = data.get("review") or Mission.Review.REPEATS
        mission.monthly_budget = data.get("monthly_budget")
        return mission


def _initial(mission: Mission) -> dict[str, Any]:
    brief = mission.brief
    return asdict(brief) | {
        "provider": provider_choices.choice_of(mission),
        "plan_first": mission.plan_first,
        "tools": [name for name in TOOLS if getattr(brief.tools, name)],
        "file_stores": brief.tools.file_stores,
        "feeds": "\n".join(brief.feeds),
        "urls": "\n".join(brief.urls),
        "table": "",
        "pages": "\n".join(brief.pages),
        "only_on_change": mission.only_on_change,
        "include_domains": ", ".join(brief.filters.include_domains),
        "exclude_domains": ", ".join(brief.filters.exclude_domains),
        "since": brief.filters.since,
        "undated": brief.filters.undated,
        "scholarly": brief.filters.scholarly,
        "monthly_budget": mission.monthly_budget,
        "review": mission.review,
        "check_sources": mission.check_sources,
    }
