"""The form that turns products' addresses into a mission with a table."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from missions.briefs import Brief
from missions.models import Depth, Mission
from missions.starters import TRACK_PRICES
from plumbing.forms import DecimalField, Form
from research.tracking import watched
from research.tracking.parts import Part
from research.tracking.tables import MAX_NAME, NO_TABLE, Alert, Column, Row, Type


class ProductForm(Form):
    pages = forms.CharField(
        label=_("The product's address"),
        max_length=100_000,
        widget=forms.Textarea({"rows": 2, "autofocus": True, "placeholder": "https://"}),
        help_text=_("For several products, put each on its own line."),
        error_messages={"required": _("Paste the address of a product's page.")},
    )
    target = DecimalField(
        label=_("Tell me only when the price crosses"),
        required=False,
        min_value=0,
        max_digits=15,
        help_text=_("Leave it empty to hear of every new price. A change of stock is always told."),
    )
    every_hours = forms.TypedChoiceField(
        label=_("How often?"),
        coerce=int,
        required=False,
        empty_value=None,
        choices=[(24, _("Daily")), (6, _("Every six hours")), (1, _("Hourly")), (168, _("Weekly"))],
    )

    def __init__(self, mission: Mission, data: Any, files: Any) -> None:
        super().__init__(data, files)
        self.mission = mission

    def clean_pages(self) -> Brief:
        with self.refusals():
            pages = watched.read_list([self.cleaned_data["pages"]])
            names = watched.names_of(pages)
            rows = [Row(names[each][:MAX_NAME], page=watched.key_of(each)) for each in pages]
            columns = [
                Column(gettext("Price"), Type.NUMBER),
                Column(gettext("In stock"), Type.YESNO),
            ]
            # The table tells what matters, so the rest of each page is minor.
            parts = tuple(Part(row.page, "", is_told=False) for row in rows)
            table = NO_TABLE.with_parts(rows, columns)
        return Brief(str(TRACK_PRICES), pages=pages, table=table, parts=parts)

    def fill(self) -> Mission:
        mission = self.mission
        brief, target = self.cleaned_data["pages"], self.cleaned_data["target"]
        price, stock = brief.table.columns
        if target is not None:
            price = replace(price, alert=Alert.CROSSES, threshold=target)
        mission.brief = replace(brief, table=replace(brief.table, columns=(price, stock)))
        mission.depth, mission.every_hours = Depth.FEEDS, self.cleaned_data["every_hours"] or 24
        return mission
