"""A live room with a projector and three phones, spread over two server processes that share one database."""

import csv
import json
import math
from contextlib import ExitStack

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC

from tests.browser.conftest import DESKTOP, PHONE
from tests.browser.lab import XOR, Lab, build_points, encode_fragment
from tests.servers import find_free_port, run_server

# The closest points are (1, 1) and (3, 3), so the widest margin is √2.
POINTS = build_points([(1, 1), (0, 1), (1, 0), (3, 3), (4, 3), (3, 4)], [0, 0, 0, 1, 1, 1])
BOARD = {"points": POINTS, "view": [[-1, 5], [-1, 5]], "model": {"kernel": "linear"}}
NAMES = ["Ana", "<img src=x>", ""]
EXPECTED_ERRORS = ["net::ERR_", "status of 401", "status of 404", "status of 409", "status of 422"]


class Classroom:
    """The host is on the first server, and the phones alternate between the second and the first."""

    def __init__(self, browser, stack, database_url):
        self.browser, self.stack, self.database_url = browser, stack, database_url
        self.labs, self.requests = [], []
        self.ports = [find_free_port()]
        first_url, _ = self.start_server(self.ports[0])
        self.ports.append(find_free_port())
        second_url, self.second_process = self.start_server(self.ports[1])
        self.urls = [first_url, second_url]
        self.host = self.open_page(first_url, encode_fragment(BOARD), DESKTOP, "en")
        self.host.page.click("#projector")
        self.code = open_room(self.host)
        self.phones = [self.join(name, self.urls[(index + 1) % 2]) for index, name in enumerate(NAMES)]

    def start_server(self, port):
        return self.stack.enter_context(run_server(port=port, database_url=self.database_url))

    def open_page(self, url, fragment, device=PHONE, language="es"):
        context = self.stack.enter_context(self.browser.new_context(locale=language, **device))
        context.set_default_timeout(20_000)
        lab = Lab(context.new_page(), url)
        for text in EXPECTED_ERRORS:
            lab.allow_console_error(text)
        self.labs.append(lab)
        lab.page.goto(f"{url}/#{fragment}")
        return lab

    def join(self, name, url):
        phone = self.open_page(url, f"room={self.code}")
        phone.page.on("request", lambda request: self.requests.append(request.url))
        phone.page.fill("[name=name]", name)
        phone.page.get_by_role("button", name="Entrar").click()
        expect_instruction(phone, "siguiendo")
        return phone.wait_until_idle()

    def start(self, activity, instruction=None):
        self.host.page.get_by_label("Next activity").select_option(activity)
        self.host.page.click("#start-activity")
        expect(self.host.page.locator("#start-activity")).not_to_have_attribute("aria-disabled", "true")
        for phone in self.phones if instruction else []:
            expect_instruction(phone, instruction)
            phone.wait_until_idle()

    def load_board(self, board):
        self.host.page.evaluate("(hash) => { location.hash = hash }", encode_fragment(board | {"panel": "room"}))
        for lab in [self.host, *self.phones]:
            lab.wait_until(lambda lab=lab: lab.get_state()["points"] == board["points"])

    def expect_metric(self, name, text):
        expect(self.host.page.locator(f"[data-metric={name}] dd")).to_have_text(text)

    def list_fit_requests(self):
        return [url for url in self.requests if "/api/fit" in url or "/api/lessons" in url]

    def assert_accessible(self):
        for lab in [self.host, self.phones[0]]:
            assert not lab.list_accessibility_violations()
            assert lab.page.evaluate("document.documentElement.scrollWidth") <= lab.page.viewport_size["width"]


def open_room(host):
    host.open_panel("room").get_by_role("button", name="Open a room").click()
    return host.page.locator(".room-code").inner_text().replace("-", "")


def expect_instruction(phone, text):
    expect(phone.page.locator("#room-instruction")).to_contain_text(text)


def get_overlay(lab):
    return lab.get_session()["overlays"].get("room") or {}


def wait_for_point_count(lab, count):
    lab.wait_until(lambda: len(lab.get_state()["points"]) == count)


def drag_line(phone, *ends):
    for index, end in zip([0, 2], ends, strict=True):
        start = get_overlay(phone)["handles"][index]["position"]
        phone.touch([phone.get_pixel(*start)], [phone.get_pixel(*end)])


@pytest.fixture(scope="module")
def shared_classroom(get_browser, tmp_path_factory):
    with ExitStack() as stack:
        yield Classroom(get_browser(), stack, f"sqlite:///{tmp_path_factory.mktemp('rooms')}/rooms.db")


@pytest.fixture
def room(shared_classroom):
    """The classroom, with every phone following BOARD."""
    shared_classroom.host.update_state(panel="room")
    shared_classroom.start("follow", "siguiendo")
    shared_classroom.load_board(BOARD)
    shared_classroom.requests.clear()
    yield shared_classroom
    assert not [error for lab in shared_classroom.labs for error in lab.list_unexpected_errors()]


def test_phones_draw_the_hosts_fit_and_can_explore(room):
    host, phone = room.host, room.phones[0]
    expect(host.page.locator(".room-count")).to_have_text("3 participants")
    # Beyond the state's view, in the part of the board that only a wide screen shows.
    host.click(6, -0.5)
    for follower in room.phones:
        wait_for_point_count(follower, 7)
        follower.wait_until(lambda lab=follower: lab.get_fit_response() == host.get_fit_response())
    for size in [(844, 390), (320, 640), (390, 844)]:
        phone.page.set_viewport_size({"width": size[0], "height": size[1]})
        traced, visible = np.array(phone.get_fit_response()["view"]), np.array(phone.get_session()["visible"])
        assert visible[0, 1] > 6
        assert (traced[:, 0] <= visible[:, 0] + 1e-9).all()
        assert (traced[:, 1] >= visible[:, 1] - 1e-9).all()
    assert len(phone.tap(0, 3).get_state()["points"]) == 7
    assert not room.list_fit_requests()
    room.assert_accessible()

    phone.page.click("#room-explore")
    assert len(phone.wait_until_idle().tap(0, 0).get_fit_response()["predicted"]) == 8
    host.page.keyboard.press("Control+z")
    wait_for_point_count(room.phones[1], 6)
    assert len(phone.get_state()["points"]) == 8
    phone.page.click("#room-explore")
    wait_for_point_count(phone, 6)

    host.page.click("#reveal")
    phone.wait_until(lambda: phone.get_state()["display"]["hidden"])
    assert phone.get_fit_response() is None


def test_phones_show_the_hosts_lesson_and_its_answer_only_once_projected(room):
    host, phone = room.host, room.phones[0]
    host.page.evaluate("location.hash = 'lesson=3'")
    title = host.page.locator("#lesson article[data-lesson] h2").inner_text()
    expect(phone.page.locator("#room-lesson h2")).to_have_text(title)
    expect(phone.page.locator("#room-lesson .note.good")).to_be_hidden()
    host.page.click("#show-answer")
    expect(phone.page.locator("#room-lesson .note.good")).to_be_visible()
    assert not room.list_fit_requests()
    phone.page.click("#room-explore")
    expect(phone.page.locator("#lesson article[data-lesson]")).to_be_visible()
    assert phone.get_state()["panel"] == host.get_state()["panel"]
    phone.page.click("#room-explore")
    expect(phone.page.locator("#lesson")).to_be_hidden()
    host.page.click("#room-indicator")
    expect(host.page.locator(".room-code")).to_be_visible()

    # Only MathML reaches a phone's DOM from a host's formula.
    runs = [{"mathml": "<math><mi href='/' id='board'>w</mi></math><a href='/'>link</a>"}]
    lesson = {
        "id": host.get_state()["lesson"],
        "title": "<b>T</b>",
        "text": [{"runs": runs}],
        "tasks": [],
        "answer": [],
    }
    host.call_module("lessons/projection.js", "(module, lesson) => module.setProjectedLesson(lesson)", lesson)
    expect(phone.page.locator("#room-lesson h2")).to_have_text("<b>T</b>")
    assert phone.page.locator("#room-lesson .lesson-text .typeset").inner_html() == "<math><mi>w</mi></math>link"


def test_contributed_points_are_neither_lost_nor_doubled(room):
    host, (first, second, third) = room.host, room.phones
    room.start("points", "Elige una clase")
    for position in [(0, 3), (2, 0), (-0.5, -0.5)]:
        first.tap(*position)
    first.tap(2, 2)
    expect(first.page.locator(".toast")).to_contain_text("tus 3 puntos")
    first.tap(2, 0)
    expect(first.page.locator("#room-quota")).to_contain_text("2 de 3")
    first.tap(2, 5.4)
    expect(first.page.locator(".toast")).to_contain_text("zona sombreada")
    second.page.get_by_role("button", name="ω2").click()
    second.page.context.set_offline(True)
    expect_instruction(second, "Sin conexión")
    second.tap(4, 1)
    wait_for_point_count(host, 8)
    second.page.context.set_offline(False)
    wait_for_point_count(host, 9)

    # The server stores this tap, but its response is lost, and the phone then reloads.
    third.page.route("**/points/*", lambda route: (route.fetch(), route.abort()))
    third.tap(0, 2)
    wait_for_point_count(host, 10)
    third.page.unroute_all(behavior="ignoreErrors")
    third.page.reload()
    expect(third.page.locator("#room-quota")).to_contain_text("1 de 3")

    room.second_process.kill()
    room.second_process.wait()
    third.wait_until_idle().tap(2, -0.5)
    _, room.second_process = room.start_server(room.ports[1])
    wait_for_point_count(host, 11)

    for key in ["Control+z", "Control+z", "Control+y"]:
        host.page.keyboard.press(key)
        assert len(host.get_state()["points"]) == 11
    host.page.reload()
    room.expect_metric("points", "5")
    contributed = host.get_state()["points"][6:]
    expected = [(0, 3), (-0.5, -0.5), (4, 1), (0, 2), (2, -0.5)]
    assert np.array([point["x"] for point in contributed]) == pytest.approx(np.array(expected), abs=0.05)
    assert [point["class"] for point in contributed] == [0, 0, 1, 0, 0]
    room.assert_accessible()

    host.page.click("#pause-room")
    expect_instruction(second, "pausado")
    second.tap(4, 0)
    host.wait_until_idle().click(0, 3)
    expect(host.page.locator(".toast")).to_contain_text("Added by Ana")
    host.page.locator(".toast").get_by_role("button", name="Remove").click()
    expect(first.page.locator("#room-quota")).to_contain_text("1 de 3")
    first.wait_until(lambda: len(first.get_fit_response()["predicted"]) == 10)
    assert not room.list_fit_requests()

    room.start("follow", "siguiendo")
    assert len(host.click(5, 0).get_state()["points"]) == 11


def test_points_added_to_a_line_with_three_classes_become_the_next_question(room):
    host, phone = room.host, room.phones[0]
    classes = [{"id": id_, "name": name} for id_, name in enumerate("ABC")]
    points = build_points([(0,), (2,)], [0, 1])
    room.load_board({"dimension": 1, "classes": classes, "points": points, "view": [[-1, 5], [-3, 3]]})
    room.start("points", "Elige una clase")
    # The host is in a lesson while the point arrives.
    host.page.evaluate("location.hash = 'lesson=3'")
    host.page.locator("#lesson article[data-lesson]").wait_for()
    phone.page.get_by_role("button", name="C", exact=True).click()
    phone.tap(4, 1)
    host.page.click("#room-indicator")
    room.expect_metric("points", "1")
    room.start("support", "vectores soporte")
    assert [point["class"] for point in host.get_state()["points"]] == [0, 1, 2]
    assert phone.get_coordinates()[2] == pytest.approx([4], abs=0.05)
    phone.tap(2, 0)
    room.expect_metric("answered", "1 of 3")
    host.page.keyboard.press("h")
    expect_instruction(phone, "acertados: 1 de 3")


def test_lines_are_ranked_against_the_widest_margin(room):
    host, (first, second, third) = room.host, room.phones
    host.update_state(notation="standard")
    room.start("margin", "Arrastra la recta")
    drag_line(first, (0, 2), (4, 2))
    drag_line(second, (0, 4), (4, 0))
    drag_line(third, (0, 0), (4, 0.5))
    room.expect_metric("answered", "3 of 3")
    first.page.reload()
    expect(first.page.locator(".room-readout")).to_have_text("Tu margen: 2")
    host.page.keyboard.press("Control+z")
    host.page.reload()
    host.wait_until(lambda: get_overlay(host) and len(get_overlay(host)["lines"][0]["paths"]) == 3)
    assert host.get_state()["display"]["hidden"]
    assert first.get_fit_response() is None

    host.page.click("#reveal")
    cells = host.page.locator(".room-ranking tbody td")
    widest = f"{2 * math.sqrt(2):.4}"
    expect(cells.nth(2)).to_have_text(widest)
    assert cells.all_inner_texts()[4:15] == [
        *["1", NAMES[1], widest, "100%"],
        *["2", "Ana", "2", "70.7%"],
        *["3", "Student 3", "\N{EN DASH}"],
    ]
    expect_instruction(first, "Puesto 2 de 3")
    expect_instruction(third, "lado equivocado")
    assert first.get_fit_response()["machines"][0]["margin"] == pytest.approx(math.sqrt(2))
    assert not any(lab.get_state()["display"]["hidden"] for lab in [host, first])
    assert not room.list_fit_requests()
    room.assert_accessible()


def test_an_unsuitable_board_is_explained_and_left_alone(room):
    room.load_board({"points": XOR})
    room.start("margin")
    expect(room.host.page.locator(".room-form [role=alert]")).to_contain_text("separa")
    assert room.host.get_state()["points"] == XOR
    room.host.page.get_by_role("button", name="Start with an example").click()
    expect_instruction(room.phones[0], "Arrastra la recta")


def test_taps_on_support_vectors_are_revealed_as_counts(room):
    host, (first, second, _) = room.host, room.phones
    room.start("support", "vectores soporte")
    first.tap(1, 1).tap(3, 3).tap(4, 3).tap(4, 3)
    second.tap(1, 1).tap(0, 1)
    for phone in [first, second]:
        expect(phone.page.locator("#room-delivery")).to_contain_text("Enviado")
    room.expect_metric("answered", "2 of 3")
    assert not get_overlay(host)
    assert host.get_state()["display"]["hidden"]

    host.page.click("#reveal-room")
    room.expect_metric("correct", "1")
    counts = {tuple(marker["position"]): marker["text"] for marker in get_overlay(host)["markers"]}
    assert counts == {(1, 1): "2 ✓", (3, 3): "1 ✓", (0, 1): "1 ✗"}
    expect_instruction(first, "Correcto")
    expect_instruction(second, "acertados: 1 de 2")
    assert not room.list_fit_requests()
    room.assert_accessible()


def test_each_student_solves_an_exercise_and_the_host_saves_the_marks(room):
    host, (first, second, _) = room.host, room.phones
    room.start("solve", "Resuelve")
    assert len({json.dumps(phone.get_state()["points"]) for phone in room.phones}) == 3
    state = first.get_state()
    labels = [point["class"] for point in state["points"]]
    oracle = SVC(kernel="linear", C=1e6, tol=1e-9).fit(first.get_coordinates(), labels)
    alpha = np.zeros(len(labels))
    alpha[oracle.support_] = np.abs(oracle.dual_coef_[0])
    for index, value in enumerate(alpha):
        first.page.locator(".answer-fields input").nth(index).fill(f"{value:.6f}")
    first.page.reload()
    second.page.locator(".answer-fields input").first.fill("-1")
    for phone in [first, second]:
        phone.page.locator("#panel form .primary").click()
    room.expect_metric("answered", "2 of 3")
    room.expect_metric("correct", "1")
    expect(host.page.locator(".room-conditions tbody td").nth(1)).to_have_text("1")
    assert first.get_state()["points"] == state["points"]
    assert first.get_fit_response() is None
    room.assert_accessible()

    with host.page.expect_download() as download:
        host.page.get_by_role("button", name="Save as CSV").click()
    rows = list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert sum("Ana" in row for row in rows) == 1

    host.page.click("#reveal-room")
    expect_instruction(second, "ver la solución")
    expect(second.page.locator(".answer-fields input").first).to_have_value("-1")
    assert second.wait_until(second.get_fit_response)["status"] == "ok"


def test_joining_by_code_removal_and_the_end_of_a_room(room):
    host = room.open_page(room.urls[0], encode_fragment(BOARD), DESKTOP, "en")
    code = open_room(host)
    token = host.page.evaluate("JSON.parse(sessionStorage['marginlab.host']).token")
    assert token not in host.page.url + host.page.content() + json.dumps(host.get_state())

    own_points = build_points([(0, 0), (2, 1)], [0, 1])
    phone = room.open_page(room.urls[1], encode_fragment({"points": own_points}))
    panel = phone.open_panel("room")
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 390
    for typed_code in ["ABC", f"{code[:4]} {code[4:]}".lower()]:
        panel.locator("[name=code]").fill(typed_code)
        panel.get_by_role("button", name="Entrar").click()
        if typed_code == "ABC":
            expect(panel.get_by_role("alert")).to_contain_text("8 letras")
    expect_instruction(phone, "siguiendo")
    assert phone.get_state()["points"] == POINTS

    # A second tab resumes the room, and the first stops publishing.
    first_tab, host = host, Lab(host.page.context.new_page(), host.url)
    host.page.goto(first_tab.page.url)
    host.page.get_by_role("button", name="Resume").click()
    expect(first_tab.page.locator("#room-indicator")).to_have_count(0)
    host.page.click("#room-participants summary")
    host.page.get_by_role("button", name="Remove Student 1").click()
    host.page.locator("dialog").get_by_role("button", name="Remove").click()
    expect(phone.page.locator("#room-footer")).to_contain_text("te ha retirado")
    phone.page.reload()
    phone.page.get_by_role("button", name="Entrar").click()
    expect_instruction(phone, "siguiendo")

    host.page.click("#end-room")
    host.page.locator("dialog").get_by_role("button", name="End the room").click()
    expect(phone.page.locator("#room-footer")).to_contain_text("ha terminado")
    expect(host.page.locator("#room-indicator")).to_have_count(0)
    assert token not in host.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    phone.page.get_by_role("button", name="Volver a mi tablero").click()
    expect(phone.page.locator("#menus")).to_be_visible()
    assert phone.wait_until_idle().get_state()["points"] == own_points


def test_a_server_without_rooms_does_not_offer_them(open_lab):
    with run_server(rooms=False) as (url, _):
        lab = open_lab({"panel": "room"}, url=url)
        expect(lab.page.locator("[data-opens=practice]")).to_have_count(1)
        expect(lab.page.locator("[data-opens=room]")).to_have_count(0)
        expect(lab.page.locator("#panel")).to_be_hidden()


@pytest.mark.parametrize(("task", "learner"), [("regression", "svr"), ("density", "one_class"), ("density", "parzen")])
def test_phones_draw_every_task_and_a_question_explains_that_it_needs_classes(room, task, learner):
    points = [point | ({"target": row % 4} if task == "regression" else {}) for row, point in enumerate(POINTS)]
    room.load_board(BOARD | {"task": task, "points": points, "model": {"learner": learner, "kernel": "rbf"}})
    host, phone = room.host, room.phones[0]
    phone.wait_until(lambda: (phone.get_fit_response() or {}).get("machines") == host.get_fit_response()["machines"])
    assert (phone.get_state()["task"], phone.get_state()["otherTasks"].get("classification")) == (task, None)
    room.start("support")
    expect(host.page.locator(".room-form [role=alert]")).to_contain_text("needs a board of classification")
    room.start("points")
    if task == "regression":
        expect(host.page.locator(".room-form [role=alert]")).to_contain_text("not to a regression")
    else:
        expect(phone.page.locator("#room-quota")).to_be_visible()
        phone.tap(2, 4)
        host.wait_until(lambda: len(host.get_state()["points"]) == len(points) + 1)
