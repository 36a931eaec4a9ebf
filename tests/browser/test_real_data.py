"""A table's columns on the board, a second file as the test set, and the real data sets."""

import io
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn import datasets
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.browser.lab import XOR
from tests.browser.test_transfer import choose_file, download_file, get_link

SURVEY = (
    b"id,age,city,height,weight,class\n1,31,Lugo,1.71,70,A\n2,,Vigo,1.62,55,B\n3,45,Lugo,1.8,81,A\n"
    b"4,52,Vigo,1.55,61,B\n5,28,Vigo,1.77,80,A\n6,39,,1.6,58,B\n"
)


def accept_import(lab):
    lab.page.locator("[data-focus=accept]").click()
    lab.page.locator("[data-panel=import]").wait_for(state="detached")
    return lab.get_state()


def import_survey(lab):
    choose_file(lab, SURVEY)
    accept_import(lab)
    lab.page.click("#columns summary")
    return lab.page.locator("#columns")


def choose_test_file(lab, content):
    if not lab.page.locator("[data-panel=import]").count():
        lab.open_panel("import").get_by_role("radio", name="Test set").check()
    panel = lab.page.locator("[data-panel=import]")
    panel.locator("input[type=file]").set_input_files({"name": "test", "mimeType": "text/plain", "buffer": content})
    return panel


def list_rows(lab, is_test):
    state = lab.get_state()
    names = {item["id"]: item["name"] for item in state["classes"]}
    return [[*point["x"], names[point["class"]]] for point in state["points"] if point["test"] == is_test]


def test_columns_change_without_the_file_and_keep_edits(open_lab):
    lab = open_lab()
    picker = import_survey(lab)
    imported = lab.get_state()
    assert (imported["axes"], len(imported["points"])) == (["age", "height", "weight"], 5)
    lab.call_module("board/edits.js", "(edits) => edits.changePoint(0, {x: [31, '7/4', 70], test: true})")
    lab.toggle_section("classes")
    lab.type_text("Name of class 2", "slim")
    edited = lab.get_state()

    picker.get_by_label("age").uncheck()
    assert list_rows(lab, True) == [["7/4", 70, "A"]]
    assert list_rows(lab, False)[:2] == [[1.62, 55, "slim"], [1.8, 81, "A"]]
    picker.get_by_label("Class").select_option(label="city")
    assert [row[-1] for row in list_rows(lab, False)] == ["Vigo", "Lugo", "Vigo", "Vigo"]
    lab.page.get_by_text("1 row lacks a value").wait_for()
    assert lab.get_fit_response()["status"] == "ok"
    picker.get_by_label("Class").select_option(label="class")
    picker.get_by_role("button", name="All").click()
    assert all(lab.get_state()[field] == edited[field] for field in ("points", "classes", "axes"))

    for _ in range(6):
        lab.page.get_by_role("button", name="Undo").first.click()
    assert lab.get_state() == imported


def test_a_link_a_file_and_the_csv_carry_the_whole_table(open_lab):
    lab = open_lab()
    import_survey(lab).get_by_label("weight").uncheck()
    lab.toggle_section("test")
    lab.page.get_by_role("button", name="Split at random").click()
    state, rows = lab.get_state(), (list_rows(lab, False), list_rows(lab, True))
    assert rows[1]
    fragment = urlsplit(get_link(lab)).fragment
    assert lab.call_module("core/link.js", "(link, fragment) => link.decodeState(fragment)", fragment) == state
    saved = download_file(lab, "Save as a file").decode()
    assert lab.call_module("transfer/files.js", "(files, text) => files.parseSavedFile(text)", saved) == state

    def read_records():
        table = lab.call_module("core/table.js", "(table, state) => table.expandTable(state)", lab.get_state())
        names = [column["name"] for column in table["columns"]]
        records = [dict(zip(names, row["cells"], strict=True), test=row["test"]) for row in table["rows"]]
        return sorted(records, key=lambda record: record["id"])

    records = read_records()
    assert records[1] == {
        "id": 2,
        "age": None,
        "city": "Vigo",
        "height": 1.62,
        "weight": 55,
        "class": "B",
        "test": False,
    }
    lab.open_panel("export")
    choose_file(lab, download_file(lab, "CSV"))
    accept_import(lab)
    assert ((list_rows(lab, False), list_rows(lab, True)), read_records()) == (rows, records)


def test_a_test_set_is_matched_by_name_or_position(open_lab):
    lab = open_lab()
    # So short a file, with its class first, is taken for a transposed one until the page names the label.
    lab.allow_console_error("422")
    import_survey(lab)
    training = list_rows(lab, False)
    for content, cause in [
        (b"age,height,class\n30,1.7,A\n", "this file lacks: weight"),
        (b"30,1.7,A\n40,1.6,B\n", "this file has 2 and the board trains on 3"),
        (b"age,height,weight,class\n30,1.7,heavy,A\n", "“weight” holds text"),
        (b"class,Weight,shoe,AGE,height\na,71,42,30,1.7\nother,50,37,41,1.5\nB,,36,20,1.6\n", "no class named “other”"),
    ]:
        panel = choose_test_file(lab, content)
        expect(panel.get_by_role("alert")).to_contain_text(cause)
        assert not panel.locator("[data-focus=accept]").count()
    panel.get_by_label("“other” is").select_option(label="B")
    state = accept_import(lab)
    assert list_rows(lab, True) == [[30, 1.7, 71, "A"], [41, 1.5, 50, "B"]]
    assert (state["table"]["columns"][-1]["name"], state["points"][-1]["cells"]) == ("shoe", [None, None, 37])
    assert [row["test"] for row in state["table"]["omitted"]] == [False, True]

    choose_test_file(lab, b"33,1.65,66,B\n34,1.85,88,A\n").get_by_label("2 held-out points").select_option("remove")
    accept_import(lab)
    assert (list_rows(lab, False), list_rows(lab, True)) == (training, [[33, 1.65, 66, "B"], [34, 1.85, 88, "A"]])


def test_a_sparse_test_set_gives_scikit_learn_s_error_and_survives_a_reload(open_lab):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(900, 12))
    y = np.sign(X[:, :4].sum(axis=1) + generator.normal(size=900))
    X[600:, -2:] = 0
    training, test = io.BytesIO(), io.BytesIO()
    datasets.dump_svmlight_file(X[:600], y[:600], training, zero_based=False)
    datasets.dump_svmlight_file(X[600:], y[600:], test, zero_based=False)
    lab = open_lab({"model": {"kernel": "rbf", "kernels": {"rbf": {"lambda": 0.1}}, "svm": {"C": 1}}})
    choose_file(lab, training.getvalue())
    accept_import(lab)
    lab.page.get_by_text("too large for a link").wait_for()
    choose_test_file(lab, test.getvalue())
    state = accept_import(lab)
    error_count = np.sum(SVC(gamma=0.1, tol=1e-6).fit(X[:600], y[:600]).predict(X[600:]) != y[600:])
    expect(lab.page.locator("[data-figure=test]")).to_contain_text(f"{error_count} of 300")
    lab.wait_until(lambda: "#local=" in lab.page.url)
    lab.page.reload()
    assert lab.wait_until_idle().get_state() == state


def test_too_many_features_ask_for_a_choice(open_lab):
    lab = open_lab()
    lab.allow_console_error("422")
    panel = choose_file(lab, b"1 1:0.5 120:1\n-1 2:3\n")
    expect(panel.get_by_role("alert")).to_contain_text("the limit is 100")
    panel.get_by_role("button", name="First 100").click()
    state = accept_import(lab)
    assert (state["dimension"], state["axes"][-1], state["points"][0]["cells"][-1]) == (100, "x₁₀₀", 1)


@pytest.mark.parametrize(("language", "first_class"), [("en", "malignant"), ("es", "maligno")])
def test_an_example_opens_with_a_suitable_model_and_its_credit(open_lab, language, first_class):
    lab = open_lab(language=language, phone=language == "es", dark=language == "es")
    model = lab.get_state()["model"]
    lab.page.select_option("#example", "breast_cancer")
    expect(lab.page.locator("#credit")).to_contain_text("CC BY 4.0")
    X, y = datasets.load_breast_cancer(return_X_y=True)
    X = StandardScaler().fit_transform(X)
    expected = -SVC(gamma=0.033, tol=1e-8).fit(X, y).decision_function(X)
    assert lab.get_fit_response()["machines"][0]["g"] == pytest.approx(expected, abs=1e-4)
    assert lab.get_state()["classes"][0]["name"] == first_class
    lab.page.click("#columns summary")
    assert lab.list_accessibility_violations() == []
    lab.page.keyboard.press("Control+z")
    state = lab.get_state()
    assert (state["points"], state["model"], state["scale"], state["table"]) == (XOR, model, "none", None)
