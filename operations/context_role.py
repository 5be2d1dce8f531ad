"""A PostgreSQL role for the context server, which faces the internet.

With the site's own role, whoever broke into that server could replace a password hash, sign in,
and read everything. This one can do only what a call to the server needs.
"""

import secrets
from pathlib import Path

from django.db import ProgrammingError, connection, transaction

from plumbing.errors import SetupProblem
from vault.secret_files import create_secret

PRIVILEGES = {
    # Whether a token stands, and counting its calls
    "mcp_tokens_token": "SELECT, UPDATE (window_started_at, calls_in_window, bytes_sent)",
    "vault_consent": "SELECT (id, owner_id, revoked_at, expires_at)",
    "accounts_user": "SELECT (id, is_active, is_staff, language, browser_language)",
    "accounts_user_groups": "SELECT",
    "accounts_site": "SELECT (id, context_access_enabled, private_group_id)",
    # Reading. A record opens only with a key from a grant.
    "vault_grant": "SELECT",
    "vault_consent_collections": "SELECT",
    "vault_record": "SELECT",
    "vault_keycheck": "SELECT",
    "vault_userkey": "SELECT (master_id)",
    # Receipts, metrics, and telling the operators of a violation
    "vault_auditrow": "INSERT",
    "accounts_counter": "SELECT, INSERT, UPDATE (value)",
    "notices_channel": "SELECT",
    "notices_notice": "SELECT, INSERT",
    "notices_delivery": "SELECT (id), INSERT",
}


def install(password_file: Path) -> None:
    """Make or update the role `DATABASE_context`, whose password is kept as libpq reads it."""
    if connection.vendor != "postgresql":
        raise SetupProblem("CONTEXT_PGPASS_FILE needs PostgreSQL, since SQLite has no roles.")
    name = f"{connection.settings_dict['NAME']}_context"
    line = create_secret(password_file, f"*:*:*:*:{secrets.token_urlsafe(32)}")
    try:
        with transaction.atomic():
            _grant(name, line.rpartition(":")[2])
    except ProgrammingError as error:
        raise SetupProblem(
            f"The role {name} could not be set up ({str(error).splitlines()[0]}). With "
            "CONTEXT_PGPASS_FILE, the user in DATABASE_URL needs CREATEROLE."
        ) from None


def _grant(name: str, password: str) -> None:
    from psycopg import sql  # a site on SQLite is spared its memory

    role = sql.Identifier(name).as_string()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [name])
        verb = "ALTER" if cursor.fetchone() else "CREATE"
        # Hashed here, so that the server's log cannot hold the password.
        hashed = connection.connection.pgconn.encrypt_password(password.encode(), name.encode())
        cursor.execute(f"{verb} ROLE {role} LOGIN PASSWORD {sql.quote(hashed.decode())}")
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"REVOKE ALL ON {connection.ops.quote_name(table)} FROM {role}")
        for table, privileges in PRIVILEGES.items():
            cursor.execute(f"GRANT {privileges} ON {table} TO {role}")
