"""The JSON Schema, judged by a validator that is not ours."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[2]


@pytest.fixture
def validator(rig):
    schema = json.loads(rig.ballast("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_every_example_is_valid(validator):
    # Scenarios, drills and alert rules are other kinds of file, and have tests of their own.
    examples = [path.read_text() for path in ROOT.glob("examples/**/*.yaml")
                if path.parent.name not in ("scenarios", "drills", "prometheus")]
    for page in {ROOT / "README.md", *ROOT.glob("docs/*.md")} - {ROOT / "docs/simulate.md", ROOT / "docs/drill.md"}:
        examples += re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    assert len(examples) > 10
    for example in examples:
        validator.validate(yaml.safe_load(example))


def test_wrong_keys_and_shapes_are_not(validator):
    def accepts(keys):
        return validator.is_valid(yaml.safe_load(f"dependencies: {{a: {{{keys}}}}}"))

    assert accepts("timeout: 'off', retry: {attempts: '${TRIES}'}, bulkhead: {limit: adaptive}, breaker: false")
    for keys in ["timout: 1s", "timeout: 50", "retry: {attempts: many}", "retry: {jitter: some}", "protocol: http3",
                 "routes: [{listen: a}]", "breaker: {failure_rate: 0.5}", "fallback: [static: {code: 1}]"]:
        assert not accepts(keys), keys
