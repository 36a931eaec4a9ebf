"""A copy of the package with one more catalogue and one translated lesson, and no other change."""

import json
import os
import shutil
import sys
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.servers import run_server

ROOT = Path(__file__).parents[2]
CATALOGUE = {
    "locale": {"name": "Français", "decimalSeparator": ","},
    "failures": {"need_two_classes": "Il faut deux classes."},
    "page": {"kernels": {"linear": "Linéaire"}},
}
LESSON_SECTION = """
[fr]
title = "La marge souple"
text = 'Ici $C = <C>$ et $x = 0.5$.'
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    package = shutil.copytree(ROOT / "app/marginlab", site / "marginlab")
    for name in ("static", "templates"):
        shutil.copytree(ROOT / name, package / name)
    (package / "locales/fr.json").write_text(json.dumps(CATALOGUE))
    with (package / "teaching/lessons/13-soft-margin.toml").open("a", encoding="utf-8") as lesson:
        lesson.write(LESSON_SECTION)
    with run_server([sys.executable, "-m", "marginlab.web.command"], {"cwd": os.fspath(site)}) as (url, _):
        yield url


def test_the_api_negotiates_it_and_falls_back_to_english(url):
    with httpx2.Client(base_url=f"{url}/api/", headers={"Accept-Language": "fr-CA, en;q=0.8"}, trust_env=False) as api:
        body = {"points": [[0]], "labels": ["A"], "model": {"type": "svm", "C": 1, "kernel": {"type": "linear"}}}
        assert api.post("fit", json=body).json()["message"] == "Il faut deux classes."
        assert api.post("fit", json=body | {"scale": 1}).json()["message"].startswith("scale: must be one of")
        assert (
            api.get("lessons/12").json()["title"]
            == api.get("lessons/12", headers={"Accept-Language": "en"}).json()["title"]
        )


def test_the_page_shows_its_messages_numbers_and_lesson(open_lab, url):
    lab = open_lab(url=url, language="fr")
    expect(lab.page.locator("#kernel")).to_contain_text("Linéaire")
    expect(lab.locate_column("alpha")).to_have_text(["2,667", "2,667", "3,333", "2"])
    lab.page.goto(f"{url}/#lesson=13")
    expect(lab.page.locator("#lesson")).to_contain_text("La marge souple")
    expect(lab.page.locator("#lesson")).to_contain_text("0,5")
    lab.page.locator("#language").select_option("es")
    expect(lab.page.locator("#lesson")).to_contain_text("El margen blando")
