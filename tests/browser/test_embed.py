"""The board in a frame of another site."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.lab import IDLE_BOARD, XOR
from tests.servers import run_server


@pytest.fixture
def course_url(tmp_path):
    """The origin of a site that serves `tmp_path`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_embed_code_gives_a_live_board_with_the_chosen_controls(open_lab, get_browser, course_url, tmp_path):
    with run_server(frame_ancestors=course_url) as (url, _), get_browser().new_context(locale="en") as context:
        lab = open_lab({"points": XOR, "notation": "standard"}, url=url)
        section = lab.open_panel("share").locator("#embed")
        section.locator("summary").click()
        expect(section).to_contain_text("MARGINLAB_FRAME_ANCESTORS")
        section.get_by_role("checkbox").nth(2).check()
        code = section.locator("textarea")
        lab.wait_until(lambda: "kernel" in code.input_value())
        (tmp_path / "index.html").write_text(code.input_value())
        lab.page.goto("about:blank")

        page = context.new_page()
        page.goto(course_url)
        frame = page.frame_locator("iframe")
        frame.locator(IDLE_BOARD).wait_for()
        assert frame.locator("html").evaluate("(root) => [root.scrollWidth, root.scrollHeight]") == [800, 500]
        assert frame.locator("#controls").evaluate("(box) => box.scrollHeight <= box.clientHeight")
        expect(frame.locator("#header:visible, #results:visible, #learner, #fold-examples")).to_have_count(0)
        expect(frame.locator("#readout")).to_contain_text("Margin 2/")
        frame.get_by_role("radio", name="Radial").check()
        frame.locator("#board").click(position={"x": 100, "y": 250})
        expect(frame.locator("[data-figure=support]")).to_contain_text("of 5")
        with context.expect_page() as opened:
            frame.locator("#page-link a").click()
        expect(opened.value.locator("#points tbody tr")).to_have_count(5)


def test_a_frame_without_tools_hides_them_and_leaves_the_visitors_board_alone(open_lab):
    lab = open_lab()
    lab.click(-0.5, 1.2)
    stored = lab.page.evaluate("JSON.stringify(localStorage)")
    lab.page.goto(f"{lab.url}/?embed=")
    expect(lab.wait_until_idle().page.locator("#toolbar:visible, #controls:visible, #readout:visible")).to_have_count(0)
    lab.drag((1, 1), (1.5, 1))
    assert lab.get_coordinates()[3] == [1.5, 1]
    assert lab.page.evaluate("JSON.stringify(localStorage)") == stored
