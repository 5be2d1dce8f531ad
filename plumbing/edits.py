"""A form that was opened earlier undoes no later change."""

import hashlib
import json
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext as _

FIELD = "as_opened"


class KeepsLaterChanges(forms.BaseForm):
    """For a form whose `initial` is what is stored now. Its template shows `form.as_opened`.

    That hidden input remembers what each field held when the page was made. A field that the
    person left alone takes the stored value, and one that both they and someone else changed
    gets an error, which sending the form again overrules. Without the input, all is as posted.
    """

    def as_opened(self) -> str:
        marks = " ".join(_mark(field, _stored(field)) for field in self._edited_fields())
        return format_html('<input type="hidden" name="{}" value="{}">', FIELD, marks)

    def full_clean(self) -> None:
        conflicts = self._merge() if self.data.get(FIELD) else []
        super().full_clean()
        for field in conflicts:
            self.add_error(field.name, _explain_conflict(field))

    def _merge(self) -> list[forms.BoundField]:
        opened, conflicts = self.data[FIELD].split(), []
        data = QueryDict(mutable=True)
        data.update(self.data)
        for field in self._edited_fields():
            stored = _stored(field)
            now, typed = _mark(field, stored), _mark(field, data)
            if now in opened or typed == now:
                continue
            if typed in opened:
                for name, values in stored.lists():
                    data.setlist(name, values)
            else:
                conflicts.append(field)
        self.data = data
        return conflicts

    def _edited_fields(self) -> list[forms.BoundField]:
        return [
            each for each in self.visible_fields() if not each.field.widget.needs_multipart_form
        ]


def _stored(field: forms.BoundField) -> QueryDict:
    """What a browser would send for the stored value."""
    widget, value = _widget(field), field.field.prepare_value(field.initial)
    parts = [(field.html_name, widget, value)]
    if isinstance(widget, forms.MultiWidget):
        names = [field.html_name + end for end in widget.widgets_names]  # type: ignore[attr-defined]
        parts = list(zip(names, widget.widgets, widget.decompress(value) or (), strict=True))
    data = QueryDict(mutable=True)
    for name, part, held in parts:
        shown: Any = part.format_value(held)
        if isinstance(part, forms.CheckboxInput):
            shown = ["on"] if held else []
        data.setlist(name, shown if isinstance(shown, list) else [shown or ""])
    return data


def _texts(field: forms.BoundField, data: QueryDict) -> list[str]:
    """The field's value, however a browser spells its line breaks or orders its ticks."""
    value = _widget(field).value_from_datadict(data, MultiValueDict(), field.html_name)
    values = value if isinstance(value, list) else [value]
    return sorted(
        text for each in values if (text := "\n".join(str(each or "").strip().splitlines()))
    )


def _mark(field: forms.BoundField, data: QueryDict) -> str:
    described = json.dumps([field.html_name, _texts(field, data)])
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _explain_conflict(field: forms.BoundField) -> str:
    labels = {str(value): str(label) for value, label in getattr(field.field, "choices", ())}
    text = ", ".join(labels.get(each, each) for each in _texts(field, _stored(field)))
    if not text:
        return _(
            "This was changed after you opened the form, and it is now empty. "
            "Nothing was saved. Save again to replace it with what is here."
        )
    return _(
        "This was changed after you opened the form, and it is now “%(value)s”. "
        "Nothing was saved. Save again to replace it with what is here."
    ) % {"value": Truncator(text).chars(2000)}


def _widget(field: forms.BoundField) -> forms.Widget:
    """Admin wraps the widgets of related rows."""
    widget: Any = field.field.widget
    return getattr(widget, "widget", widget)
