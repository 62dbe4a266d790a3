"""Configuration files: bad ones, and good ones as people really save them."""

import re

import pytest
from harness import answer, free_address

FILE = """\
service: orders
admin: {admin}
dependencies:
  {name}:
    listen: {listen}
    endpoints: [{endpoint}]
"""


def refused(rig, content):
    """Returns the errors by line number."""
    path = rig.write(content)
    done = rig.ballast("run", path)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    errors = re.findall(rf"^{re.escape(str(path))}:(\d+): (.+)", done.stderr, re.MULTILINE)
    assert errors, done.stderr
    return {int(line): text for line, text in errors}


def file_with(*lines):
    """A sound file of six lines, then these within its dependency."""
    start = FILE.format(admin=free_address(), name="inventory", listen=free_address(), endpoint=free_address())
    return start + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("line, words", [
    ("timeotu: 1s", ["timeotu", "did you mean `timeout`?"]),
    ("timeout: 800", ["unit", "800ms"]),
    ("timeout: -1s", ["timeout"]),
    ("endpoints: []", ["endpoints"]),
    ("breaker: {failure_rate: 150%}", ["failure_rate", "100%"]),
    ("retry: {attempts: many}", ["attempts"]),
    ("retry: {jitter: ful}", ["full"]),
    ("rate_limit: {burst: 5}", ["rate"]),
    ("retry: 3", ["retry: {attempts: 3}"]),
    ("circuit_breaker: on", ["did you mean `breaker`?"]),
    ("timeout = 2s", ["colon"]),
    ("routes: [{match: /users/:id}]", ["write *"]),
    ("routes: [{match: /*}, {match: POST /pay}]", ["POST /pay", "never apply"]),
    ("fallback: [{dependency: inventory}]", ["`inventory` -> `inventory`"]),
    ("force: {fallback: on}", ["no `fallback`"]),
    ("stale_ignores: [Cookie]", ["another's reply"]),
    ("routes: [{timeout: 1s}]", ["match"]),
    ('fallback: [{static: {headers: {X-Note: "a\\r\\nX-Added: b"}}}]', ["X-Note"]),
])
def test_a_mistake_is_reported_with_its_line_and_cause(rig, line, words):
    errors = refused(rig, file_with(line))
    assert list(errors) == [7]
    assert [word for word in words if word not in errors[7]] == [], errors[7]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_all_mistakes_are_reported_at_once(rig, newline):
    text = file_with("timeotu: 1s", "idle_timeout: 5s", "connect_timeout: 3", "bulkhead: {limit: 0}")
    assert sorted(refused(rig, text.replace("\n", newline))) == [7, 9, 10]


@pytest.mark.parametrize("content", [b"", b"dependencies: [", b"- a\n- b\n", b"a:\n\tb: 1\n", bytes(range(256))],
                         ids=["empty", "unclosed", "a-list", "a-tab", "binary"])
def test_what_is_no_configuration_is_refused(rig, content):
    assert min(refused(rig, content)) >= 1


@pytest.mark.parametrize("arguments, word", [
    (["run", "absent.yaml"], "absent.yaml"), (["run", "."], "."), (["run"], "FILE"),
    (["launch"], "the commands are run")])
def test_bad_usage_exits_2(rig, arguments, word):
    done = rig.ballast(*arguments)
    assert done.returncode == 2 and word.lower() in done.stderr.lower(), done


def test_a_file_that_cannot_be_read_has_no_line_number(rig):
    assert rig.ballast("run", "absent.yaml").stderr.startswith("absent.yaml: cannot be read: ")


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-8-sig", "\r\n")])
def test_a_file_works_as_people_save_it(rig, encoding, newline):
    backend, admin, listen = rig.backend(answer(503)), str(free_address()), str(free_address())
    text = FILE.format(admin=admin, name="készlet-在庫", listen=listen, endpoint=backend.address) + """\
    retry: &quick {attempts: 2, backoff: 0.001s}   # a comment
    timeout: 7.5s
    routes:
      - match: GET /merged
        retry:
          <<: *quick
          attempts: 4
    fallback:
      - static:
          body: |
            árvíz
            tűrő
"""
    path = rig.write(text.replace("\n", newline).encode(encoding))
    sidecar = rig.start(path, {"admin": admin, "inbound": {"listen": listen}})
    assert [sidecar.call(target=target).body.decode() for target in ("/", "/merged")] == ["árvíz\ntűrő\n"] * 2
    assert [got.target for got in backend.requests] == ["/"] * 2 + ["/merged"] * 4
