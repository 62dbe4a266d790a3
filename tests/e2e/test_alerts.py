"""The alert rules in examples/prometheus."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml
from harness import PATIENCE
from prometheus_client.parser import text_string_to_metric_families

FOLDER = Path(__file__).parents[2] / "examples/prometheus"
RULES = [rule for group in yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"] for rule in group["rules"]]


@pytest.mark.parametrize("words", ["check rules --lint-fatal alerts.yaml", "test rules alerts_test.yaml"])
def test_promtool_is_content(words):
    done = subprocess.run(["promtool", *words.split()], cwd=FOLDER, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_rule_has_a_test_in_which_it_fires():
    tests = yaml.safe_load((FOLDER / "alerts_test.yaml").read_text())["tests"]
    fired = {case["alertname"] for test in tests for case in test["alert_rule_test"] if case.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in RULES}


def test_a_sidecar_exports_every_series_that_the_rules_select_before_its_first_call(rig):
    page = rig.proxy(rig.backend(), fallback=[{"static": {"body": "none"}}]).admin.call(target="/metrics").body
    samples = [sample for family in text_string_to_metric_families(page.decode()) for sample in family.samples]
    for rule in RULES:
        selectors = re.findall(r"(ballast_\w+)(\{.*?\})?", rule["expr"])
        assert selectors
        for name, matchers in selectors:
            labels = {("dependency", "inventory"), *re.findall(r'(\w+)="(.*?)"', matchers)}
            assert any(sample.name == name and labels <= sample.labels.items() for sample in samples), (name, labels)
