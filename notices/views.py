from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts import once
from accounts.forms import Form, bound
from accounts.middleware import SignedIn
from notices import channels
from notices.models import Channel, Delivery


class ChannelForm(Form):
    address = forms.CharField(
        max_length=2000,
        help_text="An email address, or an Apprise address such as slack://…, ntfy://topic or jsons://host/hook.",
    )
    daily = forms.BooleanField(
        label="One digest at 07:00, instead of a message for each run", required=False
    )
    only_changes = forms.BooleanField(
        label="Stay silent when a run finds no change", required=False
    )
    names_missions = forms.BooleanField(
        label="Name the mission, which tells this service its title", required=False
    )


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


@require_POST
def test(request: SignedIn, channel_id: UUID) -> HttpResponse:
    delivery = channels.send_test(Channel.access(request.user, channel_id))
    if delivery.problem:
        messages.error(request, f"The test did not get through. {delivery.problem}")
    else:
        messages.success(request, "The test is sent.")
    return redirect("notifications")


@require_POST
def remove(request: SignedIn, channel_id: UUID) -> HttpResponse:
    Channel.access(request.user, channel_id).delete()
    return redirect("notifications")
