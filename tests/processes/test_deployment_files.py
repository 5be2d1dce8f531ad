import re
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

pytestmark = pytest.mark.processes

ROOT = Path(__file__).parents[2]


def read(name):
    return yaml.safe_load((ROOT / name).read_text())


def test_every_metric_in_the_alert_rules_is_served(site, ada):
    site.serve("--no-workers", SERVICE_KEY="for-prometheus")
    page = site.http.get("/metrics", headers={"Authorization": "Bearer for-prometheus"}).text
    served = {each.name for f in text_string_to_metric_families(page) for each in f.samples}

    (group,) = read("deploy/alerts.yml")["groups"]
    named = set(re.findall(r"nightbrief_\w+", " ".join(rule["expr"] for rule in group["rules"])))

    assert named
    assert named <= served


def test_compose_keeps_the_master_key_and_provider_keys_from_the_context_server():
    services = read("compose.yaml")["services"]
    web, context = services["web"], services["context"]

    assert web["volumes"] == ["data:/data", "context-key:/context", "models:/models"]
    assert context["volumes"] == ["context-key:/context:ro", "models:/models:ro"]
    assert "env_file" not in context
    assert "POSTGRES_PASSWORD" not in str(context)
    assert context["environment"]["PGPASSFILE"] == web["environment"]["CONTEXT_PGPASS_FILE"]
    assert [name for name in context["environment"] if "KEY" in name] == [
        "NIGHTBRIEF_CONTEXT_KEY_FILE"
    ]


@pytest.mark.parametrize("name", ["searxng", "ollama"])
def test_the_engines_servers_are_optional_unpublished_and_get_none_of_our_keys(name):
    service = read("compose.yaml")["services"][name]

    assert service["profiles"] == [name]
    assert not {"ports", "network_mode", "env_file"} & set(service)


def test_the_bundled_searxng_answers_json_without_a_limiter_or_a_committed_secret():
    service, settings = read("compose.yaml")["services"]["searxng"], read("deploy/searxng.yml")

    assert service["volumes"] == ["./deploy/searxng.yml:/etc/searxng/settings.yml:ro"]
    assert "json" in settings["search"]["formats"]
    assert settings["server"]["limiter"] is False
    assert "secret_key" not in settings["server"]
    assert service["environment"]["SEARXNG_SECRET"].startswith("${SEARXNG_SECRET:-")


def test_the_bundled_ollama_keeps_its_models_and_relays_nothing_to_a_cloud():
    compose = read("compose.yaml")
    service = compose["services"]["ollama"]

    assert service["environment"] == {"OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "16384"}
    assert service["volumes"][0].split(":")[0] in compose["volumes"]
