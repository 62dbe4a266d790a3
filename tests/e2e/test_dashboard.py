"""The dashboard and the demo's page, in Chromium."""

import contextlib

import pytest
from harness import answer, eventually, free_address, section
from harness.browser import Browser
from harness.shop import Shop

STATIC = [{"static": {"body": "none"}}]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def chromium():
    with contextlib.closing(Browser()) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    errors = chromium.errors()
    chromium.driver.get("about:blank")
    assert not errors


def test_it_shows_an_outage_and_its_reasons_and_says_when_the_sidecar_is_gone(rig, browser):
    backend = rig.backend()
    inventory = section(
        backend, fallback=STATIC, retry=False, breaker={"min_calls": 4, "window": 4, "open_for": "10m"},
        routes=[{"match": "GET /&lt;", "timeout": "2s"}])
    children = [{"name": "app", "command": ["sleep", "600"]}]
    sidecar = rig.sidecar(
        ["env", "BALLAST_GOSSIP_KEY=the-key-of-this-test-group"], service=MARKUP,
        dependencies={"inventory": inventory, MARKUP: section(backend, force={"breaker": "open"})},
        supervise={"children": children}, store=f"sqlite:{MARKUP}.db",
        members={"gossip": str(free_address()), "seeds": []})
    browser.open(sidecar.admin)
    browser.wait_for(".roster li", "app", "running")
    browser.wait_for(".card", "inventory GET /&lt;", "TIMEOUT 2 s")
    browser.wait_for(".roster li", "(this one)")
    sidecar[MARKUP].call()
    for place in "h1", ".card h2", ".roster li", ".decisions li":
        browser.wait_for(place, MARKUP)
    assert not browser.driver.execute_script("return document.images.length")
    eventually(lambda: sidecar.call() and "Healthy" in browser.texts(".card h2")[0])

    backend.handler = answer(503)
    sidecar.calls(10)
    browser.wait_for(".card", "inventory (other)", "BREAKER Open", str(backend.address))
    browser.wait_for(".decisions li", "inventory", "Breaker opened", "Of 4 calls")
    browser.wait_for(".decisions li", "inventory", "Refused", "The breaker was open")
    browser.wait_for(".decisions li", "Fell back on")

    sidecar.stop()
    browser.wait_for(".notice", "The sidecar does not answer", "What you see is from")
    sidecar.restart()
    browser.wait_for(".card", "inventory (other)", "BREAKER Closed")
    assert not browser.texts(".notice")


def test_a_switch_asks_for_the_token_and_then_holds(rig, browser):
    sidecar = rig.sidecar(
        ["env", "BALLAST_ADMIN_TOKEN=sesame"], dependencies={"inventory": section(rig.backend(), fallback=STATIC)})
    browser.open(sidecar.admin)
    browser.choose("fallback of inventory", "on")
    for token, problem in ("", "needs its token"), ("guess", "not the sidecar's token"):
        if token:
            browser.find("dialog input").send_keys(token)
        browser.find("dialog .primary").click()
        browser.wait_for("dialog .problem", problem)
    assert sidecar.call().body == b"ok"

    browser.find("dialog input").send_keys("sesame\n")
    browser.wait_for(".roster li", "inventory", "fallback on", "15 min left")
    assert sidecar.call().body == b"none"
    assert not browser.driver.execute_script("return localStorage.length + sessionStorage.length")

    browser.choose("fallback of inventory", "lift")
    browser.find("dialog .primary").click()
    browser.wait_for(".decisions li", "Fallback no longer forced")
    assert sidecar.call().body == b"ok"


def test_among_a_thousand_dependencies_trouble_comes_first_and_any_can_be_found(rig, browser):
    endpoint = str(rig.backend().address)
    dependencies = {f"d{number:03}": {"endpoints": [endpoint]} for number in range(1000)}
    dependencies["d777"]["force"] = {"breaker": "open"}
    routes = [{"prefix": f"/{name}", "dependency": name} for name in dependencies]
    sidecar = rig.sidecar(gateway={"listen": str(free_address()), "routes": routes}, dependencies=dependencies)
    browser.open(sidecar.admin)
    browser.wait_for(".summary", "1,000 pipelines, 1 in trouble")
    assert browser.texts(".card h2 .name") == ["d777", "d000", "d001", "d002", "d003", "d004", "d005", "d006"]
    browser.find(".toolbar button:last-child").click()
    assert browser.texts(".card h2 .name")[0] == "d007"
    browser.find(".toolbar input").send_keys("D999")
    assert browser.texts(".card h2 .name") == ["d999"]


def test_a_button_of_the_demo_breaks_a_service_and_the_dashboard_beside_it_shows_that(rig, browser):
    shop = Shop(rig)
    browser.open(shop.page)
    browser.wait_for(".masthead", "orders", "Ready")
    browser.choose("coupons", "down")
    browser.wait_for(".service", "coupons", "Refuses connections")
    browser.wait_for(".decisions li", "coupons", "Fell back on")
    browser.choose("sidecar", "coupons")
    browser.wait_for(".decisions li", "inbound", "No connection could be made")
    eventually(lambda: browser.find("nav a").get_attribute("href") == shop.admin["coupons"].url + "/")
