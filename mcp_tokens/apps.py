from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class McpTokensConfig(AppConfig):
    name = "mcp_tokens"
    verbose_name = gettext_lazy("Context server")
