"""What the apps' admin pages share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.db.models import IntegerField, Model
from django.http import HttpRequest

from plumbing.edits import KeepsLaterChanges

M = TypeVar("M", bound=Model)
# SQLite would take numbers so large that adding two of them overflows.
MAX_NUMBER = 10**9


def audit(request: HttpRequest, rows: Iterable[Model], what: str) -> None:
    """Record an operator's action in the admin's own log, beside their edits."""
    operator: Any = request.user
    if rows := list(rows):
        LogEntry.objects.log_actions(operator.pk, rows, CHANGE, what)


def may_open(request: HttpRequest, model: Any) -> bool:
    site = admin.site
    return site.is_registered(model) and site.get_model_admin(model).has_view_permission(request)


class EditingAdmin(admin.ModelAdmin[M]):
    """The admin site puts this beneath every model's admin: an edit saves only what it changed."""

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        return type(form.__name__, (KeepsLaterChanges, form), {})

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, IntegerField) and not db_field.choices:
            kwargs = {"max_value": MAX_NUMBER} | kwargs
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: M, form: Any, change: bool) -> None:
        columns = {field.name for field in obj._meta.concrete_fields if not field.primary_key}
        obj.save(update_fields=columns & set(form.changed_data) if change else None)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        """Django links a read-only relation to its row, even for staff who may not open it."""
        page = context["adminform"]
        plain: dict[str, Any] = {
            field.name: self._without_link(field)
            for field in self.opts.fields
            if field.related_model and field.name in page.readonly_fields
            if not may_open(request, field.related_model)
        }
        if plain:
            page.readonly_fields = [*page.readonly_fields, *plain.values()]
            page.fieldsets = [
                (title, part | {"fields": [plain.get(name, name) for name in part["fields"]]})
                for title, part in page.fieldsets
            ]
        return super().render_change_form(request, context, *args, **kwargs)

    def _without_link(self, field: Any) -> Callable[[M], str]:
        @admin.display(description=field.verbose_name)
        def related(row: M) -> str:
            return str(getattr(row, field.name) or self.get_empty_value_display())

        return related


class FixedRowsAdmin(admin.ModelAdmin[M]):
    """For rows that are made and removed elsewhere."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


class MetadataAdmin(FixedRowsAdmin[M]):
    """Shows the listed columns and nothing else. Rows change only through actions."""

    show_full_result_count = False
    list_per_page = 50
    view_on_site = False

    def get_fields(self, request: HttpRequest, obj: M | None = None) -> Any:
        return self.fields or self.list_display

    def get_readonly_fields(self, request: HttpRequest, obj: M | None = None) -> Any:
        return self.get_fields(request, obj)

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)
