"""The main tasks in Firefox and WebKit, driven with Selenium. The other browser tests run in Chromium alone."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.service import Service

from tests.browser.lab import IDLE_BOARD, TO_PIXEL_SCRIPT, XOR, XOR_ALPHA, build_module_script
from tests.servers import wait_until

# Selenium warns about its own call of RemoteConnection.
pytestmark = pytest.mark.filterwarnings("ignore:setting (remote_server_addr|keep_alive):DeprecationWarning")

ERRORS = ".error:not(:empty, [hidden], [hidden] *)"
RECORD_ERRORS = """
    window.recordedErrors = [];
    addEventListener("error", ({message}) => recordedErrors.push(message));
    addEventListener("unhandledrejection", ({reason}) => recordedErrors.push(String(reason)));
"""


def require_program(variable, name):
    return os.environ.get(variable) or shutil.which(name) or pytest.skip(f"{name} is not installed")


@contextmanager
def start_firefox(directory):
    options = webdriver.FirefoxOptions()
    options.binary_location = require_program("MARGINLAB_FIREFOX", "firefox")
    options.add_argument("-headless")
    options.set_preference("intl.accept_languages", "en")
    service = webdriver.FirefoxService(require_program("MARGINLAB_GECKODRIVER", "geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def start_webkit(directory):
    """WebKitGTK has no headless mode. Under the C locale, navigator.language is "C", which Intl rejects."""
    driver_path = require_program("MARGINLAB_WEBKIT_DRIVER", "WebKitWebDriver")
    command = [require_program("MARGINLAB_XVFB", "Xvfb"), "-displayfd", "1", "-screen", "0", "1400x900x24"]
    with ExitStack() as stack:
        xvfb = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(xvfb.terminate)
        environment = os.environ | {"DISPLAY": f":{xvfb.stdout.readline().strip()}", "LC_ALL": "C", "HOME": directory}
        options = webdriver.WebKitGTKOptions()
        options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), ""))
        options.add_argument("--automation")
        service = webdriver.WebKitGTKService(driver_path, env=environment)
        yield stack.enter_context(webdriver.WebKitGTK(options, service))


class Page:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def open(self, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(f"{self.url}/#{fragment}" if fragment else f"{self.url}/")
        self.driver.execute_script(RECORD_ERRORS)
        return self.wait_for_fit()

    def call_module(self, module, function, argument=None):
        """Firefox gives WebDriver its own instance of each module, so `function` sees the initial state."""
        module_script = build_module_script(module, function)
        script = f"({module_script})(arguments[0]).then(arguments[1], (e) => arguments[1](String(e)))"
        return self.driver.execute_async_script(script, argument)

    def get_coordinates(self):
        script = "return [...document.querySelectorAll('#points input')].map(({value}) => Number(value))"
        return self.driver.execute_script(script)

    def find(self, selector):
        return wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def get_texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
        return self.driver.execute_script(script, selector)

    def wait_for_fit(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        self.find(IDLE_BOARD)
        return self

    def drag(self, *positions):
        """Press at the first board position, move through the others and release. One position is a click."""
        actions = webdriver.ActionChains(self.driver, duration=30)
        pointer = actions.w3c_actions.pointer_action
        for index, position in enumerate(positions):
            pointer.move_to_location(*map(round, self.call_module("board/board.js", TO_PIXEL_SCRIPT, position)))
            if index == 0:
                pointer.pointer_down()
        pointer.pointer_up()
        actions.perform()
        return self.wait_for_fit()

    def open_panel(self, name):
        self.find(f".menu:has([data-opens={name}]) summary").click()
        self.find(f"[data-opens={name}]").click()
        self.find(f"[data-panel={name}][data-mounted]")


@pytest.fixture(scope="module", params=[start_firefox, start_webkit], ids=["firefox", "webkit"])
def driver(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Selenium would otherwise look for a newer driver, and send usage statistics.
        patch.setenv("SE_OFFLINE", "true")
        # Neither driver has a /shutdown route, and Selenium leaves the error response unclosed.
        patch.setattr(Service, "send_remote_shutdown_command", lambda _: None)
        with request.param(str(tmp_path_factory.mktemp("home"))) as driver:
            driver.set_window_size(1366, 860)
            yield driver


@pytest.fixture
def page(driver, server):
    yield Page(driver, server)
    assert driver.execute_script("return recordedErrors") == []
    assert not driver.find_elements(By.CSS_SELECTOR, ERRORS)
    # A new tab has its own sessionStorage.
    previous_tab = driver.current_window_handle
    driver.switch_to.new_window("tab")
    next_tab = driver.current_window_handle
    driver.switch_to.window(previous_tab)
    driver.close()
    driver.switch_to.window(next_tab)


def test_xor_is_placed_dragged_and_survives_a_reload(page):
    page.open().find("#clear").click()
    page.drag((0, 1)).drag((1, 0)).find("[data-class='1']").click()
    page.drag((0, 0)).drag((1, 1))
    wait_until(lambda: page.get_coordinates() == [0, 1, 1, 0, 0, 0, 1, 1])
    wait_until(lambda: page.get_texts("#points [data-column=alpha]") == XOR_ALPHA)
    assert len(page.get_texts("#board .js-line")) == 6

    page.drag((1, 1), (1.2, 1.2), (1.5, 1.5))
    wait_until(lambda: page.get_coordinates()[6:] == [1.5, 1.5])
    assert page.driver.execute_script("return recordedErrors") == []
    page.driver.refresh()
    page.driver.execute_script(RECORD_ERRORS)
    assert page.wait_for_fit().get_coordinates() == [0, 1, 1, 0, 0, 0, 1.5, 1.5]


def test_the_link_is_copied_to_the_clipboard(page):
    page.open().open_panel("share")
    wait_until(lambda: page.find("[data-panel=share] input").get_property("value"))
    page.find("[data-panel=share] .primary").click()
    assert wait_until(lambda: page.get_texts(".toast span")) == ["The link is copied."]
    page.open_panel("import")
    page.find("textarea").send_keys(Keys.CONTROL, "v")
    fragment = urlsplit(wait_until(lambda: page.find("textarea").get_property("value"))).fragment
    assert page.call_module("core/link.js", "(link, fragment) => link.decodeState(fragment)", fragment)["points"] == XOR


def test_a_lesson_and_its_panel_load_concurrently(page):
    page.open("lesson=14").find("#lesson article[data-lesson] math")
    page.find("#panel .step math")
    # On a reload the lesson and the panel import typeset.js at the same time.
    page.driver.refresh()
    page.driver.execute_script(RECORD_ERRORS)
    assert page.find("#lesson article[data-lesson] math").size["height"] > 0
    assert page.find("#panel .step mfrac").size["height"] > 0


def test_every_panel_mounts(page):
    page.open()
    names = page.driver.execute_script(
        "return [...document.querySelectorAll('[data-opens]')].map((b) => b.dataset.opens)"
    )
    assert len(names) >= 13
    for name in names:
        page.open_panel(name)
        assert wait_until(lambda name=name: "".join(page.get_texts(f"[data-panel={name}]")).strip())
        assert not page.get_texts(ERRORS), name


def test_an_answer_is_marked(page):
    page.open().open_panel("check")
    page.find(".answer-fields input")
    for field, text in zip(page.driver.find_elements(By.CSS_SELECTOR, ".answer-fields input"), XOR_ALPHA, strict=False):
        field.send_keys(text)
    page.find("[data-panel=check] form .primary").click()
    assert page.find("[data-verdict]").get_attribute("data-verdict") == "optimal"
