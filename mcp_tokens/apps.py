from django.apps import AppConfig


class McpTokensConfig(AppConfig):
    name = "mcp_tokens"
    verbose_name = "Context server"
