"""A real browser on a real server. Any console error, or request to another origin, fails the test."""

import os
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import Lab, encode_fragment

expect.set_options(timeout=20_000)

DESKTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True, "device_scale_factor": 2}
EXECUTABLE = {"executable_path": os.environ.get("MARGINLAB_CHROMIUM") or None}


# Playwright keeps an event loop running, which other modules must not inherit.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="module")
def get_browser(chromium):
    """A function that returns a browser for isolated contexts, launched on first use."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(chromium.launch(**EXECUTABLE)))


@pytest.fixture(scope="module")
def get_persistent_context(chromium, tmp_path_factory):
    """A function that returns a context with a profile on disk, whose code cache saves a second of compiling Plotly."""
    with ExitStack() as stack:

        @cache
        def get_persistent_context(phone, language):
            profile = tmp_path_factory.getbasetemp() / f"chromium-{phone}-{language}"
            options = (PHONE if phone else DESKTOP) | EXECUTABLE
            return stack.enter_context(chromium.launch_persistent_context(profile, locale=language, **options))

        yield get_persistent_context


def reset_context(context, origin):
    """Undo what a test may have left in a persistent context, except its caches."""
    blank_page, *pages = context.pages
    for page in pages:
        # Navigating runs the page's unload handlers now, so that they cannot write after the storage is cleared.
        page.goto("about:blank")
        page.close()
    session = context.new_cdp_session(blank_page)
    session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "local_storage"})
    session.detach()
    context.set_offline(False)
    context.clear_permissions()


@pytest.fixture
def open_lab(get_browser, get_persistent_context, server):
    """Open the page as a new user, on a partial state or a fragment if one is given, and wait for its first fit."""
    labs, cleanups = [], ExitStack()

    def open_lab(state=None, *, fragment="", language="en", phone=False, dark=False, url=server, **options):
        if labs or options or url != server:
            context = get_browser().new_context(locale=language, **(PHONE if phone else DESKTOP) | options)
            cleanups.callback(context.close)
        else:
            context = get_persistent_context(phone, language)
            cleanups.callback(reset_context, context, server)
        context.set_default_timeout(20_000)
        lab = Lab(context.new_page(), url)
        labs.append(lab)
        lab.page.emulate_media(color_scheme="dark" if dark else "light")
        fragment = fragment if state is None else encode_fragment(state)
        lab.page.goto(f"{url}/#{fragment}" if fragment else f"{url}/")
        return lab.wait_until_idle()

    with cleanups:
        yield open_lab
        assert not [error for lab in labs for error in lab.list_unexpected_errors()]
