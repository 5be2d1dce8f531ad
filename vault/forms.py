from typing import Annotated, Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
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
        label=gettext_lazy("Collection"),
        initial=gettext_lazy("Notes"),
        help_text=gettext_lazy("Choose one, or type a new name. You share whole collections."),
        widget=forms.TextInput({"list": "collection-names", "autocomplete": "off"}),
    )


class RecordForm(KeepsLaterChanges, Form):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=MAX_TYPED_TITLE_LENGTH)
    body = forms.CharField(
        label=gettext_lazy("Text"), required=False, widget=forms.Textarea({"rows": 14})
    )
    kind = forms.ChoiceField(label=gettext_lazy("Kind"), choices=Record.Kind.choices[:2])
    date = forms.DateField(
        label=gettext_lazy("Date"),
        required=False,
        input_formats=["%Y-%m-%d", "%d.%m.%Y"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    collection = _collection_field()
    never_share = forms.BooleanField(
        label=gettext_lazy("Never share this, whatever I consent to"), required=False
    )

    def clean_body(self) -> str:
        body = self.cleaned_data["body"]
        if len(body.encode()) > readers.MAX_RECORD_BYTES:
            raise forms.ValidationError(_("A record holds up to 10 MB of text. Split this one."))
        return body

    def clean(self) -> None:
        data = self.cleaned_data
        if (
            data.get("kind") == Record.Kind.JOURNAL
            and not data.get("date")
            and "date" not in self.errors
        ):
            self.add_error("date", _("A journal entry needs a date."))


class CollectionForm(KeepsLaterChanges, Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=records.MAX_NAME)


class ImportForm(Form):
    uploads = LargeFilesField(
        label=gettext_lazy("Files"), required=False, help_text=gettext_lazy("Up to 1,000 files.")
    )
    # A browser sends files without their folders. So folder.js sends a folder as one file, with
    # the path and size of each in it.
    folder = forms.FileField(required=False, allow_empty_file=True)
    folder_list = forms.CharField(required=False, widget=forms.HiddenInput)
    collection = _collection_field()
    replace = forms.BooleanField(
        label=gettext_lazy(
            "Replace notes of the same name, even those edited here or from another zip"
        ),
        required=False,
    )

    def clean(self) -> None:
        data = self.cleaned_data
        if folder := data.get("folder"):
            try:
                listed = _FOLDER_LIST.validate_json(data.get("folder_list") or "")
            except ValidationError:
                listed = []
            if sum(size for __, size in listed) != folder.size or not listed:
                raise forms.ValidationError(_("The folder did not arrive whole. Choose it again."))
            inside = uploads.split(folder.file, [Upload(*each) for each in listed])
            data["uploads"] = [*data.get("uploads", ()), *inside]
        if not data.get("uploads"):
            self.add_error("uploads", _("Choose at least one file, or a folder."))


class ProfileForm(KeepsLaterChanges, Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, question in profile.FIELDS.items():
            self.fields[name] = forms.CharField(
                label=_(question),
                required=False,
                max_length=2000,
                widget=forms.Textarea({"rows": 2}),
            )

    def scopes(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (_(profile.HEADINGS[scope]), [self[f"{scope}.{name}"] for name in questions])
            for scope, questions in profile.QUESTIONS.items()
        ]
