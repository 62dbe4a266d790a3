"""`ballast import resilience4j`."""

import itertools
import json
import re
from pathlib import Path

import pytest
import yaml
from harness import answer, section

ROOT = Path(__file__).parents[2]


def imported(rig, text, *options):
    """The file and the notes, once the file has loaded with its addresses filled in."""
    done = rig.ballast("import", "resilience4j", rig.write(text), *options)
    assert done.returncode == 0, done.stderr
    ports = itertools.count(7001)
    filled = re.sub(r"# (listen|endpoints): .*", lambda key: f"{key[1]}: 127.0.0.1:{next(ports)}", done.stdout)
    checked = rig.ballast("check", rig.write(filled))
    assert checked.returncode in (0, 1), checked.stderr
    return yaml.safe_load(done.stdout), done.stderr


def policy(rig, **modules):
    """What one name becomes, given its keys in each module."""
    text = "".join(f"resilience4j.{module}.instances.x: {{{keys}}}\n" for module, keys in modules.items())
    file, notes = imported(rig, text)
    return file["dependencies"]["x"], notes


def test_the_manual_shows_what_its_example_becomes(rig):
    source, result = re.findall(r"```yml\n(.*?)```", (ROOT / "docs/import.md").read_text(), re.DOTALL)
    assert imported(rig, source)[0] == yaml.safe_load(result)


@pytest.mark.parametrize("modules, expected, note", [
    ({"circuitbreaker": ""},
     "breaker: {failure_rate: 50%, min_calls: 100, window: 100, open_for: 1m, probes: 10}, retry: false, timeout: 10s",
     "no time limiter"),
    ({"circuitbreaker": "slidingWindowSize: 8, slowCallDurationThreshold: PT1.5S, failureRateThreshold: 12.5"},
     "breaker: {failure_rate: 12.5%, slow_call: 1.5s, slow_rate: 100%, min_calls: 8, window: 8, open_for: 1m,"
     " probes: 10}", "one failed probe"),
    ({"circuitbreaker": "sliding-window-type: time-based, SLIDING_WINDOW_SIZE: 30, initialState: METRICS_ONLY"},
     "breaker: {failure_rate: 50%, min_calls: 100, window: 30s, open_for: 1m, probes: 10, mode: observe}",
     "time window"),
    ({"circuitbreaker": "ringBufferSizeInClosedState: 200, ringBufferSizeInHalfOpenState: 2, waitInterval: 7000"},
     "breaker: {failure_rate: 50%, min_calls: 200, window: 200, open_for: 7s, probes: 2}", "4xx"),
    ({"circuitbreaker": "initialState: DISABLED, 'recordExceptions[0]': a.B"}, "breaker: false", "no Java classes"),
    ({"circuitbreaker": "initialState: FORCED_OPEN, windowSize: 3"}, "force: {breaker: open}", "`windowSize` is not"),
    ({"retry": ""},
     "retry: {attempts: 3, backoff: 500ms, multiplier: 1, max_backoff: 500ms, jitter: none}, timeout: 11s,"
     " breaker: false", "only idempotent"),
    ({"retry": "maxRetryAttempts: 4, waitDuration: 2s, enableExponentialBackoff: true"},
     "retry: {attempts: 4, backoff: 2s, multiplier: 1.5, max_backoff: 4.5s, jitter: none}, timeout: 19.5s", "budget"),
    ({"retry": "enableExponentialBackoff: true, exponentialBackoffMultiplier: 3"},
     "retry: {attempts: 3, backoff: 500ms, multiplier: 1, max_backoff: 500ms, jitter: none}",
     "`enableExponentialBackoff` does nothing"),
    ({"retry": "maxAttempts: 9, waitDuration: 10, enableExponentialBackoff: true, exponentialBackoffMultiplier: 2,"
               " exponentialMaxWaitDuration: 100"},
     "retry: {attempts: 9, backoff: 10ms, multiplier: 2, max_backoff: 100ms, jitter: none}", "fixed pauses"),
    ({"retry": "waitDuration: 1s, enableRandomizedWait: true, randomizedWaitFactor: 0.2"},
     "retry: {attempts: 3, backoff: 1.2s, multiplier: 1, max_backoff: 1.2s, jitter: equal}", "jitter only shortens"),
    ({"retry": "maxAttempts: 2147483647, waitDuration: 1d, enableExponentialBackoff: true"}, "timeout: 87600h",
     "lowered to 100"),
    ({"retry": "maxAttempts: 1", "timelimiter": ""}, "retry: false, timeout: 1s", "fallback methods"),
    ({"retry": "maxAttempts: 2, waitDuration: 0", "timelimiter": "timeoutDuration: 700", "circuitbreaker": ""},
     "timeout: 1.4s, retry: {attempts: 2, attempt_timeout: 700ms, backoff: 0s, multiplier: 1, max_backoff: 0s,"
     " jitter: none}", "one result for each call"),
    ({"ratelimiter": "limitForPeriod: 30, limitRefreshPeriod: 1m"}, "rate_limit: {rate: 30/1m, burst: 30}",
     "not carried over: a wait for a permit"),
    ({"ratelimiter": "limitForPeriod: 4, limitRefreshPeriod: 1s"},
     "rate_limit: {rate: 4/s, algorithm: leaky_bucket, max_wait: 5s}, timeout: 15s", "spaces calls evenly"),
    ({"ratelimiter": "limitForPeriod: 9999"}, "rate_limit: null", "not carried over: this rate limiter"),
    ({"bulkhead": "maxWaitDuration: 5ms", "thread-pool-bulkhead": ""}, "bulkhead: {limit: 25, max_wait: 5ms}",
     "has only one"),
    ({"threadPoolBulkhead": "maxThreadPoolSize: 6, queueCapacity: 3", "timelimiter": ""},
     "bulkhead: {limit: 6, max_wait: 1s, max_queue: 3}", "a thread pool becomes"),
    ({"thread-pool-bulkhead": "queueCapacity: 0"}, "bulkhead: {limit: adaptive}", "each CPU"),
])
def test_settings_keep_their_meaning(rig, modules, expected, note):
    keys, notes = policy(rig, **modules)
    expected = yaml.safe_load(f"{{{expected}}}")
    assert {key: keys.get(key) for key in expected} == expected
    assert note in notes


def test_the_order_of_aspects_decides_what_the_time_limit_bounds(rig):
    file, _ = imported(rig, "resilience4j: {retry.instances.x: {}, timelimiter: {instances.x.timeoutDuration: 3s,"
                            " timeLimiterAspectOrder: 1}}")
    assert file["dependencies"]["x"]["timeout"] == "3s" and "attempt_timeout" not in file["dependencies"]["x"]["retry"]


def test_instances_build_on_configs(rig):
    file, notes = imported(rig, """
resilience4j.retry:
  configs:
    default: {maxAttempts: 4, waitDuration: 10}
    eager: {enableExponentialBackoff: true, waitDuration: 20}
    heir: {baseConfig: eager, maxAttempts: 5}
    spare: {maxAttempts: 6}
  backends:
    plain:
    deep: {base-config: heir, wait-duration: 40}
    late: {enableExponentialBackoff: true}
""")
    retries = {name: keys["retry"] for name, keys in file["dependencies"].items()}
    assert [(name, one["attempts"], one["backoff"], one["multiplier"]) for name, one in retries.items()] == [
        ("plain", 4, "10ms", 1), ("deep", 5, "40ms", 1.5), ("late", 4, "10ms", 1)]
    assert ":7: not carried over: no instance builds on the retry config `spare`" in notes
    assert ":11: not carried over: `enableExponentialBackoff` does nothing" in notes


def test_configs_alone_become_dependencies(rig):
    file, _ = imported(rig, "resilience4j.timelimiter.configs.default.timeout-duration: 4s")
    assert file["dependencies"]["default"]["timeout"] == "4s"


PROFILED = """\
info: {name: "${spring.application.name}", home: "${HOME_OF_NOBODY}"}
version: @project.version@
spring.application.name: ${NAME:shop}
spring.profiles.active: ${PROFILE:test}
shop.patience: 2s
resilience4j.timelimiter.instances.x.timeoutDuration: ${shop.patience:9s}
---
spring.config.activate.on-profile: prod & !(eu | us)
resilience4j.timelimiter.instances.x.timeout-duration: 3s
---
spring.profiles: [test, eu]
resilience4j.bulkhead.instances.x.maxConcurrentCalls: 7
resilience4j.bulkhead.instances.x.maxWaitDuration: ${WAIT}
"""


@pytest.mark.parametrize("options, timeout, bulkhead, note", [
    ([], "2s", {"limit": 7}, ":8: not carried over: this document applies only under the profile `prod"),
    (["--profile", "prod"], "3s", None, ":11: not carried over: this document"),
    (["--profile", "prod,eu"], "2s", {"limit": 7}, ":13: not carried over: `maxWaitDuration` is `${WAIT}`"),
])
def test_profiles_and_placeholders(rig, options, timeout, bulkhead, note):
    file, notes = imported(rig, PROFILED, *options)
    assert (file["service"], file["dependencies"]["x"]["timeout"]) == ("shop", timeout)
    assert file["dependencies"]["x"].get("bulkhead") == bulkhead and note in notes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_means_the_same(rig, encoding):
    text = PROFILED.replace("@", "")
    assert imported(rig, text.replace("\n", "\r\n").encode(encoding))[0] == imported(rig, text)[0]


def test_names_stay_names(rig):
    names = ["Api#get(int)", 'a: "b" \\ c', "no", "007", "café", "with.dots", "${HOME}", "inbound"]
    source = {"resilience4j.retry.instances": {f"[{name}]": {} for name in names}}
    assert list(imported(rig, source)[0]["dependencies"]) == [*names[:-2], "$${HOME}", "inbound-calls"]


def test_json_holds_the_same_file_and_notes(rig):
    path = rig.write(PROFILED)
    plain = rig.ballast("import", "resilience4j", path)
    document = json.loads(rig.ballast("import", "resilience4j", "--json", path).stdout)
    assert document["yaml"] == plain.stdout
    assert ["{file}:{line}: {kind}: {message}".format(**one) for one in document["notes"]] == plain.stderr.splitlines()


def test_an_imported_policy_runs(rig):
    keys, _ = policy(rig, retry="maxAttempts: 4, waitDuration: 1", circuitbreaker="slidingWindowSize: 2")
    dead = rig.backend(answer(500))
    sidecar = rig.sidecar(dependencies={"x": section(dead, **keys)})
    assert [got.status for got in sidecar.calls(3)] == [500, 500, 503] and len(dead.requests) == 8


RETRY = "resilience4j.retry:\n"
BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{x: *a{n}, y: *a{n}}}\n" for n in range(30))


@pytest.mark.parametrize("text, message", [
    ("", ":1: the file has no Resilience4j"),
    ("resilience4j.retry.instances.x.maxAttempts=3\n", ":1: this is not Spring's YAML"),
    (RETRY + "  instances.x.waitDuration: soon", ":2: `waitDuration` cannot be `soon`"),
    (RETRY + "  instances.x.waitDuration: P1M", ":2: `waitDuration` cannot be `P1M`"),
    (RETRY + "  instances.x.maxAttempts: 0", ":2: `maxAttempts` cannot be `0`"),
    (RETRY + "  instances.x.baseConfig: gone", ":2: there is no retry config `gone`"),
    (RETRY + "  instances.x.baseConfig: a\n  configs.a.baseConfig: a", ":2: the configs that this builds on form a"),
    (RETRY + RETRY, ":2: `resilience4j.retry` is repeated"),
    ("resilience4j.timelimiter.instances.x.timeoutDuration: 0", ":1: `x` would get a `timeout` that cannot work"),
    ("resilience4j.circuitbreaker.instances.x.slidingWindowType: TIME_BASE", "did you mean `TIME_BASED`"),
    (BOMB, "aliases expand"),
], ids=range(11))
def test_a_bad_file_is_refused(rig, text, message):
    done = rig.ballast("import", "resilience4j", rig.write(text))
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr, done.stderr


@pytest.mark.parametrize("arguments, word", [(["hystrix", "a.yml"], "resilience4j"), (["resilience4j", "a"], "a: can")])
def test_bad_usage_is_refused(rig, arguments, word):
    done = rig.ballast("import", *arguments)
    assert done.returncode == 2 and word in done.stderr
