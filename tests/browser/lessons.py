"""Waiting for the lessons."""

from playwright.sync_api import expect

from marginlab.teaching.lesson import list_lesson_paths

LESSONS = list(list_lesson_paths(None))


def wait_for_lesson(lab, name):
    lab.page.locator(f'article[data-lesson="{LESSONS[name - 1] if isinstance(name, int) else name}"]').wait_for()
    return lab.wait_until_idle()


def wait_for_panel(lab):
    if panel := lab.get_state()["panel"]:
        lab.page.locator(f"[data-panel={panel}][data-mounted]").wait_for(state="attached")
        pending = lab.page.locator("#panel progress:visible, #panel [data-current=false]")
        expect(pending).to_have_count(0, timeout=60_000)
    return lab
