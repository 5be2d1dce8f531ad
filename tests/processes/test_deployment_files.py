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

    assert web["volumes"] == ["data:/data", "context-key:/context"]
    assert context["volumes"] == ["context-key:/context:ro"]
    assert "env_file" not in context
    assert [name for name in context["environment"] if "KEY" in name] == [
        "NIGHTBRIEF_CONTEXT_KEY_FILE"
    ]
