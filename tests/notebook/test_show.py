"""`marginlab.show` and the kernel's side of the widget, without a browser."""

import gzip
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import marginlab
from marginlab.core.limits import MAX_POINTS
from marginlab.learning.failures import NeedTwoClasses, NotSeparable
from marginlab.learning.features import PolynomialFeatures, Term, Terms
from marginlab.learning.kernels import Explicit, Linear, RadialBasis
from marginlab.learning.linear import Logistic, Manual
from marginlab.learning.svm import SVM
from marginlab.notebook import routes
from marginlab.notebook.bundle import build_page_bundle
from marginlab.services.schemas.fit_request import EXAMPLE

X, Y = EXAMPLE["points"], EXAMPLE["labels"]
ILL_CONDITIONED = {
    "points": [[1e9 * x1, 1e9 * x2] for x1, x2 in np.random.default_rng(0).random((30, 2)).tolist()],
    "labels": ["A", "B"] * 15,
    "model": {"type": "svm", "C": 1e12, "kernel": {"type": "polynomial", "p": 10, "lambda": 1, "theta": 1}},
}


def run_python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)


def send_request(board, path, body, language="en"):
    """Deliver a message as the browser would, and return the status and JSON of the response."""
    responses = []
    board.send = lambda message, buffers: responses.append((message, buffers))
    board._handle_custom_msg({"id": "7", "path": path, "language": language}, [memoryview(json.dumps(body).encode())])
    ((message, (content,)),) = responses
    assert message["id"] == "7"
    assert "work;dur=" in message["headers"]["Server-Timing"]
    return message["status"], json.loads(content)


def test_the_import_is_cheap_and_only_show_needs_the_extra():
    result = run_python("""
import sys
sys.modules["anywidget"] = None
import marginlab
assert "numpy" not in sys.modules and "show" in dir(marginlab) and not hasattr(marginlab, "absent")
marginlab.plot, marginlab.show([0, 1], [0, 1])
""")
    assert re.fullmatch(r"ModuleNotFoundError: .*'anywidget'.*marginlab\[notebook\]", result.stderr.splitlines()[-1])


def test_many_columns_open_on_a_slice_that_the_kernel_traces():
    table = pd.DataFrame(np.eye(4), columns=list("pqrs"))
    board = marginlab.show(table, Y, model=SVM(Linear()), scale="standard", pair=("s", 0), at=table.iloc[1])
    assert (board.X.tolist(), board.axes, board.classifier.predict(table)) == (np.eye(4).tolist(), list("pqrs"), Y)
    assert board._document["slice"] == {"features": [3, 0], "anchor": "sliders", "values": [0, 1, 0, 0]}
    assert marginlab.show(np.empty((0, 5)), []).X.shape == (0, 5)
    geometry = {"slice": {"origin": [0] * 4, "axes": [[0, 0, 0, 1], [1, 0, 0, 0]]}, "view": [[0, 1], [-1, 2]]}
    _, fit = send_request(board, "api/fit", board._document["problem"] | {"portable": True})
    _, trace = send_request(board, "api/trace", geometry | {"fitted": fit["fitted"]})
    np.testing.assert_allclose(sorted(trace["machines"][0]["lines"]["boundary"][0]), [[0, 0], [1, 1]], atol=1e-3)


def test_a_data_frame_gives_the_axis_names_and_is_not_shared():
    table = pd.DataFrame(X, columns=["length", "w" * 150], index=[9, 8, 7, 6], dtype="Float64")
    board = marginlab.show(table, pd.Series(Y, dtype="category"))
    table.iloc[0, 0] = board.X[0, 1] = 5
    assert (board.X.tolist(), board.y.tolist(), board.axes) == (X, Y, ["length", "w" * 100])
    assert marginlab.show(pd.DataFrame(X), pd.DataFrame(Y)).axes == ["", ""]
    assert repr(board) == "<Board: 4 points, 2 classes>"


@pytest.mark.parametrize("column", [[-1, 0, 2, 5], np.array([[-1], [0], [2], [5]]), pd.Series([-1, 0, 2, 5], name="t")])
def test_one_column_is_a_line(column):
    board = marginlab.show(column, Y, model=SVM(Linear()))
    assert board.X.shape == (4, 1)
    assert board.axes[0] == getattr(column, "name", "")
    assert board.classifier.machines[0].margin == pytest.approx(1)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (np.array([-1, -1, 1, 1]), ["1", "-1"]),
        ([0, 0.0, 1, np.float32(1)], ["1", "0"]),
        (pd.Series([10, 2, 0.5, 2]), ["0.5", "2", "10"]),
        (np.array([False, False, True, True]), ["True", "False"]),
        (np.array(["b", "a", "b", "a"]), ["a", "b"]),
    ],
)
def test_labels_are_ordered_as_in_the_api_and_read_back_as_given(y, classes):
    board = marginlab.show(X, y)
    assert board.classes == list(board.classifier.classes) == classes
    assert board.y.tolist() == list(y)
    assert board.classifier.predict(board.X) == board.labels


@pytest.mark.parametrize(
    "model",
    [
        SVM(RadialBasis(np.float64(2)), C=10),
        SVM(Explicit(Terms((Term((1, 0)), Term((1, 1), 2)))), C=1),
        Logistic(PolynomialFeatures(2), sigma2=100),
        Manual(PolynomialFeatures(1), (1, -1), 0.5),
    ],
)
def test_the_options_are_read_back(model):
    board = marginlab.show(X, [1, 1, 2, 2], model=model, scale="unit", classes=np.array([1.0, 2.0]))
    assert (board.model, board.scale, board.classifier.classes) == (model, "unit", ("1", "2"))
    assert board.classifier is board.classifier


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": np.zeros((4, 101))}, r"X must have 1 to 100 columns, but its shape is \(4, 101\)"),
        ({"pair": (0, 1)}, "needs more than 2 features"),
        ({"X": np.eye(4), "pair": (1, 1)}, "pair must be two different column names or indices below 4"),
        ({"X": np.eye(4), "pair": ("length", 4)}, "pair must be two different"),
        ({"X": np.eye(4), "at": [0, 0, np.nan, 0]}, "at must be 4 finite numbers"),
        ({"X": 3}, "X must have 1 to 100 columns"),
        ({"X": [[0, 1], [1], [0, 0], [1, 1]]}, "X must be rows of real numbers"),
        ({"X": pd.DataFrame({"a": range(4), "b": list("wxyz")})}, "X must be rows of real numbers.*'w'"),
        ({"X": pd.Series(pd.date_range("2020", periods=4))}, "X must be rows of real numbers.*datetime"),
        ({"X": [0, 1j, 2, 3]}, "X must be rows of real numbers.*complex"),
        ({"X": [[0, 1], [1, np.nan], [0, 0], [1, 1]]}, "X has nan at row 1, column 1"),
        ({"X": pd.Series([0, None, 1, 2], dtype="Int64")}, "X has nan at row 1"),
        ({"X": [0, 1, 2, 1e13]}, r"row 3, column 0: values must be finite and within ±1e\+12"),
        ({"X": np.zeros(MAX_POINTS + 1)}, "X has 10001 rows, more than the limit of 10000"),
        ({"y": Y[:3]}, "X has 4 rows, but y has 3 labels"),
        ({"y": "AABB"}, "y must be one column of labels"),
        ({"y": np.eye(4)}, "y must be one column of labels"),
        ({"y": [1, np.nan, 0, 0]}, "y has nan at index 1"),
        ({"y": pd.Series(["a", "b", pd.NA, "a"], dtype="string")}, "y has <NA> at index 2"),
        ({"y": ["a", " ", "b", "b"]}, "y has ' ' at index 1"),
        ({"y": ["a" * 101, "a", "b", "b"]}, "labels.0: is longer than the limit of 100"),
        ({"X": range(11), "y": range(11)}, "11 classes pass the limit of 10"),
        ({"classes": ["A"]}, "“B” is not in classes"),
        ({"classes": ["A", "B", None]}, "classes has None at index 2"),
        ({"scale": "robust"}, "scale: must be one of"),
        ({"model": SVM(Linear(), C=-1)}, "C: must be at least"),
        ({"model": SVM(Linear(), C=np.nan)}, "model must have finite parameters"),
    ],
)
def test_invalid_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        marginlab.show(**{"X": X, "y": Y} | arguments)


def test_a_model_must_be_a_learner():
    with pytest.raises(TypeError, match=r"model must be a MarginLab learner.*not RadialBasis"):
        marginlab.show(X, Y, model=RadialBasis())


def test_a_problem_without_a_solution_is_shown_but_has_no_classifier():
    with pytest.raises(NotSeparable, match="No line separates"):
        _ = marginlab.show(X, Y, model=SVM(Linear())).classifier
    with pytest.raises(NeedTwoClasses):
        _ = marginlab.show([], []).classifier
    assert marginlab.show(np.empty((0, 1)), []).X.shape == (0, 1)


@pytest.mark.parametrize(
    ("path", "body", "expected_field"),
    [
        ("api/fit", EXAMPLE | {"fill": True}, "regions"),
        ("api/fit", EXAMPLE | {"model": {"type": "svm", "C": None, "kernel": {"type": "linear"}}}, "witness"),
        ("api/fit", ILL_CONDITIONED, "remedy"),
        ("api/fit", EXAMPLE | {"scale": 3}, "detail"),
        ("api/generate", {"shape": "moons", "seed": 3}, "points"),
        ("api/absent", {}, "message"),
    ],
)
def test_the_kernel_responds_as_the_server_does(client, path, body, expected_field):
    expected = client.post(f"/{path}", json=body, headers={"Accept-Language": "es"})
    status, content = send_request(marginlab.show(X, Y), path, body, "es")
    assert (status, content) == (expected.status_code, expected.json())
    assert content[expected_field]


def test_a_request_has_a_time_limit(monkeypatch):
    monkeypatch.setenv("MARGINLAB_FIT_SECONDS", "1e-9")
    assert send_request(marginlab.show(X, Y), "api/fit", EXAMPLE)[1]["status"] == "out_of_time"


def test_an_unexpected_exception_is_logged_and_answered(monkeypatch, caplog):
    monkeypatch.setattr(routes, "fit_and_trace", lambda *_: 1 / 0)
    assert send_request(marginlab.show(X, Y), "api/fit", EXAMPLE)[0] == 500
    assert "ZeroDivisionError" in caplog.text


def test_every_reference_in_the_bundle_is_to_one_of_its_files():
    bundle = json.loads(gzip.decompress(build_page_bundle()))
    modules = "".join(source for name, source in bundle["files"].items() if name.endswith(".js"))
    code = re.sub(r"/\*\*.*?\*/", "", modules, flags=re.DOTALL)
    assert not re.findall(r"""["'`]\.\.?/\w.*|import\.meta\.url""", code)
    assert set(re.findall(r'"(marginlab/[^"]+)"', code + bundle["html"])) <= bundle["files"].keys()
