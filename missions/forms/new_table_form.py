"""The form that makes a table of files, of things or of papers."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from missions.briefs import Brief
from missions.forms.columns_form import ColumnsForm
from missions.models import Depth, Mission
from plumbing.forms import Form, LargeFilesField
from research.jobs import intake
from research.providers import own
from research.tracking.tables import RowsFrom

QUESTIONS = {
    RowsFrom.DOCUMENTS: (
        gettext_lazy("What do you want to know from each file?"),
        gettext_lazy("Price, delivery time and warranty"),
    ),
    RowsFrom.WEB: (
        gettext_lazy("What should it find?"),
        gettext_lazy("Find every heat pump under 10 kW that is sold in Denmark, with its price"),
    ),
    RowsFrom.PAPERS: (
        gettext_lazy("Which papers should it find?"),
        gettext_lazy(
            "Trials of exercise for depression that are randomised, with their sample size"
        ),
    ),
}


def files_field() -> LargeFilesField:
    return LargeFilesField(
        label=gettext_lazy("Files"),
        help_text=gettext_lazy(
            "Drop up to 1,000 files here, or a zip: PDFs, scans, office files or mail."
        ),
    )


class NewTableForm(ColumnsForm):
    needs_a_table = True

    uploads = files_field()
    objective = forms.CharField(max_length=intake.MAX_BRIEF, widget=forms.Textarea({"rows": 2}))
    agreed = forms.BooleanField(
        label=gettext_lazy("Read these files for this table"),
        error_messages={"required": gettext_lazy("Tick this to have your files read.")},
    )
    recipient = forms.CharField(required=False)  # the one that the page named
    every_hours = forms.TypedChoiceField(
        label=gettext_lazy("Look for new rows"),
        coerce=int,
        required=False,
        empty_value=None,
        choices=[
            ("", gettext_lazy("Only now")),
            (24, gettext_lazy("Daily")),
            (168, gettext_lazy("Weekly")),
        ],
    )

    def __init__(self, rows_from: RowsFrom, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files)
        self.rows_from, self.has_files = rows_from, rows_from == RowsFrom.DOCUMENTS
        for name in ("every_hours",) if self.has_files else ("uploads", "agreed"):
            del self.fields[name]
        question = self.fields["objective"]
        question.label, question.widget.attrs["placeholder"] = QUESTIONS[rows_from]
        if not self.has_files:
            conditions = _("A row must meet each one that ends in “(condition)”.")
            self.fields["columns"].help_text = f"{self.fields['columns'].help_text} {conditions}"

    def fill(self, mission: Mission) -> Mission:
        data = self.cleaned_data
        mission.brief = Brief(
            data["objective"], table=data["columns"], read_everything=self.has_files
        )
        mission.every_hours = data.get("every_hours")
        return on_the_engine(mission)


class MoreFilesForm(Form):
    uploads = files_field()


def on_the_engine(mission: Mission) -> Mission:
    mission.depth, mission.provider_id = Depth.STANDARD, own.STANDARD.id
    mission.review = Mission.Review.NEVER  # the table says what has changed
    return mission
