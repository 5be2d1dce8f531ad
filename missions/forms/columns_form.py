"""The columns of a table that finds its rows: proposed from a brief, for the person to edit."""

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from missions.briefs import Brief
from plumbing.forms import Form
from research.tracking import proposals, typed
from research.tracking.tables import NO_TABLE, RowsFrom, Table, TableError

LONGEST_PROPOSAL = 2000  # characters of a brief that columns are proposed from


class ColumnsForm(Form):
    columns = forms.CharField(
        label=gettext_lazy("Columns"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 4}),
        help_text=gettext_lazy(
            "One on each line. Brackets give its type: text, number, money, date, yes/no, or a "
            "list as in “State (one of: new, used)”."
        ),
    )
    proposed = forms.CharField(required=False, widget=forms.HiddenInput)  # before any editing

    rows_from = RowsFrom.DOCUMENTS
    needs_a_table = False
    question = ""  # for a form that has no objective of its own

    def propose(self, brief: str) -> None:
        self.initial.update(dict.fromkeys(["columns", "proposed"], self._proposal(brief)))

    @property
    def is_edited(self) -> bool:
        written, proposed = (self.data.get(name, "").split() for name in ("columns", "proposed"))
        return bool(written) and written != proposed

    def clean_columns(self) -> Table:
        if self.is_edited:
            text = self.cleaned_data["columns"]
        else:  # the page's proposal may be for older words
            asked = Brief(self.data.get("objective", ""), scope=self.data.get("scope", ""))
            text = self._proposal(self.question or asked.topic)
        if not text and not self.needs_a_table:
            return NO_TABLE
        with self.refusals():
            named = [typed.column_named(line.strip()) for line in text.splitlines() if line.strip()]
            table = proposals.with_columns(self.rows_from, named)
        if not table:
            raise forms.ValidationError(_("Name at least one column."))
        return table

    def _proposal(self, brief: str) -> str:
        """The facts that an index gives need no line."""
        brief = brief[:LONGEST_PROPOSAL]
        if not brief.strip():
            return ""
        try:
            columns = proposals.table_for(brief, self.rows_from).columns
        except TableError:
            return ""
        return "\n".join(
            typed.label_of(c) for c in columns if c.key not in set(proposals.PaperFact)
        )
