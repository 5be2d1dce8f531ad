"""Every setting comes from the environment or from `.env`. See docs/settings.md."""

import os
import secrets
import time
import zoneinfo
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from environ import Env

from config import environment as env
from language import models as small_models
from research.engine.sources.catalogue import LISTINGS
from research.providers import gemini
from research.providers.registry import VENDORS
from vault.secret_files import create_secret

django_stubs_ext.monkeypatch()
SET_BY_ENVIRONMENT = frozenset(os.environ)  # these win over the file
ENV_FILE, ENV_READ_AT = env.read_file(), time.time()

# Files and keys

HERE = Path(__file__).resolve().parent
ASSETS = HERE / "_assets" if (HERE / "_assets").is_dir() else HERE.parent
DATA_DIR = Path(env.text("NIGHTBRIEF_DATA_DIR") or platformdirs.user_data_dir("nightbrief"))
DATA_DIR = DATA_DIR.expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
KEYS_DIR = DATA_DIR / "keys"
MASTER_KEY = env.text("NIGHTBRIEF_MASTER_KEY")
MASTER_KEY_FILE = Path(env.text("NIGHTBRIEF_MASTER_KEY_FILE") or KEYS_DIR / "master.key")
CONTEXT_KEY_FILE = Path(env.text("NIGHTBRIEF_CONTEXT_KEY_FILE") or KEYS_DIR / "context.pem")
SECRET_KEY = env.text("SECRET_KEY") or create_secret(
    KEYS_DIR / "secret.key", secrets.token_urlsafe(50)
)

MODELS_DIR = Path(env.text("MODELS_DIR") or platformdirs.user_cache_path("nightbrief") / "models")
MODELS_DIR = MODELS_DIR.expanduser().absolute()
MODELS_DOWNLOAD = env.flag("MODELS_DOWNLOAD", True)
small_models.configure(MODELS_DIR, DATA_DIR / "run", download=MODELS_DOWNLOAD)

# Addresses

DEBUG = env.flag("DEBUG", False)
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "::1"]
SERVED_URL = env.address("NIGHTBRIEF_SERVED_URL")
PUBLIC_URL = env.address("PUBLIC_URL") or SERVED_URL or "http://127.0.0.1:8000"
MCP_PUBLIC_URL = env.address("MCP_PUBLIC_URL")
if MCP_PUBLIC_URL.startswith("http:") and urlsplit(MCP_PUBLIC_URL).hostname not in LOOPBACK_HOSTS:
    raise ImproperlyConfigured("MCP_PUBLIC_URL must be https, because notes travel over it.")
_hosts = [*LOOPBACK_HOSTS, *(urlsplit(url).hostname for url in (PUBLIC_URL, SERVED_URL) if url)]
ALLOWED_HOSTS = [f"[{host}]" if ":" in host else host for host in _hosts if host]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SERVICE_KEY = env.text("SERVICE_KEY")
ALLOW_PRIVATE_URLS = env.flag("ALLOW_PRIVATE_URLS", False)

if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# Either can lock the operator's other sites out for a year, so Django must not urge them.
SECURE_HSTS_INCLUDE_SUBDOMAINS = env.flag("HSTS_INCLUDE_SUBDOMAINS", False)
SECURE_HSTS_PRELOAD = env.flag("HSTS_PRELOAD", False)
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
if SECURE_HSTS_PRELOAD and not SECURE_HSTS_INCLUDE_SUBDOMAINS:
    raise ImproperlyConfigured("HSTS_PRELOAD needs HSTS_INCLUDE_SUBDOMAINS, as browsers demand.")

# Research

_keyed = [vendor for vendor in VENDORS.values() if vendor.key_names]
VENDOR_KEYS = {
    vendor.id: next(filter(None, (env.text(name) for name in vendor.key_names)), "")
    for vendor in _keyed
}
VENDOR_URLS = {v.id: env.address(f"{v.id.upper()}_BASE_URL") or v.base_url for v in _keyed}
PROVIDER_PROXY = env.text("PROVIDER_PROXY")
DEMO = env.flag("NIGHTBRIEF_DEMO", False)
DEEP_RESEARCH_ENABLED = env.flag("DEEP_RESEARCH_ENABLED", True)
_agents = [gemini.DEEP_RESEARCH.model, gemini.DEEP_RESEARCH_MAX.model]
GEMINI_DEEP_RESEARCH_AGENT = env.choice("GEMINI_DEEP_RESEARCH_AGENT", _agents[0], _agents)
DAILY_SPEND_CAP: int = env.number("DAILY_SPEND_CAP", 10_000)
DAILY_TOKENS_PER_USER: int = env.number("DAILY_TOKENS_PER_USER", 1_000_000)
DAILY_TOKENS_PER_SITE: int = env.number("DAILY_TOKENS_PER_SITE", 5_000_000)
DAILY_SEARCHES_PER_USER: int = env.number("DAILY_SEARCHES_PER_USER", 300)
DAILY_SEARCHES_PER_SITE: int = env.number("DAILY_SEARCHES_PER_SITE", 1500)
DAILY_FREE_JOBS_PER_USER: int = env.number("DAILY_FREE_JOBS_PER_USER", 20)
DAILY_FREE_JOBS_PER_SITE: int = env.number("DAILY_FREE_JOBS_PER_SITE", 50)
DAILY_CREDITS_PER_ASSISTANT: int = env.number("DAILY_CREDITS_PER_ASSISTANT", 2000)
MAX_RUNNING_JOBS: int = env.number("MAX_RUNNING_JOBS", 10)
POLL_SECONDS: float = env.number("POLL_SECONDS", 10, float)
JOB_DEADLINE_SECONDS: float = env.number("JOB_DEADLINE_SECONDS", 5400, float)
CREATE_TIMEOUT_SECONDS: float = env.number("CREATE_TIMEOUT_SECONDS", 120, float)
OPENING_CREDITS: int = env.number("OPENING_CREDITS", 5000)
DEFAULT_FEEDS = env.items("DEFAULT_FEEDS")
EXPORT_FONT_DIRS = [Path(folder) for folder in env.items("EXPORT_FONT_DIRS")]
CONTEXT_CALLS_PER_MINUTE: int = env.number("CONTEXT_CALLS_PER_MINUTE", 120)
CONTEXT_BYTES_PER_TOKEN: int = env.number("CONTEXT_BYTES_PER_TOKEN", 2_000_000)

# The engine

LLM_BASE_URL = env.address("LLM_BASE_URL")
LLM_MODEL = env.text("LLM_MODEL")
LLM_API_KEY = env.text("LLM_API_KEY")
LLM_CONTEXT_TOKENS: int = env.number("LLM_CONTEXT_TOKENS", 0)
LLM_IS_LOCAL = env.flag("LLM_IS_LOCAL", False)
LLM_DRIVES = env.choice("LLM_DRIVES", "auto", ("auto", "always", "never"))
LLM_CONCURRENCY: int = env.number("LLM_CONCURRENCY", 2)
SEARCH_SOURCES = env.choices("SEARCH_SOURCES", LISTINGS)
SOURCE_URLS = {id: env.address(s.url_setting) or s.default_url for id, s in LISTINGS.items()}
SOURCE_KEYS = {id: s.key_setting and env.text(s.key_setting) for id, s in LISTINGS.items()}
ENGINE_CONTACT = env.text("ENGINE_CONTACT")
BROWSER_PATH = env.text("BROWSER_PATH")
# The usual ports of Ollama, llama.cpp, LM Studio and SearXNG.
_usual = ",".join(f"http://127.0.0.1:{port}" for port in (11434, 8080, 1234, 8888))
LOCAL_SERVERS = env.items("LOCAL_SERVERS", _usual)

# Retention, in days. Zero keeps for ever.
KEEP_REPORTS_DAYS: int = env.number("KEEP_REPORTS_DAYS", 0)
KEEP_RECEIPTS_DAYS: int = env.number("KEEP_RECEIPTS_DAYS", 0)
KEEP_REPLIES_DAYS: int = env.number("KEEP_REPLIES_DAYS", 90)
KEEP_NOTICES_DAYS: int = env.number("KEEP_NOTICES_DAYS", 90)

# Database and workers

_is_web = env.text("NIGHTBRIEF_PROCESS") == "web"
_database: dict[str, Any] = env.url(
    "DATABASE_URL",
    Env.db_url_config,
    ["postgres", "postgresql", "psql", "pgsql", "sqlite"],
    "postgres://user:password@host/name",
) or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "nightbrief.sqlite3"}
# Under ASGI each request has a thread of its own, so only workers can keep a connection.
WORKER_CONN_MAX_AGE = 60
_database |= {"CONN_MAX_AGE": 0 if _is_web else WORKER_CONN_MAX_AGE, "CONN_HEALTH_CHECKS": True}
_options = _database.setdefault("OPTIONS", {})
if "sqlite" in _database["ENGINE"]:
    # IMMEDIATE does the work of row locks. FULL keeps a claim through a power cut.
    _options["transaction_mode"] = "IMMEDIATE"
    _options["timeout"] = 20
    _options["init_command"] = (
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
        "PRAGMA journal_size_limit=16000000"
    )
else:
    _options.setdefault("connect_timeout", 10)
    if _is_web:  # django-q2 forks, which a pool does not survive
        _options["pool"] = {"min_size": 1, "max_size": 16, "timeout": 20}
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CONTEXT_PGPASS_FILE = env.text("CONTEXT_PGPASS_FILE")

REDIS_URL = env.text("REDIS_URL")
if REDIS_URL:
    env.require_extra("REDIS_URL", "redis", "redis")
Q_CLUSTER = {
    "name": "nightbrief",
    "workers": max(4, env.number("WORKERS", 4)),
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
    "assistants",
    "sharing",
    "library",
    "missions",
    "research",
    "mcp_tokens",
    "notices",
    "vault",
    "credits",
    "accounts",
    "plumbing.apps.PlumbingConfig",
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
    "plumbing.stack.middleware",
    "csp.middleware.CSPMiddleware",
    "assistants.popups.KeepsOpener",
    "plumbing.outages.NotesWrites",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "accounts.languages.ChosenLanguage",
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
                "research.views.prices_in_context",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "plumbing.once",
                "credits.wording",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
# Neither messages nor uploads may be left unencrypted on the server.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
FILE_UPLOAD_HANDLERS = ["plumbing.uploads.UploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = 2**28  # config.asgi sets the limits
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("de", "Deutsch")]
LOCALE_PATHS = [HERE / "locale"]
FORMAT_MODULE_PATH = "config.formats"
TIME_ZONE = "UTC"
if env.text("TIME_ZONE"):  # listing the zones takes a while
    _zones = zoneinfo.available_timezones()
    TIME_ZONE = env.choice("TIME_ZONE", "UTC", _zones, "a zone such as Europe/Berlin")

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

OIDC_ISSUER = env.address("OIDC_ISSUER")
OIDC_CREATES_ACCOUNTS = env.flag("OIDC_CREATES_ACCOUNTS", False)
if OIDC_ISSUER:
    env.require_extra("OIDC_ISSUER", "oidc", "allauth")
    if not (env.text("OIDC_CLIENT_ID") and env.text("OIDC_CLIENT_SECRET")):
        raise ImproperlyConfigured("OIDC_ISSUER needs OIDC_CLIENT_ID and OIDC_CLIENT_SECRET.")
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
        "client_id": env.text("OIDC_CLIENT_ID"),
        "secret": env.text("OIDC_CLIENT_SECRET"),
        "settings": {"server_url": OIDC_ISSUER},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_client], "OAUTH_PKCE_ENABLED": True}}

# Mail and logs

EMAIL_URL = env.text("EMAIL_URL")
globals().update(
    env.url("EMAIL_URL", Env.email_url_config, Env.EMAIL_SCHEMES, "smtp+tls://user:password@host")
    or Env.email_url_config("dummymail://")
)
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.text("DEFAULT_FROM_EMAIL", f"nightbrief@{urlsplit(PUBLIC_URL).hostname}")

_level = env.choice("LOG_LEVEL", "INFO", ["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"])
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
        **{app: {"level": _level} for app in INSTALLED_APPS[: INSTALLED_APPS.index("credits")]},
        "language": {"level": _level},
    },
}
