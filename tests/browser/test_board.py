"""Placing and editing points."""

import itertools

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import XOR, XOR_ALPHA, build_points, generate_points


@pytest.mark.parametrize("phone", [False, True], ids=["mouse", "touch"])
def test_imprecise_clicks_snap_to_xor_and_give_the_expected_alpha(open_lab, phone):
    lab = open_lab(phone=phone)
    press, position = (lab.page.tap, lab.tap) if phone else (lab.page.click, lab.click)
    press("#clear")
    expect(lab.page.locator("#notices")).to_contain_text("tap the board")
    position(0.08, 0.93)
    expect(lab.page.locator("#notices")).to_contain_text("two classes")
    notice, numbers = (lab.page.locator(part).bounding_box() for part in (".notice", "#board .xaxislayer-above"))
    assert notice["y"] > numbers["y"] + numbers["height"] or notice["y"] + notice["height"] < numbers["y"]
    position(1.1, -0.06)
    press("[data-class='1']")
    position(-0.1, 0.1)
    position(0.92, 1.07)
    assert lab.get_state()["points"] == XOR
    expect(lab.locate_column("alpha")).to_have_text(XOR_ALPHA)
    expect(lab.locate_metric("margin")).to_have_text("0.3062")
    assert lab.get_state()["view"] == [[-1, 2], [-1, 2]]


def test_plotly_lines_use_the_same_pixel_coordinates_as_the_points(open_lab):
    lab = open_lab()
    read_script = """(paths) => paths.flatMap((path) => [0.1, 0.3, 0.5, 0.7, 0.9].map((share) => {
        const {x, y} = path.getPointAtLength(share * path.getTotalLength()).matrixTransform(path.getScreenCTM());
        return [x, y];
    }))"""
    origin, corner = np.array(lab.get_pixel(0, 0)), np.array(lab.get_pixel(1, 1))
    unit = corner - origin
    assert unit[0] == pytest.approx(-unit[1])
    for trace, level in enumerate([1, -1, 0]):
        paths = lab.page.locator("#board .scatterlayer .trace").nth(trace).locator(".js-line")
        x1, x2 = ((np.array(paths.evaluate_all(read_script)) - origin) / unit).T
        g = 2 / 3 * (x1**2 + x2**2) - 4 * x1 * x2 + 4 / 3 * (x1 + x2) - 1
        slope = np.hypot(4 / 3 * x1 - 4 * x2 + 4 / 3, 4 / 3 * x2 - 4 * x1 + 4 / 3)
        assert np.max(np.abs(g - level) / slope) * unit[0] < 1


def test_a_drag_refits_before_release_snaps_to_the_grid_and_is_one_undo_step(open_lab):
    lab = open_lab()
    mouse = lab.page.mouse
    mouse.move(*lab.get_pixel(1, 1))
    mouse.down()
    mouse.move(*lab.get_pixel(1.27, 1.31), steps=5)
    expect(lab.locate_metric("margin")).not_to_have_text("0.3062")
    assert lab.get_coordinates()[3] == pytest.approx([1.27, 1.31], abs=0.01)
    mouse.move(*lab.get_pixel(1.52, 1.49), steps=5)
    mouse.up()
    assert lab.get_coordinates()[3] == [1.5, 1.5]
    lab.page.keyboard.press("Control+z")
    assert lab.get_state()["points"] == XOR
    lab.page.click("#redo")
    assert lab.get_coordinates()[3] == [1.5, 1.5]


def test_relabel_erase_spray_and_probe(open_lab):
    lab = open_lab()
    lab.page.click("#more-tools")
    lab.page.click("#probe")
    lab.click(0.5, 0.5)
    expect(lab.page.locator(".pin")).to_contain_text("g ≈ −0.3333 → ω2")
    lab.page.click("#probe")

    lab.click(0.03, 0.02)
    expect(lab.page.locator("#inspector")).to_contain_text("g = −1 · α ≈ 3.333")
    lab.page.get_by_label("Class of the selected point").select_option("ω1")
    assert [point["class"] for point in lab.get_state()["points"]] == [0, 0, 0, 1]

    lab.page.click("#erase")
    lab.click(0, 0)
    assert lab.get_coordinates() == [[0, 1], [1, 0], [1, 1]]

    lab.page.click("#spray")
    lab.drag((-0.5, -0.5), (0.5, -0.5))
    sprayed = np.array(lab.get_coordinates()[3:])
    assert len(sprayed) > 5
    assert np.all(np.abs(sprayed[:, 1] + 0.5) < 0.2)
    lab.page.click("#undo")
    assert len(lab.get_coordinates()) == 3


def test_pan_and_zoom_keep_what_is_under_the_pointer(open_lab):
    lab = open_lab()
    lab.drag((1.5, 1.5), (1, 1.5))
    assert np.array(lab.get_state()["view"]) == pytest.approx(np.array([[-0.5, 2.5], [-1, 2]]), abs=0.01)
    before = lab.get_pixel(1, 1)
    lab.page.mouse.move(*before)
    lab.page.mouse.wheel(0, -200)
    lab.wait_until(lambda: np.ptp(lab.get_state()["view"][0]) < 2.5)
    assert lab.get_pixel(1, 1) == pytest.approx(before, abs=1)
    assert lab.get_state()["points"] == XOR


def test_two_fingers_zoom_and_edit_nothing(open_lab):
    lab = open_lab(phone=True)
    lab.page.tap("#erase")
    start = [lab.get_pixel(0, 0), lab.get_pixel(1, 1)]
    end = [lab.get_pixel(-0.5, -0.5), lab.get_pixel(1.5, 1.5)]
    lab.touch(start[:1], start, end)
    assert np.array(lab.wait_until_idle().get_state()["view"]) == pytest.approx(np.array([[-0.25, 1.25]] * 2), abs=0.02)
    assert lab.get_state()["points"] == XOR


def test_a_finger_near_a_point_drags_it_and_not_the_page(open_lab):
    lab = open_lab(phone=True)
    start, end = (np.add(lab.get_pixel(*position), [12, 12]) for position in [(1, 1), (1.5, 1.5)])
    lab.touch([start], [(start + end) / 2], [end])
    assert lab.get_coordinates()[3] == [1.5, 1.5]
    assert lab.page.evaluate("scrollY") == 0
    expect(lab.locate_metric("margin")).not_to_have_text("0.3062")


def test_the_table_keeps_exact_values_and_rejects_invalid_input(open_lab):
    lab = open_lab(language="es")
    expect(lab.locate_column("alpha")).to_have_text([value.replace(".", ",") for value in XOR_ALPHA])
    lab.type_text("x₁ del punto 1", "-1/3")
    lab.type_text("x₂ del punto 1", "0,5")
    expect(lab.type_text("x₂ del punto 2", "1/0")).to_have_attribute("aria-invalid", "true")
    lab.page.click("#type-point summary")
    lab.page.get_by_label("x₁ de un punto nuevo").fill("√2")
    lab.type_text("x₂ de un punto nuevo", "2")
    assert lab.get_coordinates() == [["-1/3", 0.5], [1, 0], [0, 0], [1, 1], ["√2", 2]]
    assert len(lab.get_fit_response()["predicted"]) == 5
    lab.drag((1, 1), (1.5, 1))
    expect(lab.page.get_by_label("x₁ del punto 4")).to_have_value("1,5")


def test_badly_scaled_and_offset_data_get_a_usable_view(open_lab):
    lab = open_lab({"scale": "symmetric"})
    expect(lab.page.locator("#legend")).to_have_text("Inputs scaled to [−1, 1]")
    for x1, x2 in [(1e-6, 1e6), (1e12, 1e12)]:
        lab.update_state(points=[point | {"x": [point["x"][0] * x1, point["x"][1] * x2]} for point in XOR])
        lab.page.get_by_label("Fit the view to the points").click()
        assert lab.get_fit_response()["training_error"] == 0
        assert np.all(np.abs(np.subtract(lab.get_pixel(x1, x2), lab.get_pixel(0, 0))) > 100)


def test_incremental_marker_drawing_matches_a_full_redraw(open_lab):
    points = build_points([(0.5, 1.8)], [1]) + generate_points("moons", 150, 0.3)
    lab = open_lab({"points": points, "model": {"kernel": "rbf", "svm": {"C": 1}}})
    picture = "document.querySelector('#board canvas.points').toDataURL()"
    support = lab.click(0.5, 1.8).get_fit_response()["machines"][0]["support"]
    lab.drag((0.5, 1.8), (0, 1.2)).page.keyboard.press("Escape")
    assert lab.get_fit_response()["machines"][0]["support"] != support
    patched = lab.page.evaluate(picture)
    lab.page.reload()
    assert lab.wait_until_idle().page.evaluate(picture) == patched


def test_ten_thousand_points_can_be_edited_and_do_not_hide_the_boundary(open_lab):
    lab = open_lab({"model": {"learner": "least_squares"}})
    lab.update_state(points=build_points([(2, 1.5)], [0]) + generate_points("blobs", 9999, 0.05))
    expect(lab.page.locator("#board .crest")).to_be_visible()
    lab.drag((2, 1.5), (1.5, 1.5))
    expect(lab.page.get_by_label("x₁ of point 1", exact=True)).to_have_value("1.5")
    lab.click(2, 1)
    expect(lab.page.locator("#toasts")).to_contain_text("at most 10000 points")


def test_points_are_labelled_with_their_alpha_or_their_number(open_lab):
    lab = open_lab()
    tags = lab.page.locator(".tags span")
    expect(tags).to_have_count(0)
    lab.toggle_section("display")
    lab.page.get_by_label("α beside the points").check()
    expect(tags).to_have_text(["α₁ ≈ 2.667", "α₂ ≈ 2.667", "α₃ ≈ 3.333", "α₄ = 2"])
    lab.page.keyboard.press("h")
    expect(tags).to_have_count(0)
    lab.open_panel("worked")
    expect(tags).to_have_text(["1", "2", "3", "4"])


def test_a_fast_eraser_stroke_removes_every_point_on_its_path(open_lab):
    lab = open_lab({"points": build_points([(x / 4, 0.5) for x in range(6)] + [(0.5, 1)], [0, 1] * 3 + [0])})
    lab.page.click("#erase")
    lab.page.mouse.move(*lab.get_pixel(-0.5, 0.5))
    lab.page.mouse.down()
    lab.page.mouse.move(*lab.get_pixel(1.8, 0.5))
    lab.page.mouse.up()
    assert lab.get_coordinates() == [[0.5, 1]]
    lab.page.click("#undo")
    assert len(lab.get_coordinates()) == 7


@pytest.mark.parametrize(("phone", "width"), [(True, 360), (False, 1024), (False, 1366)])
def test_no_coordinate_is_cut_off_in_the_table(open_lab, phone, width):
    lab = open_lab({"points": generate_points("moons", 8) + build_points([(-1.2345, -0.6789)], [0])}, phone=phone)
    lab.page.set_viewport_size({"width": width, "height": 768})
    overflows = "(elements) => elements.map((element) => element.scrollWidth - element.clientWidth)"
    lab.wait_until_idle()
    assert max(lab.page.locator("#points input, :has(> #points)").evaluate_all(overflows)) <= 0
    lab.type_text("x₁ of point 1", "-0.123456789012345")
    assert max(lab.page.locator("#points input").evaluate_all(overflows)) <= 0
    assert lab.page.evaluate("document.documentElement.scrollWidth") == width


def test_a_point_on_the_margin_is_marked_even_if_its_alpha_is_zero(open_lab):
    points = build_points([(0, 1), (0, 0), (1.5, 1)], [0, 1, 0])
    lab = open_lab({"points": points, "model": {"kernel": "linear"}})
    expect(lab.locate_column("alpha")).to_have_text(["2", "2", "0"])
    expect(lab.page.locator("#legend")).to_contain_text("On the margin, α = 0")


def test_the_labels_of_neighbouring_points_do_not_overlap(open_lab):
    points = build_points([(0.5, 1), (0.55, 1), (0.6, 1), (0.5, 0)], [0, 0, 0, 1])
    lab = open_lab({"points": points, "model": {"kernel": "linear"}, "display": {"alpha": True}})
    expect(lab.page.locator(".tags span")).to_have_count(4)
    boxes = [label.bounding_box() for label in lab.page.locator(".tags span").all()]
    for first, second in itertools.permutations(boxes, 2):
        corner = first["x"] - second["x"], first["y"] - second["y"]
        assert not (-first["width"] < corner[0] < second["width"] and -first["height"] < corner[1] < second["height"])
