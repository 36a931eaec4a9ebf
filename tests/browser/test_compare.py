import json
import re
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC

from tests.browser.lab import XOR, build_points, generate_points

LINEAR = {"model": {"kernel": "linear", "svm": {"C": 1}}}
RADIAL = {"model": {"kernel": "rbf", "svm": {"C": 1}}}
HARD_LINEAR = {"model": {"kernel": "linear", "svm": {"hard": True}}}
QUADRATIC = {"model": {"kernel": "polynomial"}}
BLUE, ORANGE = "blue", "orange"
READ_TINT_SCRIPT = """(canvas, [x, y]) => {
    const [red, , blue, alpha] = canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data;
    return alpha ? (blue > red ? "blue" : "orange") : null;
}"""


def open_comparison(open_lab, comparison, state, **options):
    lab = open_lab(state | {"panel": "compare", "comparison": comparison}, **options)
    expect(lab.page.locator(".compared[aria-busy=false]")).to_have_count(len(comparison))
    return lab, lab.page.locator(".compared")


def locate_metric(tiles, name):
    return tiles.locator(f"[data-metric={name}] dd")


def read_tint(tile, x, y):
    """Return the colour of the region at a fraction of the tile's width and height."""
    return tile.locator(".tile-scene").evaluate(READ_TINT_SCRIPT, [x, y])


def download_figure(lab, button_name):
    if lab.page.locator("#compare-export").is_hidden():
        lab.page.get_by_role("button", name="As one figure").click()
    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name=button_name).click()
    return download.value.path().read_bytes()


def download_plotly_figure(lab):
    with lab.page.expect_request("**/api/export/html") as request:
        assert b"Plotly.newPlot" in download_figure(lab, "Interactive HTML")
    return request.value.post_data_json


def test_tiles_match_scikit_learn_and_follow_a_drag(open_lab):
    points = generate_points("moons", 40, 0.25) + generate_points("moons", 20, 0.25, seed=2, test=True)
    lab, tiles = open_comparison(open_lab, [LINEAR, RADIAL], {"points": points, "view": [[-1.5, 2.5], [-1.5, 2]]})

    def check_metrics():
        rows = lab.get_state()["points"]
        X, y = np.array([row["x"] for row in rows]), np.array([row["class"] for row in rows])
        machines = [SVC(kernel=kernel, gamma=1, tol=1e-9).fit(X[:40], y[:40]) for kernel in ("linear", "rbf")]
        for name, part in (("training", slice(40)), ("test", slice(40, None))):
            errors = [f"{100 * (1 - machine.score(X[part], y[part])):.3g}%" for machine in machines]
            expect(locate_metric(tiles, name)).to_have_text(errors)
        expect(locate_metric(tiles, "support")).to_have_text([str(len(machine.support_)) for machine in machines])
        return locate_metric(tiles, "training").all_text_contents()

    before = check_metrics()
    highest = max((point["x"] for point in points[:40] if point["class"] == 0), key=lambda position: position[1])
    lab.drag(highest, (1.2, -0.8))
    assert check_metrics() != before
    assert not lab.list_accessibility_violations()


def test_the_list_is_edited_undone_and_restored_from_its_link(open_lab):
    lab = open_lab({"points": XOR})
    panel = lab.open_panel("compare")
    titles, add_button = panel.locator(".tile-title"), panel.get_by_role("button", name="Add the board")
    add_button.click()
    expect(add_button).to_be_disabled()
    panel.get_by_role("button", name="Compare the kernels").click()
    expect(titles).to_have_text([re.compile(f"^{name}") for name in ("Linear", "Polynomial", "Radial", "")])

    titles.nth(2).click()
    assert lab.get_state()["model"]["kernel"] == "rbf"
    lab.update_state(scale="unit")
    panel.get_by_role("button", name="Replace with").first.click()
    expect(titles.first).to_have_text(re.compile(r"^Radial.*scaled to \[0, 1\]"))
    panel.get_by_role("button", name="Remove Polynomial").click()
    expect(titles).to_have_count(3)
    expect(titles.nth(1)).to_be_focused()
    lab.page.keyboard.press("Control+z")
    expect(titles).to_have_count(4)
    names = titles.all_text_contents()

    lab.page.reload()
    expect(titles).to_have_text(names)
    expect(locate_metric(panel, "support").nth(1)).to_have_text("4")


def test_regions_follow_the_dimension_and_the_view_and_a_failure_is_explained(open_lab):
    lab, tiles = open_comparison(open_lab, [HARD_LINEAR, QUADRATIC], {"points": XOR})
    expect(tiles.first).to_contain_text("No line separates")
    assert read_tint(tiles.first, 0.31, 0.07) is None
    assert [read_tint(tiles.last, x, 0.07) for x in (0.31, 0.69)] == [BLUE, ORANGE]

    lab.update_state(dimension=1, points=build_points([[-1], [0], [2], [5]], [0, 0, 1, 1]), view=[[-3, 7], [-4, 4]])
    expect(locate_metric(tiles.first, "support")).to_have_text("2")
    expect(tiles.first.locator(".failure")).to_be_hidden()
    # The boundary x = 1 is at 40% of the view, and then at 80%.
    lab.wait_until(lambda: [read_tint(tiles.first, x, 0.93) for x in (0.13, 0.63)] == [BLUE, ORANGE])
    lab.update_state(view=[[-7, 3], [-4, 4]])
    lab.wait_until(lambda: [read_tint(tiles.first, x, 0.93) for x in (0.63, 0.97)] == [BLUE, ORANGE])


def test_a_slow_model_fades_and_delays_neither_the_board_nor_the_other_tile(open_lab):
    lab, tiles = open_comparison(open_lab, [RADIAL, LINEAR], {"points": XOR})
    held_routes = []
    lab.page.route(
        "**/api/fit", lambda route: held_routes.append(route) if "rbf" in route.request.post_data else route.continue_()
    )
    lab.click(1.5, 1.5)
    assert len(lab.get_fit_response()["predicted"]) == 5
    expect(tiles.first).to_have_class(re.compile("outdated"))
    expect(tiles.last).to_have_attribute("aria-busy", "false")
    held_routes[-1].continue_()
    expect(tiles.first).not_to_have_class(re.compile("outdated"))


def test_the_export_has_a_subplot_per_model_and_one_legend(open_lab):
    names = ["<b>a</b>", "$b$", "c"]
    points = build_points([(0, 0), (0, 1), (3, 0), (3, 1), (1.5, 3), (1.5, 4)], [0, 0, 1, 1, 2, 2])
    state = {"points": points, "view": [[-1, 4], [-1, 5]], "classes": [{"id": i, "name": "xyz"[i]} for i in range(3)]}
    manual = {"model": {"learner": "manual"}}
    lab, tiles = open_comparison(open_lab, [LINEAR, RADIAL, QUADRATIC], state)
    lab.allow_console_error("422")
    failing_entry = lab.call_module("core/state.js", "(m, json) => m.parseState(json)", {"version": 1} | manual)
    lab.update_state(
        classes=[{"id": index, "name": name} for index, name in enumerate(names)],
        comparison=[*lab.get_state()["comparison"], {"model": failing_entry["model"], "scale": "none"}],
    )
    expect(locate_metric(tiles, "training")).to_have_text(["0%", "0%", "0%", "–"])
    expect(tiles.last.locator(".failure")).to_be_visible()

    assert struct.unpack(">II", download_figure(lab, "PNG")[16:24]) == (2560, 1440)
    svg = ElementTree.fromstring(download_figure(lab, "SVG"))
    legend = ["".join(node.itertext()) for node in svg.iter() if node.get("class") == "legendtext"]
    assert legend == ["Boundary", *names]
    figure = download_plotly_figure(lab)
    assert [trace["xaxis"] for trace in figure["data"] if trace["name"] == "Boundary"] == ["x", "x2", "x3"]
    assert [trace["x"] for trace in figure["data"] if trace["name"] == "c"] == [[1.5, 1.5]] * 4
    assert "No boundary" in figure["layout"]["annotations"][-1]["text"]


def test_an_exported_boundary_is_where_the_margin_is_widest(open_lab):
    points = build_points([(0, 0), (0, 1), (1, 0), (1, 1)], [0, 0, 1, 1])
    lab, _ = open_comparison(open_lab, [RADIAL, HARD_LINEAR], {"points": points})
    traces = [trace for trace in download_plotly_figure(lab)["data"] if trace["xaxis"] == "x2"]
    for name, expected in (("Boundary, g = 0", 0.5), ("Margins, g = ±1", 0)):
        (trace,) = [trace for trace in traces if trace["name"] == name]
        assert trace["x"][:-1] == pytest.approx([expected] * (len(trace["x"]) - 1), abs=1e-3)


def test_a_hidden_solution_is_neither_shown_nor_exported(open_lab):
    lab, tiles = open_comparison(open_lab, [HARD_LINEAR, QUADRATIC], {"points": XOR})
    lab.call_module("core/store.js", "(store) => store.setDisplay({hidden: true})")
    expect(tiles.locator("dd")).to_have_text(["?"] * 4)
    expect(tiles.locator(".failure:visible")).to_have_count(0)
    for selector in (".tile-scene", ".points"):
        assert len(set(tiles.locator(selector).evaluate_all("(all) => all.map((item) => item.toDataURL())"))) == 1
    figure = download_plotly_figure(lab)
    assert {trace["name"] for trace in figure["data"]} == {"ω1", "ω2"}
    assert figure["layout"]["shapes"] == []
    assert not re.search("error|Support|boundary", json.dumps(figure["layout"]["annotations"]))

    lab.call_module("core/store.js", "(store) => store.setDisplay({hidden: false})")
    expect(tiles.last.locator("dd")).to_have_text(["0%", "4"])
