"""What the site's forms share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from plumbing.errors import Refusal


class Form(forms.Form):
    def full_clean(self) -> None:
        """A browser counts a line break as one character against a limit, and sends two."""
        for name, field in self.fields.items():
            if isinstance(field.widget, forms.Textarea) and "\r\n" in (self.data.get(name) or ""):
                self.data = self.data.copy()  # type: ignore[attr-defined]
                self.data[name] = self.data[name].replace("\r\n", "\n")
        super().full_clean()

    def set_choices(self, name: str, choices: Iterable[tuple[Any, StrOrPromise]]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = list(choices)

    @contextmanager
    def refusals(self, other: type[Exception] = Refusal) -> Iterator[None]:
        """In a `clean_` method: show an action's refusal beside the field."""
        try:
            yield
        except (Refusal, other) as refusal:
            raise forms.ValidationError(str(refusal)) from None

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """In a view: do all of the block, or none of it and show why above the form."""
        try:
            with transaction.atomic():
                yield
        except Refusal as refusal:
            self.add_error(None, str(refusal))


def bound(request: HttpRequest) -> tuple[Any, Any]:
    """A form's first arguments: what was posted, even if that is nothing."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Any number of uploads, as names and bytes."""

    widget = FilesInput

    def clean(self, data: list[UploadedFile], initial: Any = None) -> list[tuple[str, Any]]:
        if self.required and not data:
            raise forms.ValidationError(_("Choose at least one file."))
        return [(file.name or "", self.content(file)) for file in data or ()]

    def content(self, file: UploadedFile) -> Any:
        return file.read()


class LargeFilesField(FilesField):
    """As names and open files."""

    def content(self, file: UploadedFile) -> Any:
        return file.file
