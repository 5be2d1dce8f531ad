from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from notices import channels
from notices.models import Channel, Delivery
from plumbing import once
from plumbing.edits import KeepsLaterChanges
from plumbing.forms import Form, bound
from plumbing.once import DOUBLE_CLICK
from plumbing.repeats import Guard


class ChoicesForm(KeepsLaterChanges, Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        required=False,
        max_length=60,
        help_text=gettext_lazy("For you to tell it by."),
    )
    daily = forms.BooleanField(
        label=gettext_lazy("One digest at 07:00, instead of a message for each run"), required=False
    )
    only_changes = forms.BooleanField(
        label=gettext_lazy(
            "Stay silent when a run finds no change, or none that a column alerts on"
        ),
        required=False,
    )
    names_missions = forms.BooleanField(
        label=gettext_lazy("Name the mission, which tells this service its title"), required=False
    )
    with_findings = forms.BooleanField(
        label=gettext_lazy("Send the findings themselves, with the mission's title"),
        required=False,
        help_text=gettext_lazy(
            "This service can then read them. A run that drew on your notes never sends any."
        ),
    )


class ChannelForm(ChoicesForm):
    address = forms.CharField(
        label=gettext_lazy("Address"),
        max_length=2000,
        help_text=gettext_lazy(
            "An email address, a webhook's https:// address, or an Apprise address such as "
            "slack://… or ntfy://topic."
        ),
    )
    field_order = ["address"]


def notifications(request: SignedIn) -> HttpResponse:
    form = ChannelForm(*bound(request))
    if form.is_valid():
        with form.attempt():
            data = form.cleaned_data
            once.make(
                request, Channel, lambda id: channels.add_channel(request.user, id=id, **data)
            )
            return redirect("notifications")
    log = Delivery.objects.filter(notice__owner=request.user).select_related("notice", "channel")
    context = {
        "form": form,
        "channels": Channel.objects.filter(owner=request.user).order_by("created_at"),
        "log": log.order_by("-pk")[:50],
    }
    return render(request, "notices/notifications.html", context)


def edit(request: SignedIn, channel_id: UUID) -> HttpResponse:
    channel = Channel.access(request.user, channel_id)
    stored = {name: getattr(channel, name) for name in ChoicesForm.base_fields}
    form = ChoicesForm(*bound(request), initial=stored)
    if form.is_valid():
        channels.change_channel(channel, **form.cleaned_data)
        return redirect("notifications")
    return render(request, "notices/channel.html", {"form": form, "channel": channel})


@require_POST
@Guard(
    gettext_lazy("You sent a test to this address"),
    gettext_lazy("Send another test"),
    by=(),
    within=DOUBLE_CLICK,
)
def test(request: SignedIn, channel_id: UUID) -> HttpResponse:
    delivery = channels.send_test(Channel.access(request.user, channel_id), id=once.id_for(request))
    if delivery.state == Delivery.State.SENT:
        messages.success(request, _("The test is sent."))
    elif not delivery.problem:
        messages.info(request, _("The test is on its way. The delivery log shows how it ends."))
    elif delivery.state == Delivery.State.UNSURE:
        messages.warning(
            request, _("The test may not have arrived. %(problem)s") % {"problem": delivery.problem}
        )
    else:
        said = [_("The test did not get through."), delivery.problem]
        if delivery.state == Delivery.State.PENDING:
            said.append(_("It will be tried again."))
        messages.error(request, " ".join(said))
    return redirect("notifications")


@require_POST
def switch_on(request: SignedIn, channel_id: UUID) -> HttpResponse:
    channels.switch_on(Channel.access(request.user, channel_id))
    messages.success(request, _("The address is switched on. What it has missed is not sent."))
    return redirect("notifications")


@require_POST
def remove(request: SignedIn, channel_id: UUID) -> HttpResponse:
    Channel.access(request.user, channel_id).delete()
    return redirect("notifications")
