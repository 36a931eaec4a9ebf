import json
import re
import struct
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from marginlab.core.limits import MAX_BODY_BYTES
from tests.browser.lab import XOR, build_points

SALARIES = (
    "Encuesta de compras;;;;\r\nID;Edad;Sueldo;Hijos;Categoría\r\n"
    "7;19,5;19000;0;añejo\r\n3;35;20000;2;añejo\r\n9;;43000;1;añejo\r\n4;47;95000;1;<b>sí</b>\r\n5;52;118000;3;<b>sí</b>\r\n"
).encode("cp1252")
MARKUP = ["<b>$x$ %{y}", "</script><i>&amp;"]


def choose_file(lab, content, name="data.csv"):
    panel = lab.open_panel("import")
    panel.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    return panel


def dispatch_transfer(lab, kind, text):
    """Drop a file, or paste text, on the page."""
    lab.page.evaluate(
        """([kind, text]) => {
            const data = new DataTransfer();
            if (kind === "drop") data.items.add(new File([text], "dropped"));
            else data.setData("text/plain", text);
            const Kind = kind === "drop" ? DragEvent : ClipboardEvent;
            document.body.dispatchEvent(new Kind(kind, {dataTransfer: data, clipboardData: data, bubbles: true}));
        }""",
        [kind, text],
    )
    return lab.page.locator("[data-panel=import]")


def download_file(lab, label):
    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name=label, exact=True).click()
    return download.value.path().read_bytes()


def get_link(lab):
    field = lab.open_panel("share").locator("input[readonly]")
    return lab.wait_until(field.input_value)


def generate_scattered_points(count):
    X = np.random.default_rng(0).normal(size=(count, 2))
    return {"points": build_points(X.tolist(), X[:, 0] > 0), "model": {"kernel": "linear"}}


def test_import_fit_share_and_reopen(open_lab):
    lab = open_lab()
    before = lab.get_state()
    panel = choose_file(lab, SALARIES)
    panel.get_by_text("Line 5: “Edad” has no value.").wait_for()
    assert panel.locator(".column-list label:has(:checked)").all_inner_texts() == ["Edad", "Sueldo", "Hijos"]
    assert panel.get_by_label("Class").locator(":checked").inner_text() == "Categoría"
    assert panel.get_by_label("Scale each axis").is_checked()
    panel.get_by_label("Hijos").uncheck()
    assert not panel.locator("b").count()
    assert lab.get_state()["points"] == before["points"]
    panel.get_by_role("button", name="Import 4 points").click()

    state, fit_response = lab.get_state(), lab.get_fit_response()
    assert (state["axes"], state["scale"], state["points"][0]["x"]) == (["Edad", "Sueldo"], "symmetric", [19.5, 19000])
    assert state["view"][1][0] < 19000 < 118000 < state["view"][1][1] < 250000
    assert fit_response["predicted"] == ["añejo", "añejo", "<b>sí</b>", "<b>sí</b>"]

    reopened = open_lab(fragment=urlsplit(get_link(lab)).fragment)
    assert reopened.get_state() == state
    assert reopened.get_fit_response()["machines"][0]["g"] == fit_response["machines"][0]["g"]
    from_file = open_lab()
    choose_file(from_file, download_file(lab, "Save as a file"), "marginlab.json")
    from_file.wait_until(lambda: from_file.get_state() == state)

    lab.page.keyboard.press("Control+z")
    assert lab.get_state() | {"panel": None} == before


def test_columns_can_be_changed_swapped_and_dropped(open_lab):
    lab = open_lab()
    panel = choose_file(lab, SALARIES)
    panel.get_by_label("Edad").uncheck()
    panel.get_by_role("button", name="Import 5 points").wait_for()
    panel.get_by_role("button", name="Swap the axes").click()
    expect(panel.locator("th")).to_have_text(["Hijos", "Sueldo", "Categoría"])
    panel.get_by_label("Sueldo").uncheck()
    lab.wait_until(lambda: panel.locator("th").count() == 2)
    panel.get_by_role("button", name="Import 5 points").click()
    assert [point["x"] for point in lab.get_state()["points"]] == [[0], [2], [1], [1], [3]]
    assert lab.get_fit_response()["status"] == "ok"


def test_pasted_cells_with_an_ambiguous_number_ask_for_the_decimal_separator(open_lab):
    lab = open_lab(language="es")
    lab.allow_console_error("422")
    panel = dispatch_transfer(lab, "paste", "19.000\t2\tA\n20.500\t1\tB")
    panel.get_by_role("alert").get_by_text("«19.000»").wait_for()
    panel.get_by_label("Separador decimal").select_option("comma")
    panel.get_by_role("button", name="Importar 2 puntos").click()
    assert [point["x"] for point in lab.get_state()["points"]] == [[19000, 2], [20500, 1]]
    lab.page.locator(".toast").get_by_role("button", name="Deshacer").click()
    assert lab.get_state()["points"] == XOR


def test_a_pasted_matrix_is_not_taken_for_a_saved_file(open_lab):
    lab = open_lab()
    dispatch_transfer(lab, "paste", "[[5, 2, 1],\n [3, 4, -1]]").get_by_role("button", name="Import 2 points").click()
    assert lab.get_coordinates() == [[5, 2], [3, 4]]


def test_an_invalid_file_leaves_the_board_unchanged(open_lab):
    lab = open_lab()
    lab.allow_console_error("422")
    for text, cause in [
        ("Only words here", "No table"),
        ('{"version": 1, "points": [', "damaged"),
        ('{"version": 2}', "newer"),
        ('{"version": 1, "scale": "log"}', "“scale”"),
        ('[{"x": 1}]', "not saved by MarginLab"),
        ("1" * (MAX_BODY_BYTES + 1), "24 MB"),
    ]:
        dispatch_transfer(lab, "drop", text).get_by_role("alert").get_by_text(cause).wait_for()
        assert lab.get_state()["points"] == XOR


def test_copying_works_without_the_clipboard_api(open_lab):
    lab = open_lab(permissions=["clipboard-read"])
    lab.page.evaluate("window.board = navigator.clipboard; delete Navigator.prototype.clipboard")
    lab.open_panel("share").get_by_label("It opens with").select_option("worked")
    lab.page.get_by_role("button", name="Copy the link").click()
    lab.page.get_by_text("The link is copied").wait_for()
    fragment = urlsplit(lab.page.evaluate("window.board.readText()")).fragment
    state = lab.call_module("core/link.js", "(link, fragment) => link.decodeState(fragment)", fragment)
    assert state == lab.get_state() | {"panel": "worked"}


def test_a_link_that_opens_with_the_check_has_the_solution_hidden_already(open_lab):
    lab = open_lab()
    panel = lab.open_panel("share")
    panel.get_by_label("It opens with").select_option("check")
    panel.get_by_role("button", name="Copy the link").click()
    lab.page.get_by_text("The link is copied").wait_for()
    fragment = urlsplit(panel.get_by_role("textbox").input_value()).fragment
    state = lab.call_module("core/link.js", "(link, fragment) => link.decodeState(fragment)", fragment)
    assert (state["panel"], state["display"]["hidden"]) == ("check", True)


def test_an_oversized_link_shows_a_warning_and_offers_the_file(open_lab):
    lab = open_lab(generate_scattered_points(300))
    panel = lab.open_panel("share")
    panel.get_by_text("too large for a QR code").wait_for()
    assert panel.get_by_role("button", name="Copy the link").is_enabled()
    lab.update_state(points=generate_scattered_points(4000)["points"])
    panel.get_by_text("too large for a link").wait_for()
    assert json.loads(download_file(lab, "Save as a file"))["points"] == generate_scattered_points(4000)["points"]


@pytest.mark.parametrize("options", [{}, {"phone": True, "dark": True, "language": "es"}])
def test_the_panels_are_accessible_and_fit(open_lab, options):
    lab = open_lab(**options)

    def check():
        assert not lab.list_accessibility_violations()
        assert lab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    lab.open_panel("import")
    check()
    choose_file(lab, SALARIES.replace(b"Sueldo", b"Sueldo_" * 12)).locator("table").wait_for()
    check()
    lab.open_panel("export")
    check()
    lab.open_panel("share").get_by_role("button", name="QR").click()
    lab.page.locator("dialog").get_by_text("--host 0.0.0.0", exact=True).wait_for()
    lab.wait_until(lambda: lab.page.locator("dialog img").evaluate("(image) => image.naturalWidth"))
    check()
    lab.page.keyboard.press("Escape")
    lab.page.locator("dialog").wait_for(state="detached")


def test_every_export_is_whole_and_keeps_names_as_text(open_lab, get_browser, tmp_path):
    classes = [{"id": id_, "name": name} for id_, name in enumerate(MARKUP)]
    points = XOR + build_points([(0.9, 0.1)], [0], test=True)
    lab = open_lab({"points": points, "classes": classes, "axes": ["<a href='x'>$y$", "=1+1"]})
    state = lab.get_state()
    lab.open_panel("export")
    assert struct.unpack(">II", download_file(lab, "PNG")[16:24]) == (2560, 1440)
    drawn = "".join(ElementTree.fromstring(download_file(lab, "SVG")).itertext())
    assert all(text in drawn for text in [*MARKUP, *state["axes"], "(xᵀy + 1)²"])

    exec(download_file(lab, "Python script"), script := {})
    np.testing.assert_allclose(script["g"](script["X"]), [[1, 1, -1, -1]], atol=1e-5)

    (file := tmp_path / "figure.html").write_bytes(download_file(lab, "Interactive HTML"))
    offline = get_browser().new_page(offline=True)
    requests = []
    offline.on("request", lambda request: requests.append(request.url))
    offline.goto(file.as_uri())
    offline.locator(".scatterlayer .point").first.wait_for()
    assert set(MARKUP) <= set(offline.locator(".legendtext").all_text_contents())
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [file.as_uri()]
    offline.close()

    other = open_lab({"points": []})
    choose_file(other, download_file(lab, "CSV")).get_by_role("button", name="Import 5 points").click()
    names = {item["id"]: item["name"] for item in other.get_state()["classes"]}
    assert [(p["x"], names[p["class"]], p["test"]) for p in other.get_state()["points"]] == [
        (p["x"], MARKUP[p["class"]], p["test"]) for p in points
    ]
    assert other.get_state()["axes"] == state["axes"]


def test_the_exported_figure_is_whole_and_keeps_names_as_text(open_lab):
    classes = [{"id": 0, "name": "<b>$a$</b>"}, {"id": 1, "name": "%{x}"}]
    lab = open_lab({"points": XOR, "classes": classes, "axes": ["<i>age</i>", ""]}, dark=True)
    figure = lab.call_module("board/figure.js", "({buildBoardFigure}) => buildBoardFigure()")
    script = "({toImage}, figure) => toImage(figure, {format: 'svg', width: 1280, height: 720})"
    image = unquote(lab.call_module("ui/plotly.js", script, figure).partition(",")[2])
    read_script = "(svg) => new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement.textContent"
    text = lab.page.evaluate(read_script, image)
    for name in ("<b>$a$</b>", "%{x}", "<i>age</i>", "Support vector", "Boundary, g = 0"):
        assert name in text
    assert [len(trace["x"]) for trace in figure["data"] if trace["mode"] == "markers"] == [2, 2, 4]


def test_the_qr_dialog_asks_for_a_restart_only_if_the_server_listens_on_loopback_alone(client, monkeypatch):
    assert "data-listens-publicly" not in client.get("/").text
    monkeypatch.setattr(client.app.state.settings, "host", "0.0.0.0")
    assert "data-listens-publicly" in client.get("/").text


def test_the_preview_chooses_the_encoding(open_lab):
    lab = open_lab()
    panel = choose_file(lab, SALARIES.decode("cp1252").encode("mac_roman"))
    expect(panel).to_contain_text("Not read, being above the table: line 1.")
    panel.get_by_label("Encoding").select_option("mac_roman")
    expect(panel.get_by_label("Class").locator(":checked")).to_have_text("Categoría")
    panel.get_by_role("button", name="Import 4 points").click()
    assert "añejo" in lab.get_fit_response()["classes"]


def test_the_toast_undoes_the_import_whatever_came_after(open_lab):
    lab = open_lab()
    before = lab.get_state()
    choose_file(lab, SALARIES).get_by_role("button", name="Import 4 points").click()
    lab.page.check("#kernel [value=rbf]")
    lab.page.locator(".toast").get_by_role("button", name="Undo").click()
    assert lab.get_state() == before | {"model": before["model"] | {"kernel": "rbf"}}


def test_no_homework_link_or_export_carries_the_solution(open_lab):
    lab = open_lab({"points": XOR, "model": {"manual": {"w": [0.6667]}}, "display": {"alpha": True}})
    lab.page.click("#pin")
    field = lab.open_panel("check").get_by_role("textbox", name="α₁")
    field.fill("8/3")

    def decode(url):
        return lab.call_module("core/link.js", "(link, fragment) => link.decodeState(fragment)", urlsplit(url).fragment)

    def assert_no_answers(state):
        assert (state["panel"], state["display"]["hidden"], state["pinned"]) == ("check", True, None)
        assert not re.search("8/3|0.6667", json.dumps(state))

    lab.wait_until(lambda: decode(lab.page.url)["panel"] and lab.page.evaluate("history.state.state?.panels.check"))
    assert_no_answers(decode(lab.page.url))
    expect(lab.page.locator("#board .js-line")).to_have_count(0)
    lab.page.reload()
    expect(field).to_have_value("8/3")
    assert lab.get_state()["pinned"]

    panel = lab.open_panel("export")
    assert not re.search("α|2.66", download_file(lab, "CSV").decode())
    assert not re.search("α|Pinned|Boundary", "".join(ElementTree.fromstring(download_file(lab, "SVG")).itertext()))
    expect(panel.get_by_role("button", name="Python script")).to_be_disabled()
    for name in ("degrees", "search", "cover"):
        expect(lab.open_panel(name)).to_contain_text("The solution is hidden.")

    lab.page.keyboard.press("h")
    lab.open_panel("share").get_by_label("It opens with").select_option("check")
    assert_no_answers(json.loads(download_file(lab, "Save as a file")))
    assert_no_answers(decode(lab.page.locator("[data-panel=share] input[readonly]").input_value()))


def read_svg_text(lab):
    lab.open_panel("export")
    return "".join(ElementTree.fromstring(download_file(lab, "SVG")).itertext())


def test_a_figure_has_the_labels_the_badge_and_the_panels_lines(open_lab):
    points = build_points([(0, 1.5), (1, 1.5), (0.5, -0.5)], [0, 0, 1])
    lab = open_lab({"points": points, "scale": "unit", "display": {"alpha": True}, "model": {"kernel": "linear"}})
    lab.open_panel("weights").get_by_role("button", name="Reveal the optimum").click()
    text = read_svg_text(lab)
    assert all(part in text for part in ("α₃\u00a0=\u00a02", "Inputs scaled to [0, 1]", "Widest margin"))

    lab.open_panel("bayes").get_by_role("button", name="Draw 50 training").click()
    expect(lab.page.locator("#legend")).to_contain_text("Bayes boundary")
    text = read_svg_text(lab)
    assert "Bayes boundary" in text
    assert "Widest margin" not in text
    lab.page.get_by_role("button", name="Close the panel").click()
    assert lab.get_session()["overlays"] == {}


def test_a_long_legend_is_whole_in_a_figure(open_lab, get_browser):
    classes = [{"id": id_, "name": f"{id_} " + "Wide name " * 3 + "W" * 25} for id_ in range(10)]
    rows = [(id_ % 4 / 2, id_ // 4 / 2) for id_ in range(10)]
    lab = open_lab(
        {"classes": classes, "points": build_points(rows, range(10)) + build_points(rows, range(10), test=True)}
    )
    lab.open_panel("export")
    with get_browser().new_page(viewport={"width": 1280, "height": 720}) as page:
        page.set_content(f"<body style='margin: 0'>{download_file(lab, 'SVG').decode()}")
        boxes = page.locator(".legendtext").evaluate_all(
            "(all) => all.map((text) => text.getBoundingClientRect().toJSON())"
        )
        legend = page.locator(".legend .bg").bounding_box()
    assert len(boxes) > 20
    assert max(box["right"] for box in boxes) <= 1280
    assert max(box["bottom"] for box in boxes) <= legend["y"] + legend["height"] <= 720
