"""People in admin. Nobody's password or email can be set here, as either would open their notes."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import ManyToManyField, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import User
from credits import ledger
from credits.models import NO_REASON, Account
from language.translation import grouped
from operations import invitations, people
from operations.models import Invitation
from plumbing import once
from plumbing.admin_pages import MAX_NUMBER, FixedRowsAdmin, audit
from plumbing.repeats import Guard


class UserForm(forms.ModelForm[User]):
    add_credits = forms.IntegerField(
        label=gettext_lazy("Add credits"),
        required=False,
        min_value=-MAX_NUMBER,
        max_value=MAX_NUMBER,
        help_text=gettext_lazy("A negative number takes credits back."),
    )
    reason = forms.CharField(
        label=gettext_lazy("Reason"),
        required=False,
        max_length=200,
        help_text=gettext_lazy(
            "Shown on the person's credits page, and erased with their account."
        ),
    )

    def clean_add_credits(self) -> int:
        amount = self.cleaned_data["add_credits"] or 0
        if (available := ledger.balance(self.instance).available) + amount < 0:
            text = _("Only %(amount)s credits are available.")
            raise forms.ValidationError(text % {"amount": grouped(available)})
        return amount


def _balance(user: User) -> str:
    amount = grouped(ledger.balance(user).available)
    return _("%(person)s now has %(amount)s available.") % {"person": user, "amount": amount}


@admin.register(User)
class UserAdmin(FixedRowsAdmin[User]):
    form = UserForm
    list_display = [
        "username",
        "email",
        "available",
        "monthly_allowance",
        "is_active",
        "is_superuser",
        "last_login",
    ]
    list_filter = ["is_active", "is_superuser", "groups"]
    search_fields = ["username", "email"]
    ordering = ["username"]
    formfield_overrides = {ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}
    fieldsets = [
        (None, {"fields": ["username", "email", "last_login"]}),
        (
            gettext_lazy("Credits"),
            {"fields": ["available", "add_credits", "reason", "monthly_allowance"]},
        ),
        (gettext_lazy("Access"), {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        balance = Account.objects.filter(user=OuterRef("pk")).values("available")
        return (
            super().get_queryset(request).filter(erased_at=None).annotate(balance=Subquery(balance))
        )

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """A filter on the password would give away its hash, a character at a time."""
        return "password" not in lookup and super().lookup_allowed(lookup, value, request)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        fixed = ["username", "email", "last_login", "available"]
        may_promote = request.user.is_superuser and obj != request.user
        return fixed if may_promote else [*fixed, "is_active", "is_staff", "is_superuser"]

    @admin.display(description=gettext_lazy("available credits"), ordering="balance")
    def available(self, user: Any) -> int:
        return user.balance or 0

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        person = self.get_object(request, object_id)
        change = {"person": person, "amount": request.POST.get("add_credits", "")}
        guard = Guard(
            _("You changed the balance of %(person)s by %(amount)s credits") % change,
            _("Change it by %(amount)s credits again") % change,
            by=["add_credits"],
            remark=_balance(person) if person else "",
            without=_("Save only the other changes"),
        )
        return guard(super().change_view)(request, object_id, *args, **kwargs)

    def save_model(self, request: Any, user: User, form: UserForm, change: bool) -> None:
        super().save_model(request, user, form, change)
        if "is_active" in form.changed_data and not user.is_active:
            people.deactivate(user)
        is_granted = people.grant_allowance(user)
        if "monthly_allowance" in form.changed_data:
            self.message_user(request, people.explain_allowance(user, is_granted=is_granted))
        data = form.cleaned_data
        if amount := data["add_credits"]:
            once_key = str(once.id_for(request))
            note = data["reason"] or NO_REASON
            if ledger.grant(user, amount, note=note, actor=request.user, once_key=once_key):
                audit(request, [user], f"Changed the balance by {amount:+,} credits.")
            if amount > 0:
                done = _("You added %(amount)s credits.") % {"amount": grouped(amount)}
            else:
                done = _("You took back %(amount)s credits.") % {"amount": grouped(-amount)}
            self.message_user(request, f"{done} {_balance(user)}")


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin[Invitation]):
    list_display = ["note", "is_operator", "credits", "invited_by", "created_at", "used_at"]
    list_select_related = ["invited_by"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if request.user.is_superuser else ["is_operator"]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        guard = Guard(
            _("You made this invitation"),
            _("Make another invitation"),
            by=["note", "is_operator", "credits", "monthly_allowance"],
            remark=_("Its link is not shown again. If you did not copy it, delete the invitation."),
        )
        return guard(super().add_view)(request, *args, **kwargs)

    def save_model(self, request: Any, invitation: Invitation, form: Any, change: bool) -> None:
        invitation.invited_by = request.user
        link = invitations.issue(invitation, once.secret(request))
        text = _("Send this link. It works once within a week, and is not shown again: %(link)s")
        self.message_user(request, text % {"link": link}, messages.WARNING)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
