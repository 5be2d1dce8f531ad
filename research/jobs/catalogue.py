"""Which providers this site offers, at what price, and the clients that reach them."""

from functools import cache

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from plumbing.errors import Paused, Refusal
from research import engine_settings
from research.models import Attachment, ProviderSettings
from research.providers import builtin, gemini, own
from research.providers.contract import CREATE_SECONDS, Client, Task
from research.providers.description import Connection, Feature, Kind, Provider, Vendor
from research.providers.registry import PROVIDERS, VENDORS


class UnknownProvider(Refusal):
    code = "unknown_provider"


class NotOffered(Refusal):
    code = "not_supported"


def is_configured(provider: Provider) -> bool:
    if provider.is_simulated:
        return settings.DEMO or not any(settings.VENDOR_KEYS.values())
    return has_key(provider)


def has_key(provider: Provider) -> bool:
    return not provider.vendor.key_names or bool(settings.VENDOR_KEYS[provider.vendor.id])


def reachable() -> list[str]:
    """The ids of the providers that this process can call. Another may have more keys."""
    return [id for id, provider in PROVIDERS.items() if has_key(provider)]


def configured(kind: Kind | None = None) -> list[Provider]:
    return [
        each for each in PROVIDERS.values() if is_configured(each) and kind in (None, each.kind)
    ]


def automatic(kind: Kind) -> list[Provider]:
    """Those that may be chosen for somebody who names none, in order."""
    offered = configured(kind)
    vendors = [each for each in offered if each.may_bill]
    demo = [each for each in offered if each.is_simulated and _prefers_the_demo()]
    return vendors or demo or [each for each in offered if each.runs_here]


def _prefers_the_demo() -> bool:
    return settings.DEMO and not engine_settings.is_set_up()


def named(provider_id: str) -> Provider:
    provider = PROVIDERS.get(provider_id)
    if provider and is_configured(provider):
        return provider
    offered = _("This site offers %(names)s.") % {
        "names": ", ".join(each.id for each in configured())
    }
    if provider is None:
        raise UnknownProvider(_("There is no such provider. %(offered)s") % {"offered": offered})
    if keys := provider.vendor.key_names:
        remedy = _("%(provider)s is not set up: an operator can set %(key)s.") % {
            "provider": provider.id,
            "key": keys[0],
        }
    else:
        remedy = _("%(provider)s is not set up: an operator can serve with --demo.") % {
            "provider": provider.id
        }
    raise UnknownProvider(f"{remedy} {offered}")


def continuing(provider_id: str) -> Provider:
    """For work that began with this provider. The demo needs no key, so its work can go on."""
    return builtin.DEMO if provider_id == builtin.DEMO.id else named(provider_id)


def default_deep() -> Provider:
    return next(each for each in automatic(Kind.BACKGROUND) if not each.is_max)


def deepest() -> Provider:
    if has_key(gemini.DEEP_RESEARCH_MAX):
        return gemini.DEEP_RESEARCH_MAX
    return builtin.DEMO if _prefers_the_demo() else own.MAX


def healthy_quick(after: Provider | None = None) -> list[Provider]:
    quick = automatic(Kind.QUICK)
    later = quick[quick.index(after) + 1 :] if after in quick else quick
    return [each for each in later if not ProviderSettings.of(each).is_paused]


def first_quick() -> Provider:
    if healthy := healthy_quick():
        return healthy[0]
    raise Paused(_("Every quick provider is paused after repeated failures. Try again soon."))


def answerer(provider: Provider) -> Provider:
    """Who answers questions about this provider's reports. A feed scan has no model of its own."""
    if provider.vendor.answer_model or provider.runs_here:
        return continuing(provider.id)
    return next(
        (each for each in configured() if has_model(each) and not each.is_simulated), own.QUICK
    )


def has_model(provider: Provider) -> bool:
    return engine_settings.has_model() if provider.runs_here else bool(provider.vendor.answer_model)


def recipient(provider: Provider) -> Vendor:
    """Who gets the notes that this provider reads, and so whom a consent names."""
    return engine_settings.recipient() if provider.runs_here else provider.vendor


def recipient_name(id: str) -> str:
    present = engine_settings.recipient()
    known = (VENDORS | {present.id: present}).get(id)
    return known.shown_name if known else _("a model server that this site no longer uses")


def require(provider: Provider, feature: Feature) -> None:
    if feature not in provider.features:
        raise NotOffered(
            _("%(provider)s does not offer %(feature)s.")
            % {"provider": provider.shown_label, "feature": _(feature.value)}
        )


def require_room(provider: Provider, attachments: QuerySet[Attachment]) -> None:
    if not provider.runs_here and (other := attachments.filter(mime="").first()):
        raise NotOffered(
            _(
                "%(name)s is not a PDF or a PNG, JPEG, WebP or GIF image, so %(provider)s "
                "cannot take it. Nightbrief's own engine can."
            )
            % {"name": other.name, "provider": provider.shown_label}
        )
    if (limit := provider.max_image_bytes) is None:
        return
    if image := attachments.filter(mime__startswith="image/", size__gt=limit).first():
        raise NotOffered(
            _(
                "%(provider)s takes images of up to %(limit)s MB, and %(name)s is larger. "
                "Attach a smaller one, or choose another provider."
            )
            % {"provider": provider.shown_label, "limit": f"{limit / 10**6:g}", "name": image.name}
        )


def price(provider: Provider, task: Task = Task.RESEARCH) -> int:
    stored = ProviderSettings.of(provider)
    return {Task.PLAN: stored.plan_price, Task.ANSWER: stored.answer_price}.get(task, stored.price)


def has_prices() -> bool:
    """Where nothing costs credits, pages do not speak of them. The demo's price is for show."""
    offered = {each.id for each in configured() if settings.DEMO or not each.is_simulated}
    stored = (row for id, row in ProviderSettings.of_all().items() if id in offered)
    return any(row.price or (row.answer_price and PROVIDERS[row.id].runs_here) for row in stored)


def price_of_reading_everything(provider: Provider) -> int:
    """Fixed, like any price. It sends up to about ten times the text of an ordinary pass."""
    return 10 * price(provider, Task.ANSWER)


def context_url(provider: Provider) -> str:
    """Where this provider can reach the context server. Empty: passages go inline."""
    base = settings.MCP_PUBLIC_URL or (settings.SERVED_URL if provider.is_simulated else "")
    if not base or not provider.is_background or provider.runs_here:
        return ""
    return f"{base.removesuffix('/mcp/context')}/mcp/context"


def client(provider: Provider) -> Client:
    vendor = provider.vendor.id
    connection = Connection(
        base_url=settings.VENDOR_URLS.get(vendor, ""),
        key=settings.VENDOR_KEYS.get(vendor, ""),
        proxy=settings.PROVIDER_PROXY,
        create_seconds=min(settings.CREATE_TIMEOUT_SECONDS, CREATE_SECONDS),
        default_feeds=tuple(settings.DEFAULT_FEEDS),
        allow_private_urls=settings.ALLOW_PRIVATE_URLS,
    )
    return _connect(provider, connection)


@cache
def _connect(provider: Provider, connection: Connection) -> Client:
    assert provider.connect, "the engine has no client"
    return provider.connect(connection)
