"""Downloaded sheets and keys, opened in Chromium and printed."""

import re

import pytest

# The longest name and address, in their widest letter.
NAMES = ["W" * 100, "<b>Núñez</b>, María", *["Li Wei"] * 18]
BASE_URL = "https://example.org/".ljust(300, "w")


# The widest figure, the tallest one and the longest answer.
@pytest.mark.parametrize(
    ("kind", "file_format"), [("line", "sheets"), ("soft_margin", "sheets"), ("polynomial_kernel", "key")]
)
def test_a_document_prints_from_a_file_and_under_the_content_security_policy(
    get_browser, client, tmp_path, kind, file_format
):
    body = {"kind": kind, "format": file_format, "names": NAMES, "base_url": BASE_URL}
    response = client.post("/api/exercises/export", json=body, headers={"Accept-Language": "es"})
    path, policy = tmp_path / "document.html", response.headers["content-security-policy"]
    path.write_bytes(response.content)
    # The printable width of A4, in CSS pixels.
    with get_browser().new_context(viewport={"width": 680, "height": 900}) as context:
        page, messages, urls = context.new_page(), [], []
        page.on("console", lambda message: messages.append(message.text))
        page.on("request", lambda request: urls.append(request.url))
        page.emulate_media(media="print")
        headers = {"Content-Security-Policy": policy, "Content-Type": "text/html"}
        page.route("http://localhost/document", lambda route: route.fulfill(body=response.content, headers=headers))
        for url, paper in ((path.as_uri(), "A4"), ("http://localhost/document", "Letter")):
            page.goto(url)
            assert page.locator("bdi").all_inner_texts() == NAMES
            assert page.evaluate("document.documentElement.scrollWidth") <= 680
            page_count = len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))
            assert page_count == len(NAMES) if file_format == "sheets" else 1 < page_count <= 4
        assert (messages, urls) == ([], [path.as_uri(), "http://localhost/document"])
