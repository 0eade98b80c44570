"""Fixtures for any test: system programs, a browser, a user's folder and a mail server."""

import os
import shutil

import pytest

pytest.register_assert_rewrite("tests.project")


@pytest.fixture(scope="session")
def program():
    """Find a system program by any of its names. Its absence skips a test, but fails it in CI."""

    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        return give_up(f"{names[0]} is not installed")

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


@pytest.fixture
def project(tmp_path):
    from tests.project import Project

    return Project.at(tmp_path / "project")


@pytest.fixture
def smtp(project, tmp_path):
    """A real server on loopback, which the project's commands are set to use."""
    from tests.publish.smtp_server import mail_server

    with mail_server(tmp_path) as server:
        project.environ |= server.environ
        yield server
