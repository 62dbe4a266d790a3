"""One listener for several dependencies, and who is believed to be calling."""

import json

import pytest
from harness import answer, assert_made_by_ballast, free_address, reply, statuses

PER_ADDRESS = {"rate": "1/h", "per": "address"}


def gateway(rig, routes, backends, trust=(), **keys):
    dependencies = {name: {"endpoints": str(backend.address), **keys} for name, backend in backends.items()}
    return rig.sidecar(gateway={"listen": str(free_address()), "routes": routes, "trust": list(trust)},
                       dependencies=dependencies)


def one_way(rig, trust=(), **keys):
    backend = rig.backend(answer())
    return gateway(rig, [{"dependency": "all"}], {"all": backend}, trust, **keys), backend


@pytest.fixture
def shop(rig):
    backends = {name: rig.backend(lambda request, name=name: reply(body=f"{name} {request.target}".encode()))
                for name in ("orders", "public", "pages")}
    return gateway(rig, [{"host": "api.test", "prefix": "/orders", "strip_prefix": True, "dependency": "orders"},
                         {"host": "api.test", "prefix": "/public/", "dependency": "public"},
                         {"host": "*.shop.test", "dependency": "pages"}], backends)


def test_the_host_and_the_prefix_choose_the_dependency(shop):
    for host, target, expected in [
        ("API.test:8080", "/orders/7?a=/b", "orders /7?a=/b"), ("api.test.", "/orders?a", "orders /?a"),
        ("api.test", "/public/a%20b", "public /public/a%20b"), ("www.shop.test", "/orders", "pages /orders"),
    ]:
        assert shop.call("GET", target, {"Host": host}).body.decode() == expected
    for host, target in [("api.test", "/orders-old"), ("shop.test", "/"), ("myshop.test", "/")]:
        assert_made_by_ballast(shop.call("GET", target, {"Host": host}), 404, "no-route", "no")


def test_no_path_climbs_out_of_its_prefix(shop):
    for target in ["/public/../admin", "/public/%2e%2e/admin", "/public/..%2fadmin", "/public/..;/admin",
                   "/public/..\\admin", "/orders/../orders/7", "/%6frders/7", "//orders/7"]:
        assert shop.call("GET", target, {"Host": "api.test"}).status == 400, target


def test_a_stranger_cannot_say_whom_it_forwards_for(rig):
    sidecar, backend = one_way(rig, rate_limit=PER_ADDRESS)
    claims = {"X-Forwarded-Proto": "https", "X-Real-IP": "10.0.0.1", "X_Forwarded_For": "10.0.0.1",
              "Ballast-Priority": "critical"}
    assert statuses(sidecar.call(fields={"X-Forwarded-For": f"10.0.0.{n}", **claims}) for n in (1, 2)) == [200, 429]
    [seen] = backend.requests
    assert (seen["X-Forwarded-For"], seen["X-Forwarded-Proto"]) == ("127.0.0.1", "http")
    assert [seen[name] for name in ("X-Real-IP", "X_Forwarded_For", "Ballast-Priority")] == [None] * 3


def test_a_trusted_peer_names_the_client(rig):
    sidecar, backend = one_way(rig, ["127.0.0.1", "10.0.0.0/8"], rate_limit=PER_ADDRESS)
    chains = ["192.0.2.1, 10.0.0.1", "192.0.2.2:4711", "192.0.2.3, 192.0.2.1, 10.0.0.2"]
    assert statuses(sidecar.call(fields={"X-Forwarded-For": chain}) for chain in chains) == [200, 200, 429]
    assert backend.requests[0]["X-Forwarded-For"] == "192.0.2.1, 10.0.0.1, 127.0.0.1"


def test_the_gateways_trust_holds_for_a_keyed_request(rig):
    keys = {"endpoints": str(rig.backend().address), "idempotency": {"scope": "header:X-Account"}}
    sidecar = rig.sidecar(store="sqlite:keys.db", dependencies={"pay": keys},
                          gateway={"listen": str(free_address()), "routes": [{"dependency": "pay"}]})
    fields = {"Idempotency-Key": "k", "X-Account": "a"}
    assert statuses(sidecar.call("POST", "/", {**fields, "Authorization": who}) for who in "aab") == [200, 200, 422]


@pytest.mark.parametrize("keys, expected", [({}, [200, 429]), ({"trust": "127.0.0.1"}, [200, 200])])
def test_other_listeners_believe_only_peers_that_they_name(rig, keys, expected):
    sidecar = rig.proxy(rig.backend(), rate_limit=PER_ADDRESS, **keys)
    assert statuses(sidecar.call(fields={"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2)) == expected


def test_locations_and_tokens_work_behind_a_prefix(rig):
    mail = {"endpoints": str(free_address()), "retry": False, "fallback": [{"queue": {}}]}
    form = {"endpoints": str(rig.backend().address), "one_time_token": True}
    routes = [{"prefix": f"/{name}", "dependency": name} for name in ("mail", "form")]
    sidecar = rig.sidecar(store="sqlite:store.db", dependencies={"mail": mail, "form": form},
                          gateway={"listen": str(free_address()), "routes": routes})
    assert sidecar.call(target=sidecar.call("POST", "/mail/a")["Location"]).status == 202
    token = json.loads(sidecar.call("POST", "/form/.ballast/token").body)["token"]
    assert statuses(sidecar.calls(2, "POST", "/form/a", {"Ballast-Token": token})) == [200, 409]
