"""Translating the names that admin derives from apps, models and fields.

Marking each where it is declared would take a migration for every owned model.
"""

from typing import Any

from django.db.models import Model
from django.utils.translation import gettext_lazy, gettext_noop, override

NAMES = {
    *(gettext_noop("Missions"), gettext_noop("Research"), gettext_noop("Vault")),
    *(gettext_noop("mission"), gettext_noop("missions"), gettext_noop("run"), gettext_noop("runs")),
    *(gettext_noop("consent"), gettext_noop("consents")),
    *(gettext_noop("audit row"), gettext_noop("audit rows")),
    gettext_noop("at"),
    gettext_noop("created at"),
    gettext_noop("depth"),
    gettext_noop("expires at"),
    gettext_noop("failures in a row"),
    gettext_noop("fell back"),
    gettext_noop("mission id"),
    gettext_noop("mode"),
    gettext_noop("outcome"),
    gettext_noop("owner"),
    gettext_noop("pause reason"),
    gettext_noop("recipient"),
    gettext_noop("remark"),
    gettext_noop("revoked at"),
    gettext_noop("state"),
    gettext_noop("status"),
    gettext_noop("tool"),
    gettext_noop("wording version"),
}


def translate(model: type[Model]) -> None:
    with override(None):
        _translate(model._meta, "verbose_name_plural")
        for named in (model._meta.app_config, model._meta, *model._meta.fields):
            _translate(named, "verbose_name")


def _translate(named: Any, attribute: str) -> None:
    if (name := str(getattr(named, attribute))) in NAMES:
        setattr(named, attribute, gettext_lazy(name))
