"""The content security policy, as sent and as a browser enforces it; caching; and the reference page."""

import html
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.servers import run_server


@contextmanager
def serve_course_site():
    """Yield the URL of another origin, whose page /?URL embeds that URL in an iframe."""

    class FramingHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe width="1000" height="700" src="{self.path[2:]}"></iframe>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), FramingHandler) as site:
        threading.Thread(target=site.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


@pytest.mark.parametrize("path", ["/", "/docs", "/healthz", "/nowhere", "/api/fit"])
def test_every_response_allows_only_same_origin_scripts_and_resources(client, path):
    headers = client.get(path).headers
    policy = dict(directive.split(" ", 1) for directive in headers["content-security-policy"].split("; "))
    assert policy["script-src"] == policy["default-src"] == policy["frame-ancestors"] == "'self'"
    assert set(" ".join(policy.values()).split()) <= {"'self'", "'none'", "'unsafe-inline'", "data:", "blob:"}
    assert headers["x-content-type-options"] == "nosniff"
    assert "set-cookie" not in headers


def test_static_files_are_immutable_only_under_the_current_version(client):
    script = re.search(r'src="(static/\w+/main.js)"', client.get("/").text)[1]
    assert "immutable" in client.get(script).headers["cache-control"]
    assert client.get(script).headers["content-encoding"] == "gzip"
    assert client.get(script).content == client.get(script, headers={"Accept-Encoding": "identity"}).content
    assert client.get("static/older/main.js").headers["cache-control"] == "no-store"
    assert client.get("static/older/%2e%2e/pyproject.toml").status_code == 404


def test_the_reference_has_every_route_no_dead_link_and_an_example_that_works(client):
    page = client.get("/docs").text
    assert all(f"<code>{path}</code>" in page for path in client.get("/openapi.json").json()["paths"])
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    example = json.loads(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))
    alpha = client.post("/api/fit", json=example).json()["machines"][0]["alpha"]
    assert alpha == pytest.approx([8 / 3, 8 / 3, 10 / 3, 2])


def test_the_reference_is_accessible_and_needs_no_other_origin(open_lab, server):
    lab = open_lab()
    lab.page.goto(f"{server}/docs")
    assert lab.list_accessibility_violations() == []


def test_an_injected_script_does_not_run(open_lab):
    lab = open_lab()
    lab.allow_console_error("Content Security Policy")
    has_run = lab.page.evaluate("""() => {
        document.body.append(Object.assign(document.createElement("script"), {textContent: "window.ran = true"}));
        return "ran" in window;
    }""")
    assert not has_run


def test_only_the_named_course_site_can_frame_it(get_browser, server):
    with (
        serve_course_site() as site,
        run_server(frame_ancestors=site) as (url, _),
        get_browser().new_page() as page,
    ):
        page.goto(f"{site}/?{url}/")
        expect(page.frame_locator("iframe").locator("#board[aria-busy=false]")).to_be_visible()
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.goto(f"{site}/?{server}/")
        expect(page.frame_locator("iframe").locator("#board")).to_have_count(0)


def test_reloading_the_course_page_keeps_the_state_of_its_frame(get_browser):
    with (
        serve_course_site() as site,
        run_server(frame_ancestors=site) as (url, _),
        get_browser().new_page() as page,
    ):
        page.goto(f"{site}/?{url}/")
        field = page.frame_locator("iframe").get_by_label("x₁ of point 1")
        for value in ("0.25", "0.75"):
            field.fill(value)
            field.press("Enter")
            page.reload()
            expect(field).to_have_value(value)
