import pytest
from playwright.sync_api import expect

from tests.browser.lab import build_points, encode_fragment
from tests.browser.lessons import LESSONS, wait_for_lesson, wait_for_panel
from tests.browser.typeset_text import wait_for_text
from tests.servers import run_server

USER_STATE = {"points": build_points([(0.25, 0.5), (1.5, 1), (1, -0.5)], [0, 1, 1])}
USER_POINTS = [point["x"] for point in USER_STATE["points"]]

# The course's numbers that depend on no random draw, by lesson.
SYLLABUS = {
    4: ["g(x) = x1 + x2 − 2x1x2 − 1/4", "(3/4, 3/4, −1/4, −1/4)"],
    5: ["n = 6 and d = 2", "n = 2(d + 1) = 6 the share is 0.5"],
    6: ["184,756"],
    9: ["−w + w0 > 0, w0 > 0, −2w − w0 > 0, −5w − w0 > 0"],
    10: ["(5/2, 3/2, 1/2, 7/2)", "(−2, 3)", "1/|w| = 1/2"],
    11: ["w = −1, w0 = 1", "x = 1 and the margin is 1.", "−5w − w0 ≥ 1"],
    12: ["α = (0, 1/2, 1/2, 0)", "α1 + α2 − α3 − α4 = 0"],
    14: [
        "1|4|1|1|4|¶ 2|1|4|1|4|¶ 3|1|1|1|1|¶ 4|4|4|1|9|",
        "α = (8/3, 8/3, 10/3, 2)",
        "w = (2/3, 2/3, −2√2, 2√2/3, 2√2/3, 0)",
        "= 1 − 2 = −1",
        "g(x) = 2/3x12 + 2/3x22 − 4x1x2 + 4/3x1 + 4/3x2 − 1",
    ],
    15: ["α = (8/3, 8/3, 10/3, 2)", "both give g(x) = 2/3x12 + 2/3x22 − 4x1x2 + 4/3x1 + 4/3x2 − 1"],
    18: ["110 pairs"],
    20: ["Φ(−1/√2) ≈ 0.2398", "x1 + x2 = 1"],
}


def close_lessons(lab):
    lab.page.get_by_role("button", name="Close the lessons").click()
    expect(lab.page.locator("#lesson")).to_be_hidden()
    return lab.wait_until_idle()


def locate_control(lab, name):
    return lab.page.locator(f"#lesson [data-control={name}] :is(button, select, input)")


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_clicker_goes_through_every_lesson_and_its_answer(open_lab, language):
    lab = open_lab(fragment="lesson=1", language=language)
    page = lab.page
    for number, name in enumerate(LESSONS, 1):
        key = "PageDown" if number % 2 else "ArrowRight"
        wait_for_panel(wait_for_lesson(lab, name))
        assert page.url.endswith(f"#lesson={number}")
        assert lab.get_fit_response()["status"] == ("not_separable" if number == 1 else "ok")
        expect(page.locator("#answer")).to_be_hidden()
        page.keyboard.press(key)
        expect(page.locator("#answer")).to_be_visible()
        expect(page.locator("#lesson math", has_text="?")).to_have_count(0)
        expect(page.locator(".note.error:visible, #lesson .warning, #toasts > *")).to_have_count(0)
        assert page.locator("#lesson").evaluate("(box) => box.scrollWidth <= box.clientWidth"), name
        if language == "en":
            wait_for_text(lab, page.locator("#workspace"), *SYLLABUS.get(number, []))
        page.keyboard.press(key)
    page.keyboard.press("PageUp")
    expect(page.locator("#answer")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    wait_for_lesson(lab, len(LESSONS) - 1)


def test_lesson_numbers_update_with_the_board_and_reset_restores_it(open_lab):
    lab = wait_for_lesson(open_lab(fragment="lesson=11-primal"), 11)
    opened, text = lab.get_state(), lab.page.locator("#lesson")
    lab.drag((2, 0), (3, 0))
    wait_for_text(lab, text, "w = −2/3, w0 = 1")
    lab.page.keyboard.press("h")
    wait_for_text(lab, text, "w = ?")
    lab.page.keyboard.press("h")
    locate_control(lab, "reset").click()
    wait_for_text(lab, text, "w = −1, w0 = 1")
    assert lab.get_state() == opened
    lab.page.click("#language")
    wait_for_text(lab, text, "El problema primal", "w = −1, w0 = 1")
    assert not lab.list_accessibility_violations()


def test_the_exercise_of_lesson_12_does_not_show_its_answer(open_lab):
    lab = wait_for_panel(wait_for_lesson(open_lab(fragment="lesson=12"), 12))
    workspace = lab.page.locator("#workspace")
    wait_for_text(lab, workspace, "α1 + α2 − α3 − α4 = 0")
    assert not lab.page.locator("#workspace math", has_text="α=(0").count()
    locate_control(lab, "check").click()
    lab.page.locator("[data-panel=check][data-mounted]").wait_for()
    assert lab.get_state()["display"]["hidden"]


def test_a_hidden_solution_survives_paging_and_reload_but_a_lessons_own_does_not(open_lab):
    lab = wait_for_lesson(open_lab(fragment="lesson=12"), 12)
    next_button = lab.page.get_by_role("button", name="Next lesson")
    next_button.click()
    assert not wait_for_lesson(lab, 13).get_state()["display"]["hidden"]
    lab.page.keyboard.press("h")
    lab.page.keyboard.press("PageDown")
    assert not lab.get_state()["display"]["hidden"]
    lab.page.keyboard.press("PageDown")
    assert wait_for_lesson(lab, 14).get_state()["display"]["hidden"]
    assert lab.page.url.endswith("#lesson=14&hidden=1")
    lab.page.reload()
    assert wait_for_lesson(lab, 14).get_state()["display"]["hidden"]
    next_button.click()
    assert wait_for_lesson(lab, 15).get_state()["display"]["hidden"]


def test_remarks_on_misprints_are_in_notes_that_are_not_projected(open_lab):
    lab = open_lab(fragment="lesson=9")
    for number, remark in {9: "print −6w", 14: "linear terms as 2/3x1 + 2/3x2", 20: "give 0.23"}.items():
        lab.page.goto(f"{lab.url}/#lesson={number}")
        assert "slides" not in wait_for_lesson(lab, number).page.inner_text("#lesson")
        lab.page.click("#notes summary")
        wait_for_text(lab, lab.page.locator("#notes"), remark)
    lab.page.keyboard.press("p")
    expect(lab.page.locator("#notes")).to_be_hidden()


def test_an_inline_slider_is_undoable_and_keeps_its_arrows_from_the_clicker(open_lab):
    lab = wait_for_lesson(open_lab(fragment="lesson=13"), 13)
    expect(lab.page.locator("#notices .notice")).to_have_count(0)
    slider = locate_control(lab, "C").first
    slider.press("ArrowRight")
    assert lab.wait_until_idle().get_state()["model"]["svm"]["C"] > 1
    lab.wait_until(lambda: "#v1=" in lab.page.url)
    expect(slider).to_be_focused()
    lab.page.click("#undo")
    expect(locate_control(lab, "C").last).to_have_value("1")
    lab.wait_until(lambda: lab.page.url.endswith("#lesson=13"))
    slider.press("PageUp")
    wait_for_lesson(lab, 12)


def test_each_kind_of_inline_control_does_what_its_lesson_says(open_lab):
    lab = open_lab(fragment="lesson=1")

    def open_lesson(number):
        lab.page.goto(f"{lab.url}/#lesson={number}")
        return wait_for_panel(wait_for_lesson(lab, number)).page.locator("#lesson")

    open_lesson(1).get_by_role("button", name="polynomial kernel").click()
    assert lab.get_fit_response()["training_error"] == 0
    open_lesson(2).get_by_role("textbox").fill("2")
    lab.page.keyboard.press("Enter")
    wait_for_text(lab, lab.page.locator("#lesson"), "6 weights, and its training error is 0")
    open_lesson(4).get_by_role("textbox").fill("1/4")
    lab.page.keyboard.press("Enter")
    assert lab.get_fit_response()["training_error"] == 0.5
    open_lesson(8).get_by_role("button", name="reveal the optimum").click()
    expect(lab.page.locator("#panel .figures")).not_to_contain_text("?")
    open_lesson(10).get_by_role("button", name="Normalise").click()
    assert lab.get_fit_response()["machines"][0]["g"] == [5, 3, -1, -7]
    open_lesson(16).get_by_role("radio", name="tanh").check()
    wait_for_text(lab, lab.page.locator("#lesson"), "(K) ≈ −")
    open_lesson(17).get_by_role("radio", name="[−1, 1]").check()
    wait_for_text(lab, lab.page.locator("#lesson"), "test error is 0")
    open_lesson(19).get_by_role("combobox").select_option(index=2)
    expect(lab.page.locator("#legend")).to_contain_text("Margins")
    open_lesson(20)
    points = lab.get_coordinates()
    locate_control(lab, "new_sample").click()
    lab.wait_until(lambda: lab.get_coordinates() != points)


def test_an_untouched_lesson_is_shared_by_its_number(open_lab):
    lab = wait_for_lesson(open_lab(fragment="lesson=18-model-selection"), 18)
    panel = lab.open_panel("share")
    expect(panel.locator("input[readonly]")).to_have_value(f"{lab.url}/#lesson=18")
    with lab.page.expect_request("**/qr*") as request:
        panel.get_by_role("button", name="QR").click()
    assert f'"{lab.url}/#lesson=18"' in request.value.post_data


def test_a_lesson_without_inline_controls_keeps_the_column_of_controls(open_lab, tmp_path):
    (tmp_path / "own.toml").write_text("controls = 'slider'\n[en]\ntitle = 'T'\ntext = 'Lower C. [[nothing]]'")
    with run_server(lessons=tmp_path) as (url, _):
        lab = wait_for_lesson(open_lab(url=url, fragment="lesson=own"), "own")
        slider = lab.page.locator("#model input[type=range]").first
        expect(slider).to_be_in_viewport(ratio=1)
        expect(lab.page.locator("#lesson .warning")).to_contain_text("[[nothing]]")
        lab.page.keyboard.press("p")
        lab.wait_until_idle().page.click("#show-controls")
        expect(slider).to_be_in_viewport(ratio=1)
        lab.page.goto("about:blank")


@pytest.mark.parametrize("method", ["list", "link", "copied address"])
def test_user_points_are_restored_however_a_lesson_was_opened(open_lab, method):
    lab = open_lab(USER_STATE)
    if method == "list":
        lab.page.click("#open-lessons")
        lab.page.get_by_role("link", name="The dual problem").click()
    else:
        fragment = "lesson=12" if method == "link" else encode_fragment({"lesson": "12-dual"})
        lab.page.goto(f"{lab.url}/#{fragment}")
    wait_for_lesson(lab, 12).page.get_by_role("button", name="Next lesson").click()
    wait_for_lesson(lab, 13).page.reload()
    assert close_lessons(wait_for_lesson(lab, 13)).get_coordinates() == USER_POINTS
    lab.page.go_back()
    wait_for_lesson(lab, 13)


def test_user_points_are_one_history_step_back_and_private_to_the_tab(open_lab):
    lab = open_lab(USER_STATE)
    lab.page.click("#open-lessons")
    expect(lab.page.locator("#lesson li")).to_have_count(len(LESSONS))
    lab.page.keyboard.press("PageDown")
    wait_for_lesson(lab, 1).page.go_back()
    lab.wait_until(lambda: lab.get_coordinates() == USER_POINTS)
    lab.page.go_forward()
    wait_for_lesson(lab, 1).page.keyboard.press("Control+z")
    assert lab.get_coordinates() == USER_POINTS
    lab.page = lab.page.context.new_page()
    lab.page.goto(f"{lab.url}/#lesson=2")
    assert close_lessons(wait_for_lesson(lab, 2)).get_coordinates() != USER_POINTS
    assert "0.25" not in lab.page.evaluate("JSON.stringify(localStorage)")


def test_a_link_to_an_unknown_lesson_shows_an_error_and_keeps_the_state(open_lab):
    lab = open_lab(USER_STATE)
    lab.allow_console_error("422")
    lab.page.goto(f"{lab.url}/#lesson=nothing")
    expect(lab.page.locator("#toasts")).to_contain_text("no lesson called “nothing”")
    assert lab.get_coordinates() == USER_POINTS


def test_lessons_load_from_a_custom_directory(open_lab, tmp_path):
    lesson_text = "[es]\ntitle = '<i>Mía</i>'\ntext = 'Hay <n> puntos & <img src=x>.'\n"
    (tmp_path / "a.toml").write_text("[es]\ntitle = 'Rota'")
    (tmp_path / "b.toml").write_text(f"{lesson_text}[state]\nmodel.kernal = 'rbf'", encoding="utf-8")
    (tmp_path / "c ñ.toml").write_text(
        f"state = 'http://lab/#{encode_fragment(USER_STATE)}'\n{lesson_text}", encoding="utf-8"
    )
    with run_server(lessons=tmp_path) as (url, _):
        lab = open_lab(url=url)
        page = lab.page
        page.click("#open-lessons")
        expect(page.locator("#lesson .error")).to_have_text(
            "The lesson file a.toml cannot be used. “es.text” is missing."
        )
        page.get_by_role("link", name="<i>Mía</i>").first.click()
        expect(page.locator("#toasts")).to_contain_text("b.toml cannot be used. “model.kernal”")
        page.keyboard.press("PageDown")
        position = f"{len(LESSONS) + 3} of {len(LESSONS) + 3}"
        wait_for_text(wait_for_lesson(lab, "c ñ"), page.locator("#lesson"), position, "Hay 3 puntos & <img src=x>.")
        assert lab.get_coordinates() == USER_POINTS
        page.goto("about:blank")


def test_a_lesson_file_is_read_again_on_reload_and_its_warnings_are_shown(open_lab, tmp_path):
    def write_lesson(x1, panel):
        points = f"[{{x = [{x1}, 0], class = 0}}, {{x = [0, 1], class = 1}}]"
        text = f"[en]\ntitle = 'T'\ntext = 'So $w = 1.'\n[state]\npanel = '{panel}'\npoints = {points}"
        (tmp_path / "own.toml").write_text(text)

    write_lesson(1, "check")
    with run_server(lessons=tmp_path) as (url, _):
        lab = wait_for_lesson(open_lab(url=url, fragment="lesson=own"), "own")
        lab.page.locator("[data-panel=check][data-mounted]").wait_for()
        write_lesson(2, "workd")
        lab.page.reload()
        assert wait_for_lesson(lab, "own").get_coordinates() == [[2, 0], [0, 1]]
        warnings = lab.page.locator("#lesson .warning")
        expect(warnings).to_contain_text(["the $ in “$w = 1.” is never closed", "“workd” is not a panel"])
        lab.drag((2, 0), (1, 0)).page.reload()
        assert wait_for_lesson(lab, "own").get_coordinates() == [[1, 0], [0, 1]]
        lab.page.goto("about:blank")
