"""The on-screen rule: in every lesson, the board and the lesson's controls are visible together."""

import pytest

from tests.browser.lessons import LESSONS, wait_for_lesson, wait_for_panel

SCREENS = {
    "laptop": {},
    "full HD": {"viewport": {"width": 1920, "height": 1080}},
    "phone": {"phone": True},
}
MIN_PROJECTED_BOARD_SHARE = 0.45

LAYOUT_FAULTS_SCRIPT = """() => {
    const select = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
    const [lesson, faults] = [document.getElementById("lesson"), []];
    const isExposed = (node) => {
        const {left, right, top, bottom} = node.getBoundingClientRect();
        const probes = [[(left + right) / 2, top + 2], [(left + right) / 2, bottom - 2]];
        const isOnTop = ([x, y]) => node.contains(document.elementFromPoint(x, y));
        return left >= 0 && right <= innerWidth && probes.every(isOnTop);
    };
    const controls = select("#lesson .inline-control");
    if (!controls.length) faults.push("no control");
    for (const node of controls) if (!isExposed(node)) faults.push(`not visible: ${node.firstChild.dataset.control}`);
    const board = document.getElementById("board").getBoundingClientRect();
    if (board.top < 0 || board.bottom > innerHeight || board.height < 250) faults.push("board not visible");
    if (lesson.scrollHeight > lesson.clientHeight + 1) faults.push("the lesson scrolls");
    const edge = lesson.getBoundingClientRect().right;
    for (const node of select("#lesson :is(math, button, select, input, .lesson-run)")) {
        if (node.getBoundingClientRect().right > edge - 4) faults.push(`cut off: ${node.textContent}`);
    }
    for (const node of select("html, #lesson, #panel, #legend, #lesson button, input[type=text], .tool span")) {
        if (node.scrollWidth > node.clientWidth + 1) faults.push(`overflows: ${node.outerHTML.slice(0, 99)}`);
    }
    const legend = document.getElementById("legend").getBoundingClientRect();
    if (select("#legend > *").some((node) => node.getBoundingClientRect().bottom > legend.bottom + 1)) {
        faults.push("legend cut off");
    }
    const coversLegend = ({top, bottom}) => bottom > legend.top + 1 && top < legend.bottom - 1;
    if (select(".notice").some((node) => coversLegend(node.getBoundingClientRect()))) faults.push("legend covered");
    return faults;
}"""


def measure_screen_share(page, selector):
    box, viewport = page.locator(selector).bounding_box(), page.viewport_size
    return box["width"] * box["height"] / (viewport["width"] * viewport["height"])


def list_projector_faults(lab):
    lab.page.keyboard.press("p")
    faults = lab.wait_until_idle().wait_until_idle().page.evaluate(LAYOUT_FAULTS_SCRIPT)
    share = measure_screen_share(lab.page, "#board")
    if lab.get_state()["panel"]:
        share += measure_screen_share(lab.page, "#panel")
    if share < MIN_PROJECTED_BOARD_SHARE:
        faults.append(f"the board has {share:.0%} of the screen")
    lab.page.keyboard.press("PageDown")
    lab.page.locator("#answer").wait_for()
    faults += [f"answer: {fault}" for fault in lab.wait_until_idle().page.evaluate(LAYOUT_FAULTS_SCRIPT)]
    lab.page.keyboard.press("p")
    return [f"projector: {fault}" for fault in faults]


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("screen", SCREENS)
def test_the_board_and_the_controls_of_every_lesson_are_on_screen(open_lab, screen, language):
    lab = open_lab(fragment="lesson=1", language=language, **SCREENS[screen])
    faults = {}
    for name in LESSONS:
        wait_for_panel(wait_for_lesson(lab, name))
        faults[name] = lab.page.evaluate(LAYOUT_FAULTS_SCRIPT)
        if screen != "phone":
            faults[name] += list_projector_faults(lab)
        lab.page.locator(".lesson-moves > button").nth(2).dispatch_event("click")
    assert {name: found for name, found in faults.items() if found} == {}
