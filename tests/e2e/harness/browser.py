"""Debian's Chromium, headless, driven through its ChromeDriver."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from .wire import eventually

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server", "--window-size=1440,1000",
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # so a page that needs the network fails
]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert options.binary_location and driver, "run ./dev test, or install chromium and chromium-driver"
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):  # as root it will not start with its sandbox
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(driver), options=options)

    def close(self):
        self.driver.quit()

    def open(self, client):
        self.driver.get(client.url)

    def find(self, selector):
        return eventually(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        """Of the visible elements, read in one step because the page keeps replacing them."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((element) => element.checkVisibility()).map((element) => element.innerText)"""
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def wait_for(self, selector, *words):
        """Until one of these elements shows all the words."""
        try:
            eventually(lambda: any(all(word in text for word in words) for text in self.texts(selector)))
        except AssertionError:
            raise AssertionError(f"{words} are in none of {self.texts(selector)}; errors: {self.errors()}") from None

    def choose(self, group, value):
        self.find(f'[aria-label="{group}"] [value="{value}"]').click()

    def errors(self):
        """Exceptions, breaches of the content security policy, and files that did not load. An API may refuse."""
        entries = self.driver.get_log("browser")
        return [one["message"] for one in entries if one["source"] != "network" or "/api/" not in one["message"]]
