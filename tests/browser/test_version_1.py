"""Links and files saved by version 1 must open whole in every release. Never edit or regenerate these fixtures."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures/version-1"


def read_fragment(name):
    return (FIXTURES / f"{name}.link").read_text(encoding="utf-8").strip().removeprefix("#")


def test_the_link_still_means_xor_on_explicit_features(open_lab):
    fit_response = open_lab(fragment=read_fragment("plane")).get_fit_response()
    assert fit_response["classes"] == ["añejo <b>", "=joven"]
    assert fit_response["machines"][0]["alpha"] == pytest.approx([8 / 3, 8 / 3, 10 / 3, 2])


def test_the_file_still_means_weights_set_by_hand_on_a_line(open_lab):
    lab = open_lab()
    lab.open_panel("import").locator("input[type=file]").set_input_files(FIXTURES / "line.json")
    lab.wait_until(lambda: lab.get_state()["dimension"] == 1)
    assert lab.get_fit_response()["machines"][0]["g"] == [5, 3, -1, -7]
