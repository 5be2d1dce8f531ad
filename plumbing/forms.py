"""What the site's forms share."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from language.translation import respelled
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
    def refusals(self) -> Iterator[None]:
        """In a `clean_` method: show an action's refusal beside the field."""
        try:
            yield
        except Refusal as refusal:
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


class DecimalField(forms.DecimalField):
    """Read in the person's language. A browser's number box would make 1.2 of "1.200,00"."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        return super().to_python(_plain_number(value))

    def prepare_value(self, value: Any) -> Any:
        return respelled(f"{value:f}") if isinstance(value, Decimal) else value


class IntegerField(forms.IntegerField):
    """Django's own would make 1 of the German "1.000"."""

    def to_python(self, value: Any) -> int | None:
        return super().to_python(_plain_number(value))


def _plain_number(typed: Any) -> Any:
    if not isinstance(typed, str):
        return typed
    group, point = respelled(","), respelled(".")
    groups = rf"[1-9]\d{{0,2}}(?:[{group}\s]\d{{3}})+"
    if not re.fullmatch(rf"[-+]?(?:\d*|{groups})(?:[{point}]\d+)?", typed.strip()):
        example = {"example": respelled("1,200.50")}
        raise forms.ValidationError(_("Write the number like this: %(example)s") % example)
    return re.sub(rf"[{group}\s]", "", typed).replace(point, ".")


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
