import shutil

import pytest
from playwright.sync_api import sync_playwright

from glottoscope.report.page import render_report
from tests.report.warehouses import copy_of

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture
def warehouse(mixed_workspace):
    with copy_of(mixed_workspace) as connection:
        yield connection


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install chromium to test the report in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report file, or that of a connection. Any console message or request fails the test."""
    contexts, faults = [], []

    def open_report(source, address="", width=1280, script="", **options):
        path = source
        if not hasattr(source, "as_uri"):
            path = tmp_path / "report.html"
            path.write_text(render_report(source), encoding="utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, offline=True, **options))
        contexts[-1].set_default_timeout(60_000)
        page = contexts[-1].new_page()
        own = (path.as_uri(), "blob:", "data:")
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.add_init_script(script)
        page.goto(path.as_uri() + address)
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert faults == []
