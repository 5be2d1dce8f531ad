from typing import Any

from django import forms

from accounts.edits import KeepsLaterChanges
from accounts.forms import Form, LargeFilesField
from vault import profile, readers, records
from vault.models import Record
from vault.readers.limits import MAX_TYPED_TITLE_LENGTH


def _collection_field() -> forms.CharField:
    return forms.CharField(
        max_length=records.MAX_NAME,
        initial="Notes",
        help_text="Choose one, or type a new name. You share whole collections.",
        widget=forms.TextInput({"list": "collection-names", "autocomplete": "off"}),
    )


class RecordForm(KeepsLaterChanges, Form):
    title = forms.CharField(max_length=MAX_TYPED_TITLE_LENGTH)
    body = forms.CharField(label="Text", required=False, widget=forms.Textarea({"rows": 14}))
    kind = forms.ChoiceField(choices=Record.Kind.choices[:2])
    date = forms.DateField(
        required=False,
        input_formats=["%Y-%m-%d", "%d.%m.%Y"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    collection = _collection_field()
    never_share = forms.BooleanField(
        label="Never share this, whatever I consent to", required=False
    )

    def clean_body(self) -> str:
        body = self.cleaned_data["body"]
        if len(body.encode()) > readers.MAX_RECORD_BYTES:
            raise forms.ValidationError("A record holds up to 10 MB of text. Split this one.")
        return body

    def clean(self) -> None:
        data = self.cleaned_data
        if (
            data.get("kind") == Record.Kind.JOURNAL
            and not data.get("date")
            and "date" not in self.errors
        ):
            self.add_error("date", "A journal entry needs a date.")


class CollectionForm(KeepsLaterChanges, Form):
    name = forms.CharField(max_length=records.MAX_NAME)


class ImportForm(Form):
    uploads = LargeFilesField(
        label="Files", help_text="Up to 1,000 files. To import a folder, zip it."
    )
    collection = _collection_field()
    replace = forms.BooleanField(
        label="Replace notes of the same name, even those edited here or from another zip",
        required=False,
    )


class ProfileForm(KeepsLaterChanges, Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, question in profile.FIELDS.items():
            self.fields[name] = forms.CharField(
                label=question, required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
            )

    def scopes(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (scope, [self[f"{scope}.{name}"] for name in questions])
            for scope, questions in profile.QUESTIONS.items()
        ]
