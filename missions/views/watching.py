"""What a mission watches: its pages, the parts of them that count, and the forms for them."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from filetext.pages import view_of
from missions import editing
from missions.forms.product_form import ProductForm
from missions.forms.watch_form import WatchForm
from missions.models import Mission, Run
from missions.tracking import confirming, picking
from missions.tracking import editing as tracking
from missions.views.frame import header
from plumbing import once
from plumbing.errors import Conflict, NotFound
from plumbing.forms import bound
from plumbing.repeats import Guard
from research.tracking import watched
from research.tracking.looking import EDITION
from research.tracking.parts import Part
from research.worker import copies

ACTIONS = {
    "only": gettext_lazy("Watch only this part"),
    "ignore": gettext_lazy("Ignore it"),
    "tell": gettext_lazy("Tell me about it"),
}


@Guard(
    gettext_lazy("You began to track this product"), gettext_lazy("Track it again"), by=["pages"]
)
def product(request: SignedIn) -> HttpResponse:
    return _new(request, ProductForm, "missions/product.html")


@Guard(gettext_lazy("You began to watch this page"), gettext_lazy("Watch it again"), by=["pages"])
def new(request: SignedIn) -> HttpResponse:
    return _new(request, WatchForm, "missions/watch.html")


def edit(request: SignedIn, mission: Mission) -> HttpResponse:
    form = WatchForm(mission, *bound(request))
    if form.is_valid():
        with form.attempt():
            editing.save(form.fill(), at_most=0)  # it may have gained research in another tab
            return redirect(mission)
    return render(request, "missions/watch.html", {"form": form})


def _new(request: SignedIn, kind: type[ProductForm | WatchForm], template: str) -> HttpResponse:
    form = kind(Mission.blank(request.user), *bound(request))

    def create(id: UUID) -> Mission:
        form.mission.pk = id  # before anything is sealed under it
        editing.save(form.fill())
        editing.start(form.mission, run_now=True)
        return form.mission

    if form.is_valid():
        with form.attempt():
            return redirect(once.make(request, Mission, create))
    return render(request, template, {"form": form})


def pages(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    brief, names = mission.brief, watched.names_of(mission.brief.pages)
    page = Paginator(brief.pages, 50).get_page(request.GET.get("page"))
    last = confirming.latest_run(mission)
    causes = {e.name: e.cause for e in last.findings.unread} if last and last.findings else {}
    rows = [
        {
            "name": names[entry],
            "copy": copy,
            "cause": causes.get(names[entry]),
            "parts": [each for each in brief.parts if each.page == watched.key_of(entry)],
        }
        for entry, copy in copies.of_pages(mission.owner_id, mission.pk, page).items()
    ]
    shown = {*map(watched.key_of, page)}
    asked = confirming.still_open(
        mission, [e for e in confirming.asked_by(last) if e.page in shown]
    )
    context = {"tab": "pages", "page": page, "rows": rows, "last": last, "asked": [*asked.items()]}
    return render(request, "missions/pages.html", header(mission) | context)


def copy(request: SignedIn, mission_id: UUID, copy_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    stored = copies.of_pages(mission.owner_id, mission.pk, mission.brief.pages).items()
    entry, row = next((each for each in stored if each[1] and each[1].pk == copy_id), ("", None))
    if row is None or (document := row.document) is None:
        raise NotFound
    view, key = view_of(document.page), watched.key_of(entry)
    if request.method == "POST":
        if "afresh" in request.POST:
            confirming.discard_copy(mission, key, row)
            messages.success(request, _("The next run saves a new first copy of that page."))
            return redirect("watched_pages", mission.pk)
        boxes = {str(number): number for number in range(len(view.boxes))}
        box, action = boxes.get(request.POST.get("box", "")), request.POST.get("action")
        if box is None or action not in ACTIONS or request.POST.get("version") != row.stamp.text:
            raise Conflict(_("A newer copy was saved after you opened this one. Load it again."))
        chosen = [picking.part_at(view, key, box, is_told=action != "ignore")]
        rest = [Part(key, "", is_told=False)] if action == "only" and box else []
        tracking.choose_parts(mission, key, [*rest, *chosen], only=action == "only")
        messages.success(request, _said(chosen[0]))
        following = "tell" if action == "only" else action
        return redirect(f"{request.path}?action={following}")
    parts = [each for each in mission.brief.parts if each.page == key]
    action = request.GET.get("action")
    context = {
        "tab": "pages",
        "name": watched.names_of(mission.brief.pages)[entry],
        "document": document,
        "version": row.stamp.text,
        "can_pick": row.stamp.edition == EDITION,
        "parts": parts,
        "drawn": picking.drawn(view, parts),
        "actions": ACTIONS,
        "action": action if action in ACTIONS else "only",
    }
    return render(request, "missions/copy.html", header(mission) | context)


@require_POST
def undo_part(request: SignedIn, mission_id: UUID) -> HttpResponse:
    mission = Mission.access(request.user, mission_id)
    tracking.undo_part(mission, request.POST.get("page", ""), request.POST.get("place", ""))
    return redirect("watched_pages", mission.pk)


@require_POST
def sort_change(request: SignedIn, run_id: UUID) -> HttpResponse:
    """Moves the part in which a change was seen between "ignore" and "tell me"."""
    run = Run.access(request.user, run_id)
    changes = (*run.findings.tracked, *run.findings.minor) if run.findings else ()
    wanted = request.POST.get("page"), request.POST.get("place")
    if (
        change := next((c for c in changes if c.place and (c.page, c.place) == wanted), None)
    ) is None:
        raise NotFound
    name = (change.new or change.old)[: picking.LONGEST_NAME]
    part = Part(change.page, change.place, "tell" in request.POST, name, change.peers)
    tracking.choose_parts(run.mission, change.page, [part])
    messages.success(request, _said(part))
    return redirect(run)


@require_POST
def answer(request: SignedIn, run_id: UUID) -> HttpResponse:
    """To the run's question whether what it saw is the page."""
    run = Run.access(request.user, run_id)
    wanted = request.POST.getlist("page")
    if not (seen := [each for each in confirming.asked_by(run) if each.page in wanted]):
        raise NotFound
    if "browser" in request.POST:
        confirming.read_in_browser(run.mission, seen[0])
        messages.success(request, _("The next run reads that page in a browser."))
    elif "afresh" in request.POST:
        confirming.reject_copy(run.mission, seen[0])
        messages.success(request, _("The next run saves a new first copy of that page."))
    else:
        confirming.confirm_pages(run.mission, seen)
        said = _("Confirmed. That counts from the next run on, and you can undo it under Pages.")
        messages.success(request, said)
    if "listed" in request.POST:
        return redirect("watched_pages", run.mission_id)
    return redirect(run.mission)


def _said(part: Part) -> str:
    """A message is kept in the clear, so it quotes nothing."""
    if part.is_told:
        return _(
            "From the next run on, you are told when that part changes. You can undo this under "
            "Pages."
        )
    return _("From the next run on, changes in that part are minor. You can undo this under Pages.")
