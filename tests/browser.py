"""A real Chromium, which can reach nothing but loopback."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import unavailable

ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="module")
def browser(request):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("chromium isn't installed")
    arguments = [ONLY_LOOPBACK, *getattr(request.module, "BROWSER_ARGUMENTS", [])]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=arguments) as launched,
    ):
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
