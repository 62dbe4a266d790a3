"""`ballast simulate`, as a command."""

import json
import re

import pytest

SIDECAR = """service: shop
dependencies:
  catalog: {listen: 127.0.0.1:7001, endpoints: 127.0.0.1:8081, breaker: off}
"""
SCENARIO = """title: <b>Flaky</b>
duration: 10s
sidecars: [sidecars/shop.yaml]
services: {catalog: {latency: {mean: 5ms}, errors: 5%}}
load: {to: shop, rate: 100/s}
expect: {success: at least 99%}
variants:
  retries: {}
  none: {policies: {shop/catalog: {retry: off}}}
"""


@pytest.fixture
def simulate(rig):
    (rig.folder / "in/sidecars").mkdir(parents=True)
    (rig.folder / "in/sidecars/shop.yaml").write_text(SIDECAR)
    (rig.folder / "in/flaky.yaml").write_text(SCENARIO)
    return lambda *options: rig.ballast("simulate", "in/flaky.yaml", *options)


def test_it_compares_variants_and_fails_on_an_expectation(simulate):
    done = simulate()
    assert done.returncode == 1
    assert re.search(r"^holds +retries: success +at least 99% ", done.stdout, re.M)
    assert re.search(r"^FAILS +none: success +at least 99% +9\d", done.stdout, re.M)
    assert simulate("--variant", "retries").returncode == 0


def test_a_seed_repeats_exactly(simulate):
    first, again, other = (simulate("--json", "--seed", seed).stdout for seed in "778")
    assert first == again and json.loads(first)["variants"] != json.loads(other)["variants"]
    retries, none = json.loads(first)["variants"]
    assert retries["dependencies"]["shop/catalog"]["retries"] > 0
    assert none["windows"]["all"]["services"]["catalog"]["amplification"] == 1
    assert sum(part["requests"] for part in none["slices"]) == none["windows"]["all"]["requests"]


def test_the_report_needs_nothing_else(rig, simulate):
    simulate("--html", "report.html")
    page = (rig.folder / "report.html").read_text()
    assert "Chart.js" in page and "<canvas" in page and "&lt;b&gt;Flaky" in page
    assert not re.search(r"<(script|link|img)[^>]*(src|href)=", page)


@pytest.mark.parametrize("options, message", [
    (["--variant", "retrys"], "did you mean `retries`?"),
    (["--html", "absent/report.html"], "cannot write `absent/report.html`"),
    (["--html", "in/flaky.yaml"], "would overwrite"),
    (["--seed", "-1"], "--seed"),
])
def test_bad_usage_is_refused_before_the_run(simulate, options, message):
    done = simulate(*options)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_problem_of_a_sidecars_file_is_reported_there(rig, simulate):
    (rig.folder / "in/sidecars/shop.yaml").write_text(SIDECAR + "threads: many\n")
    done = simulate()
    assert done.returncode == 2 and done.stderr.startswith("in/sidecars/shop.yaml:4: `threads` cannot be")


def test_a_file_saved_on_windows_gives_the_same(rig, simulate):
    usual = simulate("--json").stdout
    (rig.folder / "in/flaky.yaml").write_text(SCENARIO, encoding="utf-8-sig", newline="\r\n")
    assert simulate("--json").stdout == usual
