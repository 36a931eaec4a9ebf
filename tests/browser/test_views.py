import base64

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import ndimage

from tests.browser.lab import XOR, build_points

LINE = {"dimension": 1, "points": build_points([[-1], [0], [2], [5]], [0, 0, 1, 1]), "view": [[-3, 7], [-4, 4]]}
QUADRATIC_XOR = {"learner": "manual", "basis": "terms", "manual": {"w": [1, 1, -2], "w0": "-1/4"}}
BLUE, ORANGE, TEAL, INK = (11, 108, 184), (217, 86, 11), (12, 106, 99), (29, 39, 51)
READ_CANVAS_SCRIPT = """(canvas) => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return [canvas.width, new Uint8Array(data.buffer).toBase64()];
}"""


def locate_column(panel, number):
    return panel.locator(f"tbody tr > :nth-child({number})")


def test_the_network_shows_the_weights_and_updates_with_the_board(open_lab):
    lab = open_lab({"points": XOR, "model": QUADRATIC_XOR})
    panel = lab.open_panel("network")
    expect(panel.locator(".weight")).to_have_text(["1", "1", "−2", "−0.25"])
    expect(locate_column(panel, 5)).to_have_text(["0.75", "0.75", "−0.25", "−0.25"])
    panel.get_by_role("button", name="Select point 3").click()
    assert lab.get_session()["selected"] == 2
    assert not lab.list_accessibility_violations()
    lab.drag((1, 1), (1.5, 1))
    expect(locate_column(panel, 4).last).to_have_text("1.5")


def test_a_kernel_s_network_has_a_unit_for_each_support_vector_and_can_be_hidden(open_lab):
    lab = open_lab({"points": XOR, "panel": "network", "display": {"hidden": True}}, language="es", phone=True)
    panel = lab.page.locator("[data-panel=network]")
    expect(panel).to_contain_text("La solución está oculta")
    expect(panel.locator(".weight")).to_have_count(0)
    panel.get_by_role("button", name="Mostrarla").tap()
    expect(panel.locator(".weight")).to_have_text(["2,667", "2,667", "−3,333", "−2", "−1"])


def read_scene(lab):
    """Return the pixels of the 3-D scene, as RGBA rows."""
    width, content = lab.page.locator(".scene canvas").evaluate(READ_CANVAS_SCRIPT)
    return np.frombuffer(base64.b64decode(content), np.uint8).reshape(-1, width, 4).astype(int)


def match_colour(pixels, colour):
    return np.abs(pixels - [*colour, 255]).max(axis=2) < 12


def find_markers(pixels, colour):
    """Return the centres (x, y) of the large blobs of `colour`, from left to right. Lines and text are too thin."""
    labels, count = ndimage.label(ndimage.binary_erosion(match_colour(pixels, colour), np.ones((9, 9))))
    return sorted((x, y) for y, x in ndimage.center_of_mass(labels > 0, labels, range(1, count + 1)))


def test_the_xor_is_large_and_its_classes_are_on_opposite_sides_of_the_plane(open_lab):
    lab = open_lab({"points": XOR, "model": QUADRATIC_XOR, "panel": "space"}, reduced_motion="reduce")
    lab.wait_until(lambda: lab.page.locator(".scene").is_visible() and len(find_markers(read_scene(lab), BLUE)) == 2)
    box, pixels = lab.page.locator(".scene").bounding_box(), read_scene(lab)
    assert min(box["width"], box["height"]) > 500
    assert not lab.list_accessibility_violations()
    outline_rows, outline_columns = np.nonzero(match_colour(pixels, TEAL))
    assert np.ptp(outline_columns) > 0.7 * box["width"]
    for colour, side in ((ORANGE, np.less), (BLUE, np.greater)):
        markers = find_markers(pixels, colour)
        assert len(markers) == 2
        for x, y in markers:
            assert side(y, outline_rows[outline_columns == round(x)].mean())


def test_edge_on_shows_the_plane_as_the_line_that_its_weights_give(open_lab):
    lab = open_lab({"points": XOR, "model": QUADRATIC_XOR}, reduced_motion="reduce")
    # As a lesson's button does, before the panel has loaded.
    lab.call_module("core/actions.js", "({runAction}) => runAction('edge_on')")
    lab.open_panel("space")
    lab.wait_until(lambda: lab.get_state()["panels"].get("space") == {"turn": pytest.approx(-45), "tilt": 0})
    pixels = read_scene(lab.wait_until_idle())
    # Seen along x₁ = −x₂, the screen shows u = x₁ + x₂ against x₁x₂. The crosses are at (0, 0) and (2, 1).
    origin, corner = np.array(find_markers(pixels, ORANGE))

    def convert_to_data(positions):
        return (np.array(positions) - origin) / (corner - origin) * [2, 1]

    np.testing.assert_allclose(convert_to_data(find_markers(pixels, BLUE)), [[1, 0]], atol=0.01)
    u, height = convert_to_data(np.argwhere(match_colour(pixels, TEAL))[:, ::-1]).T
    np.testing.assert_allclose(u - 2 * height - 1 / 4, 0, atol=0.03)

    def measure_rise():
        (_, low), (_, high) = find_markers(read_scene(lab.wait_until_idle()), ORANGE)
        return low - high

    lab.page.get_by_role("slider", name="From flat to lifted").fill("0")
    assert measure_rise() == pytest.approx(0, abs=1)
    lab.page.locator(".scene").press("ArrowLeft")
    assert lab.get_state()["panels"]["space"]["turn"] == pytest.approx(-45 + 10)


def test_the_surface_has_the_height_of_g_and_offers_a_lift(open_lab):
    state = {"points": XOR, "panel": "space", "panels": {"space": {"turn": -70, "tilt": 0}}}
    lab = open_lab(state, reduced_motion="reduce")
    panel = lab.page.locator("[data-panel=space]")
    expect(panel).to_contain_text("The height is g")
    pixels = read_scene(lab.wait_until_idle())
    # Every point is a support vector, at g = ±1.
    plane_row = np.median(np.nonzero(match_colour(pixels, TEAL))[0])
    heights = [[plane_row - y for _, y in find_markers(pixels, colour)] for colour in (BLUE, ORANGE)]
    assert heights[0][0] > 50
    assert heights[1][0] == pytest.approx(-heights[0][0], abs=3)

    panel.get_by_role("button", name="Lift with x₁, x₂, x₁x₂").click()
    expect(panel).to_contain_text("g = 0 is a plane")
    ink_count = match_colour(read_scene(lab.wait_until_idle()), INK).sum()
    panel.get_by_role("checkbox", name="Lifted board").check()
    # The boundary is the only ink that this adds.
    assert match_colour(read_scene(lab.wait_until_idle()), INK).sum() > ink_count + 100


def test_a_touch_drag_rotates_the_scene(open_lab):
    state = {"points": XOR, "model": QUADRATIC_XOR, "panel": "space", "panels": {"space": {"turn": -65, "tilt": 16}}}
    lab = open_lab(state, phone=True, reduced_motion="reduce")
    scene = lab.page.locator(".scene")
    scene.scroll_into_view_if_needed()
    box, touch = scene.bounding_box(), lab.page.context.new_cdp_session(lab.page)
    for kind, offset_x in (("touchStart", 100), ("touchMove", 140), ("touchMove", 180), ("touchEnd", None)):
        fingers = [{"x": box["x"] + offset_x, "y": box["y"] + box["height"] / 2}] if offset_x else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    lab.wait_until(lambda: lab.get_state()["panels"]["space"] == {"turn": -105, "tilt": 16})


def test_the_course_s_line_in_weight_space(open_lab):
    lab = open_lab(LINE | {"panels": {"weights": {"constraints": "separating"}}})
    panel = lab.open_panel("weights")
    expect(locate_column(panel, 2)).to_have_text(["−w + w₀ > 0", "w₀ > 0", "−2w − w₀ > 0", "−5w − w₀ > 0"])
    for name, text in (("w", "-1"), ("w₀", "3/2")):
        panel.get_by_role("textbox", name=name, exact=True).fill(text)
        lab.page.keyboard.press("Enter")
    expect(locate_column(panel, 3)).to_have_text(["2.5", "1.5", "0.5", "3.5"])

    panel.get_by_role("radio", name="Primal: y·g ≥ 1").check()
    expect(locate_column(panel, 4)).to_have_text(["yes", "yes", "no", "yes"])
    expect(panel).to_contain_text("w = −1, w₀ = 1: boundary x = 1, margin 1")
    panel.locator(".knob").drag_to(panel.locator(".optimum"), force=True)
    assert lab.get_fit_response()["machines"][0]["g"] == [2, 1, -1, -4]
    panel.locator(".knob").press("ArrowUp")
    assert lab.get_state()["model"]["manual"] == {"w": [-1], "w0": 1.1}
    assert not lab.list_accessibility_violations()


def test_a_line_is_dragged_by_hand_and_the_optimum_revealed(open_lab):
    lab = open_lab({"points": build_points([(0, 1.5), (1, 1.5), (0.5, -0.5)], [0, 0, 1])})
    panel = lab.open_panel("weights")
    panel.get_by_role("button", name="Draw a line by hand").click()
    lab.wait_until_idle()
    middle = lab.get_session()["overlays"]["weights"]["handles"][1]["position"]
    lab.drag(middle, (0.5, 1))
    expect(panel.locator("dd")).to_have_text(["0.5", "?"])
    panel.get_by_role("button", name="Reveal the optimum").click()
    expect(panel.locator("dd")).to_have_text(["0.5", "1"])
    lab.update_state(notation="standard")
    expect(panel.locator("dd")).to_have_text(["1", "2"])
    lab.call_module("core/actions.js", "({runAction}) => runAction('optimum')")
    expect(panel.locator("dd")).to_have_text(["1", "?"])
    assert lab.get_fit_response()["training_error"] == 0
    assert not lab.list_accessibility_violations()

    lab.update_state(points=XOR)
    panel.get_by_role("button", name="Load separable points").click()
    expect(panel.get_by_text("No straight boundary")).to_be_hidden()
    lab.update_state(panel=None)
    assert lab.get_session()["overlays"] == {}
