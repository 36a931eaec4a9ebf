"""A lost connection, a busy server, a failing proxy and a sub-path."""

import time

import numpy as np
from playwright.sync_api import expect

from tests.browser.lessons import LESSONS

RECORD_ERROR_MESSAGES = """() => {
    window.complaints = [];
    const record = () => complaints.push(...[...document.querySelectorAll(".error")].map((one) => one.textContent));
    new MutationObserver(record).observe(document.body, {childList: true, subtree: true});
}"""


def stub_error_responses(lab, path, error_responses):
    """Fulfil the next requests for `path` with `error_responses`. Return the times at which requests arrive."""
    request_times = []

    def handle_route(route):
        request_times.append(time.monotonic())
        return route.fulfill(**error_responses.pop(0)) if error_responses else route.continue_()

    lab.allow_console_error("Failed to load resource")
    lab.page.route(f"**/{path}", handle_route)
    return request_times


def test_a_lost_connection_shows_no_old_fit_and_recovers(open_lab):
    lab = open_lab()
    lab.allow_console_error("ERR_INTERNET_DISCONNECTED")
    lab.page.context.set_offline(True)
    lab.click(1.5, -0.5)
    expect(lab.page.locator("#notices")).to_contain_text("No connection")
    expect(lab.locate_metric("margin")).to_have_text("–")
    expect(lab.page.locator("#board .js-line")).to_have_count(0)
    lab.page.context.set_offline(False)
    expect(lab.page.locator("[data-figure=training]")).to_contain_text("0 of 5")


def test_a_busy_server_is_retried_silently_after_its_retry_after_delay(open_lab):
    lab = open_lab()
    lab.page.evaluate(RECORD_ERROR_MESSAGES)
    request_times = stub_error_responses(lab, "api/fit", [{"status": 503, "headers": {"Retry-After": "1"}}] * 3)
    assert len(lab.click(1.5, -0.5).get_fit_response()["predicted"]) == 5
    assert len(request_times) == 4
    assert np.diff(request_times).min() >= 1
    assert lab.page.evaluate("complaints") == []


def test_proxy_errors_are_retried_silently(open_lab):
    lab = open_lab()
    lab.page.evaluate(RECORD_ERROR_MESSAGES)
    for path, status in [("api/generate", 502), ("api/fit", 504), ("api/lessons", 502)]:
        stub_error_responses(lab, path, [{"status": status, "body": "<html>nginx</html>"}])
    lab.page.select_option("#example", "moons")
    expect(lab.page.locator("[data-figure=training]")).to_contain_text("of 100")
    lab.page.click("#open-lessons")
    expect(lab.page.locator("#lesson li")).to_have_count(len(LESSONS))
    assert lab.page.evaluate("complaints") == []


def test_a_rejected_fit_request_is_reported_and_clears_the_previous_fit(open_lab):
    lab = open_lab()
    stub_error_responses(lab, "api/fit", [{"status": 500}])
    lab.click(1.5, -0.5)
    expect(lab.page.locator("#notices")).to_contain_text("error 500")
    expect(lab.locate_column("alpha")).to_have_text(["–"] * 5)
    expect(lab.page.locator("#board .js-line")).to_have_count(0)
    assert len(lab.click(1.5, 1.5).get_fit_response()["predicted"]) == 6


def test_a_slow_fit_is_marked_stale_and_superseded_by_the_latest_edit(open_lab):
    lab = open_lab()
    pending_routes = []
    # Requests may overlap, so every one is held.
    lab.page.route("**/api/fit", lambda route: pending_routes.append(route))
    for x in (-0.5, 0.5, 1.5):
        lab.page.mouse.click(*lab.get_pixel(x, -0.5))
    expect(lab.page.locator("body")).to_have_class("late")
    lab.wait_until(lambda: lab.page.evaluate("1") and len(pending_routes[-1].request.post_data_json["points"]) == 7)
    pending_routes[-1].continue_()
    assert len(lab.get_fit_response()["predicted"]) == 7
    expect(lab.page.locator("#notices .error")).to_have_count(0)


def test_the_page_works_under_a_sub_path(open_lab):
    lab = open_lab()
    page, prefix = lab.page, f"{lab.url}/course/svm/"
    unexpected_urls = []

    def proxy(route):
        if not route.request.url.startswith(prefix):
            unexpected_urls.append(route.request.url)
        route.continue_(url=route.request.url.replace(prefix, f"{lab.url}/"))

    page.route("**/*", proxy)
    page.goto(prefix)
    expect(lab.wait_until_idle().locate_metric("margin")).to_have_text("0.3062")
    expect(lab.open_panel("worked").locator("math").first).to_be_visible()
    page.select_option("#example", "moons")
    lab.wait_until(lambda: page.url.startswith(f"{prefix}#v1="))
    assert lab.call_module("core/link.js", "(link, state) => link.buildLink(state)", lab.get_state()).startswith(prefix)
    page.click("#open-lessons")
    page.locator("#lesson li a").first.click()
    lab.wait_until(lambda: page.url.startswith(f"{prefix}#lesson="))
    lab.wait_until_idle()
    assert not unexpected_urls


def test_the_outage_toast_is_dismissed_when_the_server_recovers(open_lab):
    lab = open_lab()
    lab.allow_console_error("ERR_INTERNET_DISCONNECTED")
    lab.page.context.set_offline(True)
    lab.page.select_option("#example", "moons")
    expect(lab.page.locator("#toasts")).to_contain_text("cannot be reached")
    lab.page.context.set_offline(False)
    expect(lab.page.locator("#toasts")).to_be_empty()
