"""Every provider. Quick providers are auto-routed in this order."""

from research.providers import anthropic, builtin, gemini, openai, own, perplexity

PROVIDERS = {
    provider.id: provider
    for provider in (
        gemini.DEEP_RESEARCH,
        gemini.DEEP_RESEARCH_MAX,
        openai.DEEP_RESEARCH,
        builtin.DEMO,
        perplexity.SONAR,
        gemini.GROUNDING,
        openai.RESPONSES,
        anthropic.WEB_SEARCH,
        builtin.FEEDS,
        own.STANDARD,
        own.QUICK,
        own.MAX,
    )
}
VENDORS = {provider.vendor.id: provider.vendor for provider in PROVIDERS.values()}
