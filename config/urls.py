from django.conf import settings
from django.contrib import admin
from django.urls import include, path

from config import api
from credits.views import statement

handler400 = "config.errors.bad_request"
handler500 = "config.errors.server_error"

urlpatterns = [
    path("", include("missions.urls")),
    path("", include("research.urls")),
    path("", include("library.urls")),
    path("", include("sharing.urls")),
    path("", include("assistants.urls")),
    path("", include("vault.urls")),
    path("", include("operations.urls")),
    path("credits/", statement, name="credits"),
    path("accounts/", include("accounts.urls")),
    path("accounts/notifications/", include("notices.urls")),
    path("mission-tokens/", include("mcp_tokens.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls()),
]
if settings.OIDC_ISSUER:
    urlpatterns.append(path("accounts/", include("operations.oidc")))
