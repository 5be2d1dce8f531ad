"""Every setting comes from the environment or from `.env`. See docs/settings.md."""

import math
import secrets
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from research.providers.registry import VENDORS
from vault.secret_files import create_secret

django_stubs_ext.monkeypatch()

env = environ.Env()
if (_env_file := Path(env.str("NIGHTBRIEF_ENV_FILE", ".env"))).is_file():
    env.read_env(_env_file, encoding="utf-8-sig")


def _address(name: str) -> str:
    address: str = env.str(name, "").rstrip("/")
    if address and not address.startswith(("http://", "https://")):
        raise ImproperlyConfigured(f"{name} must start with http:// or https://.")
    return address


def _number(name: str, default: float, kind: type = int) -> Any:
    with suppress(ValueError):
        if 0 <= (number := kind(env.str(name, "") or default)) < math.inf:
            return number
    raise ImproperlyConfigured(f"{name} must be zero or a larger number, such as {default}.")


def _list(name: str, default: str = "") -> list[str]:
    return [item.strip() for item in env.str(name, default).split(",") if item.strip()]


# Files and keys

HERE = Path(__file__).resolve().parent
ASSETS = HERE / "_assets" if (HERE / "_assets").is_dir() else HERE.parent
DATA_DIR = Path(env.str("NIGHTBRIEF_DATA_DIR", "") or platformdirs.user_data_dir("nightbrief"))
DATA_DIR = DATA_DIR.expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
KEYS_DIR = DATA_DIR / "keys"
MASTER_KEY = env.str("NIGHTBRIEF_MASTER_KEY", "")
MASTER_KEY_FILE = Path(env.str("NIGHTBRIEF_MASTER_KEY_FILE", "") or KEYS_DIR / "master.key")
CONTEXT_KEY_FILE = Path(env.str("NIGHTBRIEF_CONTEXT_KEY_FILE", "") or KEYS_DIR / "context.pem")
SECRET_KEY = env.str("SECRET_KEY", "") or create_secret(
    KEYS_DIR / "secret.key", secrets.token_urlsafe(50)
)

# Addresses

DEBUG = env.bool("DEBUG", False)
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "::1"]
SERVED_URL = _address("NIGHTBRIEF_SERVED_URL")
PUBLIC_URL = _address("PUBLIC_URL") or SERVED_URL or "http://127.0.0.1:8000"
MCP_PUBLIC_URL = _address("MCP_PUBLIC_URL")
if MCP_PUBLIC_URL.startswith("http:") and urlsplit(MCP_PUBLIC_URL).hostname not in LOOPBACK_HOSTS:
    raise ImproperlyConfigured("MCP_PUBLIC_URL must be https, because notes travel over it.")
_hosts = [*LOOPBACK_HOSTS, *(urlsplit(url).hostname for url in (PUBLIC_URL, SERVED_URL) if url)]
ALLOWED_HOSTS = [f"[{host}]" if ":" in host else host for host in _hosts if host]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SERVICE_KEY = env.str("SERVICE_KEY", "")
ALLOW_PRIVATE_URLS = env.bool("ALLOW_PRIVATE_URLS", False)

if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Research

_keyed = [vendor for vendor in VENDORS.values() if vendor.key_names]
VENDOR_KEYS = {
    vendor.id: next(filter(None, (env.str(name, "").strip() for name in vendor.key_names)), "")
    for vendor in _keyed
}
VENDOR_URLS = {v.id: _address(f"{v.id.upper()}_BASE_URL") or v.base_url for v in _keyed}
PROVIDER_PROXY = env.str("PROVIDER_PROXY", "")
DEMO = env.bool("NIGHTBRIEF_DEMO", False)
DEEP_RESEARCH_ENABLED = env.bool("DEEP_RESEARCH_ENABLED", True)
GEMINI_DEEP_RESEARCH_AGENT = env.str("GEMINI_DEEP_RESEARCH_AGENT", "deep-research-preview-04-2026")
DAILY_SPEND_CAP: int = _number("DAILY_SPEND_CAP", 10_000)
MAX_RUNNING_JOBS: int = _number("MAX_RUNNING_JOBS", 10)
POLL_SECONDS: float = _number("POLL_SECONDS", 10, float)
JOB_DEADLINE_SECONDS: float = _number("JOB_DEADLINE_SECONDS", 5400, float)
CREATE_TIMEOUT_SECONDS: float = _number("CREATE_TIMEOUT_SECONDS", 120, float)
OPENING_CREDITS: int = _number("OPENING_CREDITS", 5000)
DEFAULT_FEEDS = _list("DEFAULT_FEEDS", "https://news.google.com/rss/search?q={query}")
EXPORT_FONT_DIRS = [Path(folder) for folder in _list("EXPORT_FONT_DIRS")]
CONTEXT_CALLS_PER_MINUTE: int = _number("CONTEXT_CALLS_PER_MINUTE", 120)
CONTEXT_BYTES_PER_TOKEN: int = _number("CONTEXT_BYTES_PER_TOKEN", 2_000_000)

# Retention, in days. Zero keeps for ever.
KEEP_REPORTS_DAYS: int = _number("KEEP_REPORTS_DAYS", 0)
KEEP_RECEIPTS_DAYS: int = _number("KEEP_RECEIPTS_DAYS", 0)
KEEP_REPLIES_DAYS: int = _number("KEEP_REPLIES_DAYS", 90)
KEEP_NOTICES_DAYS: int = _number("KEEP_NOTICES_DAYS", 90)

# Database and workers

_is_web = env.str("NIGHTBRIEF_PROCESS", "") == "web"
_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3"}
_database["NAME"] = DATA_DIR / "nightbrief.sqlite3"
if env.str("DATABASE_URL", ""):
    _database = env.db("DATABASE_URL")
# Under ASGI each request has a thread of its own, so only workers can keep a connection.
_database |= {"CONN_MAX_AGE": 0 if _is_web else 60, "CONN_HEALTH_CHECKS": True}
_options = _database.setdefault("OPTIONS", {})
if "sqlite" in _database["ENGINE"]:
    # IMMEDIATE does the work of row locks. FULL keeps a claim through a power cut.
    _options["transaction_mode"] = "IMMEDIATE"
    _options["timeout"] = 20
    _options["init_command"] = (
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
    )
else:
    _options.setdefault("connect_timeout", 10)
    if _is_web:  # django-q2 forks, which a pool does not survive
        _options["pool"] = {"min_size": 1, "max_size": 16, "timeout": 20}
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CLUSTER_ID = env.str("NIGHTBRIEF_CLUSTER_ID", "")
REDIS_URL = env.str("REDIS_URL", "")
Q_CLUSTER = {
    "name": "nightbrief",
    "workers": max(4, _number("WORKERS", 4)),
    "queue_limit": 1,
    "timeout": 600,
    "retry": 900,
    "max_attempts": 1,
    "ack_failures": True,
    "save_limit": -1,
    "recycle": 5000,
    "catch_up": False,
    "log_level": "WARNING",
    **({"redis": REDIS_URL} if REDIS_URL else {"orm": "default"}),
}

# Django

INSTALLED_APPS = [
    "operations",
    "missions",
    "research",
    "mcp_tokens",
    "notices",
    "vault",
    "credits",
    "accounts",
    "config.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "django_q",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "accounts.middleware.PersonalPages",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
ASGI_APPLICATION = "config.asgi.application"
CONTEXT_ASGI_APPLICATION = "config.asgi.context_application"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "credits.views.balance_in_context",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
# Neither messages nor uploads may be left unencrypted on the server.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = 2**28  # config.asgi sets the limits
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
LANGUAGE_CODE = "en-gb"
TIME_ZONE = env.str("TIME_ZONE", "UTC")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "connect-src": ["'self'"],
        "frame-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

# Sign-in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
SESSION_ENGINE = "accounts.sessions"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

OIDC_ISSUER = _address("OIDC_ISSUER")
OIDC_CREATES_ACCOUNTS = env.bool("OIDC_CREATES_ACCOUNTS", False)
if OIDC_ISSUER:
    if find_spec("allauth") is None:
        raise ImproperlyConfigured('OIDC_ISSUER needs an extra: pip install ".[oidc]"')
    INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    MIDDLEWARE.append("allauth.account.middleware.AccountMiddleware")
    # Browsers apply form-action to the redirect that follows the button, too.
    _issuer_origin = "://".join(urlsplit(OIDC_ISSUER)[:2])
    CONTENT_SECURITY_POLICY["DIRECTIVES"]["form-action"] += [_issuer_origin, "https:"]
    SOCIALACCOUNT_ADAPTER = "operations.oidc.Adapter"
    SOCIALACCOUNT_ONLY = True
    ACCOUNT_EMAIL_VERIFICATION = "none"
    _client = {
        "provider_id": "sso",
        "name": "single sign-on",
        "client_id": env.str("OIDC_CLIENT_ID"),
        "secret": env.str("OIDC_CLIENT_SECRET"),
        "settings": {"server_url": OIDC_ISSUER},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_client], "OAUTH_PKCE_ENABLED": True}}

# Mail and logs

EMAIL_URL = env.str("EMAIL_URL", "")
globals().update(env.email_url_config(EMAIL_URL or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("DEFAULT_FROM_EMAIL", f"nightbrief@{urlsplit(PUBLIC_URL).hostname}")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "config.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s %(message)s",
        }
    },
    "filters": {"unexpected": {"()": "config.logs.Unexpected"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": ["unexpected"]},
        **{
            app: {"level": env.str("LOG_LEVEL", "INFO").upper()}
            for app in ("operations", "missions", "research", "mcp_tokens", "notices", "vault")
        },
    },
}
