"""Nothing is lost to a reload, a link or the back button."""

import time

from playwright.sync_api import expect

from marginlab.data.generators import generate
from tests.browser.lab import XOR, Lab, build_points, encode_fragment


def open_second_tab(lab):
    page = lab.page.context.new_page()
    page.goto(lab.page.url)
    return Lab(page, lab.url).wait_until_idle()


def test_an_immediate_reload_and_a_second_tab_keep_everything(open_lab):
    lab = open_lab()
    lab.type_text("x₁ of point 1", "-1/3")
    lab.page.check("#kernel [value=rbf]")
    state = lab.get_state()
    lab.page.reload()
    assert lab.wait_until_idle().get_state() == state
    decode_script = "async (link) => link.decodeState(location.hash.slice(1)).catch(() => null)"
    lab.wait_until(lambda: lab.call_module("core/link.js", decode_script) == state)
    assert open_second_tab(lab).get_state() == state


def test_a_slow_reload_keeps_the_last_edit(open_lab):
    lab = open_lab({"points": XOR})

    def delay_request(route):
        time.sleep(1)
        route.continue_()

    lab.page.route(f"{lab.url}/", delay_request)
    lab.call_module("core/store.js", "(store, points) => store.updateState({points})", XOR[:3])
    lab.page.reload()
    assert lab.wait_until_idle().get_state()["points"] == XOR[:3]
    decode_script = "async (link) => (await link.decodeState(location.hash.slice(1))).points"
    lab.wait_until(lambda: lab.call_module("core/link.js", decode_script) == XOR[:3])


def test_back_returns_from_a_link_and_a_damaged_one_changes_nothing(open_lab):
    lab = open_lab().click(1.5, 1.5)
    user_points = lab.get_state()
    lab.wait_until(lambda: "#v1=" in lab.page.url)
    link = encode_fragment({"points": XOR[:3]})
    lab.page.goto(f"{lab.url}/#{link}")
    lab.wait_until(lambda: lab.get_state()["points"] == XOR[:3])
    lab.page.go_back()
    lab.wait_until(lambda: lab.get_state() == user_points)

    damaged = {
        link[:-9]: "damaged",
        "%%%": "damaged",
        "": "damaged",
        encode_fragment({"version": 2}): "newer",
        encode_fragment({"points": [{"x": [0, 1], "class": 7}]}): "points[0]",
        encode_fragment({"axes": ["x" * 26_000_000, ""]}): "damaged",
        "local=unknown": "not in this browser",
    }
    for fragment, cause in damaged.items():
        lab.page.goto(f"{lab.url}/#{fragment}")
        expect(lab.page.locator("#toasts")).to_contain_text(cause)
        lab.page.get_by_label("Dismiss", exact=True).click()
        lab.wait_until(lambda fragment=fragment: not lab.page.url.endswith(f"#{fragment}"))
        assert lab.get_state() == user_points


def build_large_board():
    rows, labels = generate("blobs", 6000, 0.1, 0)
    return build_points((rows / 1.1234567).tolist(), [label == "B" for label in labels])


def test_a_board_too_large_for_a_link_survives_too(open_lab):
    points = build_large_board()
    lab = open_lab({"model": {"learner": "least_squares"}}).update_state(points=points)
    lab.wait_until(lambda: "#local=" in lab.page.url)
    assert open_second_tab(lab).get_state()["points"] == points
    lab.page.reload()
    assert lab.wait_until_idle().get_state()["points"] == points


def test_without_storage_a_large_board_is_warned_about_and_survives_a_reload(open_lab):
    lab, points = open_lab({"model": {"learner": "least_squares"}}), build_large_board()
    block_storage = "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }; null"
    lab.page.add_init_script(block_storage)
    lab.page.evaluate(block_storage)
    lab.update_state(points=points)
    expect(lab.page.locator("#toasts")).to_contain_text("Save it as a file")
    lab.page.reload()
    assert lab.wait_until_idle().get_state()["points"] == points
