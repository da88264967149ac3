"""Headless Chromium, for the screenshot and for the page's tests."""

import os
import shutil

from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from spacy_rknn import RknnError

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def open_browser() -> Chrome:
    """Chromium and its driver from PATH. Naming both keeps Selenium from downloading either."""
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        raise RknnError(
            "chromium and chromedriver must be on PATH. "
            "On Debian: apt-get install chromium chromium-driver"
        )
    options = ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return Chrome(options, ChromeService(driver))


def set_window(browser: Chrome, width: int, height: int, scale: float = 1) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
