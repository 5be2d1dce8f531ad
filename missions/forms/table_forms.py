"""The forms that change a tracked table, and one of its cells."""

import hashlib
from typing import Any

from django import forms
from django_stubs_ext import StrOrPromise

from plumbing.errors import Conflict
from plumbing.forms import Form
from research.tracking import typed
from research.tracking.tables import MAX_NAME, MAX_UNIT, Alert, Column, Row, Table, TableError, Type

TYPES = {Type.NUMBER: "Number", Type.DATE: "Date", Type.TEXT: "Text", Type.YESNO: "Yes or no"}
ALERTS = {
    Alert.ANY: "On any change",
    Alert.PERCENT: "On a change over … per cent",
    Alert.CROSSES: "When it crosses …",
    Alert.NEVER: "Never",
}


def pasted_field(label: StrOrPromise) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=False,
        strip=False,  # a first cell may be empty
        widget=forms.Textarea({"rows": 4, "placeholder": typed.EXAMPLE}),
        help_text="Type or paste it: the columns on the first line, and a thing to track on each "
        "other. Brackets give a column its unit or its type: number, date, text or yes/no.",
    )


class TableForm(Form):
    """A name that is changed keeps its history, and one that is emptied leaves the table."""

    pasted = pasted_field("Add rows and columns from a table")
    more_rows = forms.CharField(
        label="Add rows",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="One on each line.",
    )
    version = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, table: Table, data: Any, files: Any, *, pasted: str = "") -> None:
        super().__init__(data, files, initial={"version": _version(table), "pasted": pasted})
        self.table = table
        for n, column in enumerate([*table.columns, Column("")]):
            fields = {
                "name": forms.CharField(
                    label="Column" if column.name else "A new column", max_length=MAX_NAME
                ),
                "type": forms.ChoiceField(label="Type", choices=TYPES.items()),
                "unit": forms.CharField(label="Unit", max_length=MAX_UNIT),
                "alert": forms.ChoiceField(label="Alert", choices=ALERTS.items()),
                "threshold": forms.DecimalField(label="The alert's figure", max_digits=20),
            }
            for name, field in fields.items():
                field.required, field.initial = False, getattr(column, name)
                self.fields[f"column-{n}-{name}"] = field
        for n, row in enumerate(table.rows):
            name_field = forms.CharField(required=False, max_length=MAX_NAME, initial=row.name)
            name_field.widget.attrs["aria-label"] = f"Row {n + 1}"
            self.fields[f"row-{n}"] = name_field

    @property
    def columns(self) -> list[list[forms.BoundField]]:
        count = len(self.table.columns) + 1
        return [[f for f in self if f.name.startswith(f"column-{n}-")] for n in range(count)]

    @property
    def rows(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("row-")]

    def clean_pasted(self) -> Table:
        with self.refusals(TableError):
            return typed.read(self.cleaned_data["pasted"])

    def changed(self, table: Table) -> Table:
        data = self.cleaned_data
        if data["version"] != _version(table):
            raise Conflict("The table was changed after you opened this page. Load it again.")
        columns = [
            Column(
                name,
                Type(data[f"column-{n}-type"] or column.type),
                data[f"column-{n}-unit"],
                Alert(data[f"column-{n}-alert"] or column.alert),
                data[f"column-{n}-threshold"],
                column.key,
            )
            for n, column in enumerate([*table.columns, Column("")])
            if (name := data[f"column-{n}-name"])
        ]
        rows = [
            Row(name, row.key) for n, row in enumerate(table.rows) if (name := data[f"row-{n}"])
        ]
        added = [
            Row(name)
            for name in dict.fromkeys(map(str.strip, data["more_rows"].split("\n")))
            if name
        ]
        kept = Table(tuple(rows), tuple(columns), table.declined)
        pasted: Table = data["pasted"]
        whole = kept.extended(Table((*added, *pasted.rows), pasted.columns))
        return table.with_parts(whole.rows, whole.columns)


class CellForm(Form):
    value = forms.CharField(label="Correct it", required=False, max_length=200)
    pinned = forms.BooleanField(label="Pin it, so that no run changes it", required=False)
    shown = forms.CharField(required=False, widget=forms.HiddenInput)


def _version(table: Table) -> str:
    return hashlib.sha256(repr((table.rows, table.columns)).encode()).hexdigest()[:16]
