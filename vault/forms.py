from typing import Annotated, Any

from django import forms
from pydantic import Field, NonNegativeInt, TypeAdapter, ValidationError

from plumbing.edits import KeepsLaterChanges
from plumbing.forms import Form, LargeFilesField
from vault import profile, readers, records, uploads
from vault.models import Record
from vault.models.records import Upload
from vault.readers.limits import MAX_TYPED_TITLE_LENGTH

_FOLDER_LIST: TypeAdapter[list[tuple[str, int]]] = TypeAdapter(
    Annotated[list[tuple[str, NonNegativeInt]], Field(max_length=readers.MAX_FILES)]
)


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
    uploads = LargeFilesField(label="Files", required=False, help_text="Up to 1,000 files.")
    # A browser sends files without their folders. So folder.js sends a folder as one file, with
    # the path and size of each in it.
    folder = forms.FileField(required=False, allow_empty_file=True)
    folder_list = forms.CharField(required=False, widget=forms.HiddenInput)
    collection = _collection_field()
    replace = forms.BooleanField(
        label="Replace notes of the same name, even those edited here or from another zip",
        required=False,
    )

    def clean(self) -> None:
        data = self.cleaned_data
        if folder := data.get("folder"):
            try:
                listed = _FOLDER_LIST.validate_json(data.get("folder_list") or "")
            except ValidationError:
                listed = []
            if sum(size for _, size in listed) != folder.size or not listed:
                raise forms.ValidationError("The folder did not arrive whole. Choose it again.")
            inside = uploads.split(folder.file, [Upload(*each) for each in listed])
            data["uploads"] = [*data.get("uploads", ()), *inside]
        if not data.get("uploads"):
            self.add_error("uploads", "Choose at least one file, or a folder.")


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
