"""The controls, read back off the page."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from sklearn.metrics import confusion_matrix
from sklearn.svm import SVC

from marginlab.data.generators import generate
from tests.browser.lab import XOR, XOR_ALPHA, build_points, generate_points
from tests.browser.test_transfer import SALARIES, choose_file

DECODE_ADDRESS = "(link) => link.decodeState(location.hash.slice(1))"
LINE = {"dimension": 1, "points": build_points([[-1], [0], [2], [5]], [0, 0, 1, 1]), "view": [[-2, 6], [-4, 4]]}


def test_each_kernel_solves_xor_and_keeps_its_own_parameters(open_lab):
    lab = open_lab()
    for kernel in ("rbf", "tanh", "features", "polynomial"):
        lab.page.check(f"#kernel [value={kernel}]")
        assert lab.get_fit_response()["training_error"] == 0
    lab.page.click("#more-parameters summary")
    lab.type_text("λ, gain", "1/2")
    expect(lab.page.locator("#model .formula")).to_have_text("k(x, y) = ((1/2) xᵀy + 1)²")
    lab.page.check("#kernel [value=rbf]")
    lab.page.get_by_role("slider", name="λ").press("ArrowRight")
    expect(lab.page.locator("#model .formula")).to_have_text("k(x, y) = exp(−2 ‖x − y‖²)")
    assert lab.get_state()["model"]["kernels"]["polynomial"]["lambda"] == "1/2"


def test_linear_xor_is_reported_inseparable_and_offers_a_soft_margin(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "linear", "svm": {"hard": True}}})
    expect(lab.page.locator("#legend")).to_have_text("Cannot be separated")
    expect(lab.locate_metric("margin")).to_have_text("–")
    lab.page.get_by_role("button", name="Use a soft margin").click()
    expect(lab.page.locator("#notices")).to_contain_text("No line separates these points.")


def test_soft_margin_errors_on_separable_points_do_not_report_inseparability(open_lab):
    points = build_points([(0, 0), (0, 1), (0.5, 0), (1, 1)], [0, 0, 0, 1])
    lab = open_lab({"points": points, "model": {"kernel": "linear"}})
    with lab.page.expect_response(lambda response: '"C":null' in (response.request.post_data or "")):
        lab.type_text("C, cost of slack", "2^-15")
    expect(lab.wait_until_idle().locate_metric("training")).to_have_text("25%")
    expect(lab.page.locator("#notices")).to_contain_text("outside the view")
    expect(lab.page.locator("#notices")).not_to_contain_text("No line")


def test_each_learner_works_with_each_kind_of_feature(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "features"}})
    for learner in ("svm", "least_squares", "perceptron", "logistic"):
        lab.page.select_option("#learner", learner)
        for basis in ("terms", "gaussian", "spline", "polynomial"):
            lab.page.check(f"#basis [value={basis}]")
            fit_response = lab.get_fit_response()
            assert fit_response["training_error"] == 0
            expect(lab.page.locator("#model")).to_contain_text(f"{len(fit_response['machines'][0]['w'])} features")


def test_monomials_picked_one_by_one_reproduce_the_quadratic_kernel(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "features", "basis": "terms"}})
    for term in ("x₁²", "x₂²"):
        lab.page.get_by_label("Add a monomial…").select_option(label=term)
    for term in ("x₁", "x₂", "x₁x₂"):
        lab.type_text(f"Factor of {term}", "√2")
    expect(lab.locate_column("alpha")).to_have_text(XOR_ALPHA)


def test_normalising_weights_set_by_hand_on_a_line(open_lab):
    lab = open_lab(LINE | {"model": {"learner": "manual", "bases": {"polynomial": {"degree": 1}}}})
    lab.type_text("w₁", "-1")
    lab.type_text("w₀", "3/2")
    expect(lab.locate_column("g")).to_have_text(["2.5", "1.5", "−0.5", "−3.5"])
    lab.page.click("#normalise")
    expect(lab.locate_column("g")).to_have_text(["5", "3", "−1", "−7"])
    expect(lab.locate_metric("distance")).to_have_text("0.5")


def test_the_one_dimensional_board(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "linear"}})
    lab.toggle_section("inputs")
    lab.page.get_by_label("Line (1-D)").check()
    expect(lab.locate_column("alpha")).to_have_text(["0", "0.5", "0.5", "0"])
    lab.drag((2, 0), (4, 1))
    lab.click(-2.1, 2)
    assert lab.get_coordinates() == [[-1], [0], [4], [5], [-2]]
    expect(lab.locate_metric("margin")).to_have_text("2")


def test_held_out_points_and_slack_zones_agree_with_scikit_learn(open_lab):
    rows, labels = generate("moons", 100, 0.3, 5)
    y = np.array([label == "B" for label in labels], dtype=int)
    lab = open_lab({"points": build_points(rows.tolist(), y), "model": {"kernel": "rbf", "svm": {"C": 1}}})
    lab.toggle_section("test")
    lab.page.get_by_role("button", name="Split at random").click()
    test = np.array([point["test"] for point in lab.get_state()["points"]])
    assert np.bincount(y[test]).tolist() == [15, 15]

    oracle = SVC(C=1, gamma=1, tol=1e-9).fit(rows[~test], y[~test])
    counts = confusion_matrix(y[test], oracle.predict(rows[test]))
    expect(lab.page.locator("#confusion tbody td")).to_have_text([str(count) for count in counts.flat])
    expect(lab.locate_metric("test")).to_have_text(f"{100 - 100 * np.trace(counts) / 30:.3g}%")
    slack = np.maximum(1 - (2 * y[~test] - 1) * oracle.decision_function(rows[~test]), 0)
    zones = np.histogram(slack, [0, 1e-5, 1, np.inf])[0]
    expect(lab.page.locator(".zones b")).to_have_text([str(count) for count in zones])
    expect(lab.page.locator("#objective")).to_contain_text(f"{slack.sum():.4g}")


def test_examples_fresh_test_points_and_classes(open_lab):
    lab = open_lab()
    lab.page.select_option("#example", "three_blobs")
    lab.wait_until(lambda: lab.get_coordinates() == generate("three_blobs", 100, 0.1, 1)[0].tolist())
    lab.toggle_section("test")
    lab.page.click("#fresh")
    expect(lab.page.locator("#confusion tbody tr")).to_have_count(3)
    assert len({tuple(row) for row in lab.get_coordinates()}) == 200

    lab.toggle_section("classes")
    expect(lab.type_text("Name of class 3", "ω1")).to_have_attribute("aria-invalid", "true")
    lab.type_text("Name of class 3", "<b>$x$</b>")
    lab.page.get_by_role("combobox", name="Machine on show").select_option(label="<b>$x$</b> against the rest")
    expect(lab.locate_metric("support")).to_have_text(str(len(lab.get_fit_response()["machines"][2]["support"])))
    third = np.array([point["class"] == 2 for point in lab.get_state()["points"] if not point["test"]])
    misclassified = np.sum((np.array(lab.get_fit_response()["machines"][2]["g"]) >= 0) != third)
    expect(lab.locate_metric("training")).to_have_text(f"{misclassified}%")
    expect(lab.page.locator("#legend")).to_contain_text("<b>$x$</b> against the rest")
    lab.page.get_by_label("Delete ω1 and its points").click()
    assert lab.get_state()["classes"] == [{"id": 1, "name": "ω2"}, {"id": 2, "name": "<b>$x$</b>"}]
    assert lab.get_fit_response()["classes"] == ["ω2", "<b>$x$</b>"]
    for _ in range(8):
        lab.page.get_by_label("Add a class").click()
    expect(lab.page.get_by_label("Add a class")).to_be_disabled()


def test_a_pinned_boundary_persists_after_a_model_change(open_lab):
    lab = open_lab()
    boundary = lab.get_fit_response()["machines"][0]["lines"]["boundary"]
    lab.page.click("#pin")
    lab.page.check("#kernel [value=rbf]")
    expect(lab.page.locator("#legend")).to_contain_text("Pinned: Polynomial (xᵀy + 1)², C = 100")
    drawn = lab.wait_until_idle().page.evaluate("document.querySelector('#board .plot').data[0].x")
    assert [x for x in drawn if x is not None] == pytest.approx([x for line in boundary for x, _ in line])


def test_an_indefinite_kernel_has_no_objective_and_its_note_can_be_dismissed(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "tanh"}})
    expect(lab.page.locator("#objective .sum b")).to_have_text(["–", "0", "–"])
    expect(lab.page.locator("#notices")).to_contain_text("Mercer")
    lab.page.get_by_label("Dismiss this note").click()
    expect(lab.drag((1, 1), (1.1, 1.1)).page.locator("#notices")).to_be_empty()


def test_switching_to_the_line_and_back_loses_nothing(open_lab):
    points = build_points([(0, "1/3"), (1, 0), (2, 1)], [0, 0, 1])
    lab = open_lab({"points": points, "axes": ["a", "b"], "model": {"kernel": "features", "basis": "terms"}})
    lab.page.click("#pin")
    before = lab.get_state()
    lab.toggle_section("inputs")
    lab.page.get_by_label("Line (1-D)").check()
    lab.page.get_by_label("Add a monomial…").select_option(label="x³")
    assert lab.get_coordinates() == [[0], [1], [2]]
    lab.wait_until(lambda: "v1=" in lab.page.url and lab.call_module("core/link.js", DECODE_ADDRESS)["dimension"] == 1)
    lab = open_lab(fragment=lab.page.url.partition("#")[2])
    lab.toggle_section("inputs")
    lab.page.get_by_label("Plane").check()
    assert lab.get_state() | {"otherDimension": None} == before
    lab.page.get_by_label("Line (1-D)").check()
    expect(lab.page.locator("#model .formula")).to_have_text("φ(x) = (x, x³)")


def test_the_initial_xor_is_restored_after_switching_dimension(open_lab):
    lab = open_lab()
    lab.toggle_section("inputs")
    for name in ("Line (1-D)", "Plane"):
        lab.page.get_by_label(name).check()
    assert lab.get_state()["points"] == XOR


def test_the_keyboard_moves_through_a_list_of_actions_without_acting(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "features", "basis": "terms"}})
    before = lab.get_state()
    for label in ("Load an example…", "Add a monomial…"):
        for _ in range(3):
            lab.page.get_by_label(label).press("ArrowDown")
    assert lab.wait_until_idle().get_state() == before
    lab.page.keyboard.press("Enter")
    expect(lab.page.locator("#model .formula")).to_have_text("φ(x) = (x₁, x₂, x₁x₂, x₂²)")
    expect(lab.page.locator("#example")).to_have_value("")


def test_resampling_keeps_names_and_new_test_points_require_an_example(open_lab):
    lab = open_lab()
    lab.page.select_option("#example", "moons")
    for fold in ("classes", "test"):
        lab.toggle_section(fold)
    expect(lab.page.locator("#fresh")).to_be_visible()
    lab.type_text("Name of class 1", "Sí")
    first = lab.get_coordinates()
    lab.page.get_by_role("button", name="New sample").click()
    lab.wait_until(lambda: lab.get_coordinates() != first)
    assert [item["name"] for item in lab.get_state()["classes"]] == ["Sí", "ω2"]

    lab.page.click("#clear")
    expect(lab.page.locator("#fresh")).to_be_hidden()
    lab.page.click("#undo")
    expect(lab.page.locator("#fresh")).to_be_visible()
    choose_file(lab, SALARIES).get_by_role("button", name="Import 4 points").click()
    expect(lab.page.locator("#fresh")).to_be_hidden()


def test_a_bounded_g_does_not_report_margins_outside_the_view(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "rbf", "svm": {"C": 1}}})
    expect(lab.page.locator("#notices")).to_have_text("g does not reach ±1 anywhere in this view.")


def test_points_on_the_boundary_are_counted_with_their_errors(open_lab):
    lab = open_lab({"points": XOR, "model": {"kernel": "linear"}})
    expect(lab.locate_metric("training")).to_have_text("50%")
    expect(lab.page.locator("[data-zone=boundary]")).to_have_text("ξ = 1On the boundary; the tie misclassifies 24")


def test_only_classes_with_points_have_a_machine_and_its_matrix_agrees_with_the_readout(open_lab):
    classes = [{"id": id_, "name": f"ω{id_ + 1}"} for id_ in range(3)]
    lab = open_lab({"points": XOR, "classes": classes, "model": {"kernel": "linear"}})
    choice = lab.page.get_by_role("combobox", name="Machine on show")
    expect(choice).to_have_count(0)

    rows, labels = generate("three_blobs", 100, 0.5, 1)
    y = np.array([ord(label) - ord("A") for label in labels])
    lab.update_state(points=build_points(rows.tolist(), y))
    expect(lab.page.locator("#results")).to_contain_text("The largest g wins.")
    choice.select_option(label="ω2 against the rest")
    counts = confusion_matrix(y != 1, SVC(C=100, kernel="linear").fit(rows, y != 1).predict(rows))
    expect(lab.page.locator("#confusion tbody td")).to_have_text([str(count) for count in counts.flat])
    expect(lab.page.locator("#results")).to_contain_text("ω2 against the rest.")
    expect(lab.page.locator("[data-figure=training]")).to_contain_text(f"this g{100 - np.trace(counts)}%")


def test_the_remedy_for_an_ill_conditioned_fit_is_one_tap(open_lab):
    X, target = load_wine(return_X_y=True)
    model = {"kernels": {"polynomial": {"p": 3, "theta": -1}}}
    lab = open_lab(
        {"points": build_points(X[:, [0, 12]].tolist(), target == 1), "model": model, "view": [[10, 16], [0, 2000]]}
    )
    lab.page.get_by_role("button", name="Scale to [−1, 1]").click()
    assert (lab.get_fit_response()["status"], lab.get_state()["scale"]) == ("ok", "symmetric")


def test_hand_set_gaussians_show_their_centres(open_lab):
    model = {"learner": "manual", "basis": "gaussian", "bases": {"gaussian": {"count": 2}}, "manual": {"w": [1]}}
    lab = open_lab({"points": XOR, "model": model, "scale": "symmetric"})
    assert lab.get_fit_response()["centres"] == [[0, 0], [0, 1], [1, 0], [1, 1]]
    expect(lab.page.locator(".tags span")).to_have_text(["φ₁", "φ₂", "φ₃", "φ₄"])
    expect(lab.page.locator("#legend")).to_contain_text("Centre of a Gaussian")


def test_a_pinned_boundary_spans_any_view_and_adds_little_to_the_link(open_lab):
    lab = open_lab({"points": generate_points("moons", 100)})
    get_link = "(link, state) => link.buildLink(state)"
    unpinned = lab.call_module("core/link.js", get_link, lab.get_state())
    lab.page.click("#pin")
    lab.page.check("#kernel [value=rbf]")
    link = lab.call_module("core/link.js", get_link, lab.get_state())
    assert len(link) < len(unpinned) + 200

    state, lab = lab.get_state(), open_lab(fragment=link.partition("#")[2])
    assert lab.get_state() == state
    lab.update_state(view=[[-20, 20], [-20, 20]])
    drawn = "document.querySelector('#board .plot').data[0]"
    lab.wait_until(
        lambda: lab.page.evaluate(f"{drawn}.name.startsWith('Pinned') && Math.max(...{drawn}.y.map(Math.abs)) > 19")
    )
