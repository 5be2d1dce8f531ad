"""The form for a mission that only watches pages."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from missions.briefs import Brief
from missions.forms.basics import BasicsForm
from missions.models import Depth, Mission
from missions.starters import WATCH_PAGES
from research.tracking import watched


class WatchForm(BasicsForm):
    pages = forms.CharField(
        label=_("The page's address"),
        max_length=1_000_000,
        widget=forms.Textarea({"rows": 2, "autofocus": True, "placeholder": "https://"}),
        help_text=_(
            "A web page, PDF, JSON, CSV or XML. For several, put each on its own line. Add "
            "“[browser]” after an address whose text is drawn by scripts."
        ),
        error_messages={"required": _("Paste the address of a page to watch.")},
    )

    def __init__(self, mission: Mission, data: Any, files: Any) -> None:
        super().__init__(mission, data, files)
        self.initial["pages"] = "\n".join(mission.brief.pages)
        self.fields["title"].help_text = _("By default, the page's own.")
        if self.is_new:
            self.initial["repeat"] = "daily"

    def clean_pages(self) -> tuple[str, ...]:
        with self.refusals():
            pages = watched.read_list([self.cleaned_data["pages"]])
        if not pages:
            raise forms.ValidationError(self.fields["pages"].error_messages["required"])
        return pages

    def fill(self) -> Mission:
        mission = super().fill()
        if self.is_new:
            mission.depth, mission.brief = Depth.FEEDS, Brief(str(WATCH_PAGES))
        mission.brief = replace(mission.brief, pages=self.cleaned_data["pages"])
        return mission
