"""The end of an exported script that plots g. Users' text enters it only through repr."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from marginlab.core.i18n import translate
from marginlab.data.export.figure import escape_plotly_text
from marginlab.data.export.function_plot import plot_function
from marginlab.data.export.python_source import format_array
from marginlab.data.export.script_context import ScriptContext
from marginlab.data.export.slice_plot import plot_slice
from marginlab.learning.arrays import Floats


@dataclass(frozen=True, slots=True, eq=False)
class SlicePlot:
    """The plane x = origin + u·axes[0] + v·axes[1], on which a point is drawn at projectors·(x - origin).

    With one feature, `view` has one row, and the graph of g is drawn.
    """

    origin: Floats
    axes: Floats
    projectors: Floats
    view: Floats
    titles: Sequence[str]


def write_plot(context: ScriptContext, plot: SlicePlot) -> list[list[str]]:
    """Return the sections that define plot(), and call it if the script is run as a program."""
    dataset, classifier = context.dataset, context.classifier
    is_slice = dataset.dimension > 2 or bool(classifier.classes)
    layout: dict[str, object] = {"template": "plotly_white"}
    if is_slice:
        layout["title"] = translate("script.sliceTitle", dataset.language, count=dataset.dimension)
    for name, title, limits in zip_longest(("xaxis", "yaxis"), plot.titles, plot.view.tolist()):
        layout[name] = {"title": escape_plotly_text(title or "g"), "range": limits}
    arrays = {"origin": plot.origin, "axes": plot.axes, "projectors": plot.projectors, "view": plot.view}
    plane = [
        *context.write_comment("slice" if is_slice else "view"),
        "plane = {",
        *(f'    "{name}": {format_array(array.tolist())},'.replace("\n", "\n    ") for name, array in arrays.items()),
        f'    "layout": {layout!r},',
        *[f'    "errors": {context.translate("misclassified")!r},'] * bool(classifier.classes),
        "}",
    ]

    def join_subsets(name: str) -> str:
        return f"np.concatenate([{name}, {name}_test])" if len(dataset.test_points) else name

    function: Callable[..., Any]
    if classifier.classes:
        names = {label: escape_plotly_text(label) for label in dataset.classes}
        levels = [-1, 0, 1] if context.is_two_class and classifier.machines[0].has_margins else [0]
        function, model, outputs = plot_slice, f"g, predict, {names!r}, {levels}", join_subsets("labels")
    else:
        model = f"g, {context.learner.get_arguments().get('epsilon', 0)!r}, {classifier.has_boundary}"
        function, outputs = plot_function, join_subsets("targets") if dataset.task == "regression" else "None"
    call = [
        "def plot():",
        f"    model = {model}",
        f"    points = {join_subsets('X')}",
        f"    return {function.__name__}(model, points, {outputs}, np.arange(len(points)) >= len(X), plane)",
    ]
    return [context.include_source(function), plane, call, ['if __name__ == "__main__":', "    plot().show()"]]
