"""The widget in a real JupyterLab, in Chromium. It is one test because starting JupyterLab takes most of its time."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import EXECUTABLE
from tests.notebook.jupyterlab import Notebook, run_jupyterlab

MARKUP = "<img src=x onerror=alert(1)>"
CELLS = [
    f"""
import marginlab, pandas, psutil
from marginlab.learning.kernels import RadialBasis
from marginlab.learning.svm import SVM

def list_resources():
    process = psutil.Process()
    return sorted(item.laddr.port for item in process.net_connections() if item.status == "LISTEN"), process.children()

initial_resources = list_resources()
table = pandas.DataFrame([[0, 1], [1, 0], [0, 0], [1, 1]], columns=[{MARKUP!r}, "width"])
plane = marginlab.show(table, ["b"] * 2 + [{MARKUP!r}] * 2, model=SVM(RadialBasis(2), C=10), scale="unit")
plane""",
    "line = marginlab.show([-1, 0, 2, 5], [1, 1, -1, -1])\nline",
    "marginlab.plot(plane.classifier, axes=plane.axes)",
]
HOST_STATE_SCRIPT = """() => ({
    url: location.href,
    historyLength: history.length,
    storageKeys: [localStorage, sessionStorage].flatMap(Object.keys).filter((key) => key.includes("marginlab")),
    font: getComputedStyle(document.body).font,
    token: getComputedStyle(document.documentElement).getPropertyValue("--sans"),
    cellTypes: [...jupyterapp.shell.currentWidget.model.cells].map((cell) => cell.type),
})"""


@pytest.fixture
def notebook(tmp_path):
    with run_jupyterlab(tmp_path, CELLS) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(**EXECUTABLE).new_page(viewport={"width": 1300, "height": 2000})
        page.set_default_timeout(90_000)
        notebook = Notebook(page, url)
        page.goto(url)
        notebook.wait_for_kernel()
        yield notebook
        assert not notebook.list_unexpected_errors()


def test_boards_are_edited_read_back_and_restored(notebook):
    def wait_for_value(expression, expected):
        notebook.wait_until(lambda: notebook.evaluate_python(expression) == expected)

    page = notebook.page
    notebook.run_command("notebook:run-all-cells")
    plane, line = notebook.get_board(0), notebook.get_board(1)
    host_state = page.evaluate(HOST_STATE_SCRIPT)
    assert (host_state["storageKeys"], host_state["token"]) == ([], "")

    # The user's text stays text, on the board and in the figure.
    expect(plane.frame.locator("#board .xtitle")).to_have_text(MARKUP)
    expect(plane.frame.locator("#toolbar")).to_contain_text(MARKUP)
    expect(plane.frame.locator("img[src=x], a:visible")).to_have_count(0)
    expect(page.locator(".jp-OutputArea .xtitle")).to_have_text(MARKUP)

    # An edit reaches Python, whose classifier is the one on the board.
    plane.drag((1, 1), (1.5, 1.5)).click(-0.5, 1.5)
    cost = plane.frame.get_by_role("textbox", name="cost of slack")
    cost.fill("1/2")
    cost.press("Enter")
    wait_for_value("repr(plane.model)", "SVM(kernel=RadialBasis(lam=2.0), C=0.5, class_weights=None)")
    edited_points = [[0, 1], [1, 0], [0, 0], [1.5, 1.5], [-0.5, 1.5]]
    assert notebook.evaluate_python("plane.X.tolist(), plane.y[-1], plane.scale") == [edited_points, MARKUP, "unit"]
    expected_g = plane.get_fit_response()["machines"][0]["g"]
    assert notebook.evaluate_python("plane.classifier.machines[0].g.tolist()") == pytest.approx(expected_g)

    # The boards are independent. In JupyterLab's command mode, "m" would make the cell Markdown and "b" add one.
    line.drag((2,), (3,))
    wait_for_value("line.X.tolist(), line.y.tolist()", [[[-1], [0], [3], [5]], [1, 1, -1, -1]])
    for key in ("m", "b", "Control+z"):
        page.keyboard.press(key)
    wait_for_value("line.X.tolist()", [[-1], [0], [2], [5]])
    line.frame.get_by_role("combobox").last.select_option("moons")
    wait_for_value("line.X.shape, sorted(set(line.y))", [[100, 2], ["ω1", "ω2"]])
    assert notebook.evaluate_python("plane.X.tolist()") == edited_points
    assert page.evaluate(HOST_STATE_SCRIPT) == host_state
    assert notebook.evaluate_python("list_resources() == initial_resources")

    # A second view of a board starts from its edits, and the first view follows it.
    notebook.run_cell(2, "plane")
    second_view = notebook.get_board(2)
    assert second_view.get_state() == plane.get_state()
    second_view.drag((0, 0), (-0.5, -0.5))
    notebook.wait_until(lambda: plane.get_state()["points"][2]["x"] == [-0.5, -0.5])
    wait_for_value("plane.X[2].tolist()", [-0.5, -0.5])

    notebook.run_command("apputils:change-theme", theme="JupyterLab Dark")
    expect(plane.frame.locator("html")).to_have_attribute("data-theme", "dark")

    # After a reload the board comes from the kernel, and still fits.
    expected_state = plane.get_state()
    notebook.run_command("docmanager:save")
    page.reload()
    notebook.wait_for_kernel()
    plane = notebook.get_board(0)
    assert plane.get_state() == expected_state
    assert plane.get_fit_response()["status"] == "ok"

    # Many columns open on a slice, where a drag changes only the two that it shows.
    rows = [[0, 5, 1], [1, 6, 0], [0, 7, 0], [1, 8, 1]]
    notebook.run_cell(1, f"space = marginlab.show({rows}, list('aabb'), pair=(2, 0))\nspace")
    space = notebook.get_board(1)
    expect(space.frame.locator(".slice-description")).to_contain_text("3 features")
    space.frame.locator("#toolbar .classes button").first.click()
    space.drag((1, 1), (0.5, 0.5))
    wait_for_value("space.X.tolist()", [*rows[:3], [0.5, 8, 0.5]])
