"""Which providers this site offers, at what price, and the clients that reach them."""

from functools import cache

from django.conf import settings

from accounts.errors import Paused, Refusal
from research.models import ProviderSettings
from research.providers import builtin, gemini
from research.providers.contract import CREATE_SECONDS, Client, Task
from research.providers.description import Connection, Feature, Kind, Provider
from research.providers.registry import PROVIDERS


class UnknownProvider(Refusal):
    code = "unknown_provider"


class NotOffered(Refusal):
    code = "not_supported"


def is_configured(provider: Provider) -> bool:
    if provider == builtin.DEMO:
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


def named(provider_id: str) -> Provider:
    provider = PROVIDERS.get(provider_id)
    if provider and is_configured(provider):
        return provider
    offered = f"This site offers {', '.join(each.id for each in configured())}."
    if provider is None:
        raise UnknownProvider(f"There is no such provider. {offered}")
    remedy = f"set {keys[0]}" if (keys := provider.vendor.key_names) else "serve with --demo"
    raise UnknownProvider(f"{provider.id} is not set up: an operator can {remedy}. {offered}")


def default_deep() -> Provider:
    standard = [each for each in configured(Kind.BACKGROUND) if each != gemini.DEEP_RESEARCH_MAX]
    return standard[0] if standard else named(gemini.DEEP_RESEARCH.id)


def deepest() -> Provider:
    """Max, for which the demo stands in as long as Gemini has no key."""
    if not has_key(gemini.DEEP_RESEARCH_MAX) and is_configured(builtin.DEMO):
        return builtin.DEMO
    return named(gemini.DEEP_RESEARCH_MAX.id)


def healthy_quick(after: Provider | None = None) -> list[Provider]:
    quick = configured(Kind.QUICK)
    later = quick[quick.index(after) + 1 :] if after in quick else quick
    return [each for each in later if not ProviderSettings.of(each).is_paused]


def first_quick() -> Provider:
    if healthy := healthy_quick():
        return healthy[0]
    if configured(Kind.QUICK):
        raise Paused("Every quick provider is paused after repeated failures. Try again soon.")
    raise Paused("No quick provider is set up. An operator can add a provider's API key.")


def answerer(provider: Provider) -> Provider:
    """Who answers questions about this provider's reports. A feed scan has no model of its own."""
    if provider.vendor.answer_model:
        return named(provider.id)
    with_models = [each for each in configured() if each.vendor.answer_model]
    return min(with_models, key=lambda each: each == builtin.DEMO)


def require(provider: Provider, feature: Feature) -> None:
    if feature not in provider.features:
        raise NotOffered(f"{provider.label} does not offer {feature}.")


def price(provider: Provider, task: Task = Task.RESEARCH) -> int:
    stored = ProviderSettings.of(provider)
    return {Task.PLAN: stored.plan_price, Task.ANSWER: stored.answer_price}.get(task, stored.price)


def context_url(provider: Provider) -> str:
    """Where this provider can reach the context server. Empty: passages go inline."""
    base = settings.MCP_PUBLIC_URL or (settings.SERVED_URL if provider == builtin.DEMO else "")
    if not base or not provider.is_background:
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
    return provider.connect(connection)
