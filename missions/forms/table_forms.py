"""The forms that change a tracked table, and one of its cells."""

import hashlib
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from plumbing.errors import Conflict
from plumbing.forms import DecimalField, Form
from research.tracking import typed
from research.tracking.tables import MAX_NAME, SCREENED, Alert, Column, Row, Table, Type

CONDITION = "condition"
TYPES = {
    Type.TEXT: gettext_lazy("Text"),
    Type.NUMBER: gettext_lazy("Number"),
    Type.MONEY: gettext_lazy("Money"),
    Type.DATE: gettext_lazy("Date"),
    Type.YESNO: gettext_lazy("Yes or no"),
    Type.CHOICE: gettext_lazy("One of a list"),
}
ALERTS = {
    Alert.ANY: gettext_lazy("On any change"),
    Alert.PERCENT: gettext_lazy("On a change over … per cent"),
    Alert.CROSSES: gettext_lazy("When it crosses …"),
    Alert.NEVER: gettext_lazy("Never"),
}


def pasted_field(label: StrOrPromise) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=False,
        strip=False,  # a first cell may be empty
        widget=forms.Textarea({"rows": 4, "placeholder": gettext_lazy(typed.EXAMPLE)}),
        help_text=gettext_lazy(
            "Type or paste it: the columns on the first line, and a thing to track on each "
            "other. Brackets give a column its unit or its type: number, date, text or yes/no."
        ),
    )


class TableForm(Form):
    """A name that is changed keeps its history, and one that is emptied leaves the table."""

    pasted = pasted_field(gettext_lazy("Add rows and columns from a table"))
    more_rows = forms.CharField(
        label=gettext_lazy("Add rows"),
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text=gettext_lazy("One on each line."),
    )
    version = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, table: Table, data: Any, files: Any, *, pasted: str = "") -> None:
        super().__init__(data, files, initial={"version": _version(table), "pasted": pasted})
        self.table = table
        types: list[tuple[str, StrOrPromise]] = [*TYPES.items()]
        types += [(CONDITION, _("Condition"))] if table.rows_from in SCREENED else []
        for n, column in enumerate([*table.columns, Column("")]):
            fields = {
                "name": forms.CharField(
                    label=_("Column") if column.name else _("A new column"), max_length=MAX_NAME
                ),
                "type": forms.ChoiceField(label=_("Type"), choices=types),
                "unit": forms.CharField(label=_("Unit, or the list"), max_length=2000),
                "alert": forms.ChoiceField(label=_("Alert"), choices=ALERTS.items()),
                "threshold": DecimalField(label=_("The alert's figure"), max_digits=20),
            }
            shown = {"unit": ", ".join(column.choices) or column.unit}
            shown |= {"type": CONDITION} if column.is_a_condition else {}
            for name, field in fields.items():
                field.required, field.initial = False, shown.get(name, getattr(column, name))
                self.fields[f"column-{n}-{name}"] = field
        for n, row in enumerate(table.rows):
            name_field = forms.CharField(required=False, max_length=MAX_NAME, initial=row.name)
            name_field.widget.attrs["aria-label"] = _("Row %(number)s") % {"number": n + 1}
            self.fields[f"row-{n}"] = name_field

    @property
    def columns(self) -> list[list[forms.BoundField]]:
        count = len(self.table.columns) + 1
        return [[f for f in self if f.name.startswith(f"column-{n}-")] for n in range(count)]

    @property
    def rows(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("row-")]

    def clean_pasted(self) -> Table:
        with self.refusals():
            return typed.read(self.cleaned_data["pasted"])

    def changed(self, table: Table) -> Table:
        data = self.cleaned_data
        if data["version"] != _version(table):
            raise Conflict(_("The table was changed after you opened this page. Load it again."))
        numbered = enumerate([*table.columns, Column("")])
        columns = [self._column(n, old) for n, old in numbered if data[f"column-{n}-name"]]
        rows = [
            Row(name, row.key) for n, row in enumerate(table.rows) if (name := data[f"row-{n}"])
        ]
        added = [
            Row(name)
            for name in dict.fromkeys(map(str.strip, data["more_rows"].split("\n")))
            if name
        ]
        kept = replace(table, rows=tuple(rows), columns=tuple(columns))
        pasted: Table = data["pasted"]
        whole = kept.extended(Table((*added, *pasted.rows), pasted.columns))
        return table.with_parts(whole.rows, whole.columns)

    def _column(self, n: int, old: Column) -> Column:
        name, chosen, unit, alert, threshold = (
            self.cleaned_data[f"column-{n}-{part}"]
            for part in ("name", "type", "unit", "alert", "threshold")
        )
        type = Type.YESNO if chosen == CONDITION else Type(chosen or old.type)
        unit, choices = ("", typed.choices_in(unit)) if type == Type.CHOICE else (unit, ())
        alert = Alert(alert or old.alert)
        return Column(name, type, unit, alert, threshold, old.key, choices, chosen == CONDITION)


class CellForm(Form):
    value = forms.CharField(label=gettext_lazy("Correct it"), required=False, max_length=200)
    pinned = forms.BooleanField(
        label=gettext_lazy("Pin it, so that no run changes it"), required=False
    )
    shown = forms.CharField(required=False, widget=forms.HiddenInput)


def _version(table: Table) -> str:
    return hashlib.sha256(repr((table.rows, table.columns)).encode()).hexdigest()[:16]
