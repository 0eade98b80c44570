"""Fixtures for any test: system programs, and a browser."""

import os
import shutil

import pytest


@pytest.fixture(scope="session")
def program():
    """Find a system program by any of its names. Its absence skips a test, but fails it in CI."""

    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        return give_up(f"{names[0]} is not on PATH")

    return find


@pytest.fixture(scope="session")
def browser(program):
    """Playwright driving the system's own Chromium; none is ever downloaded."""
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
