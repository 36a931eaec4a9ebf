"""A Python script that repeats a fit, with scikit-learn where it can. Users' text enters it only through repr."""

import textwrap

from marginlab.data.export import conditioning
from marginlab.data.export.basis_source import write_weights
from marginlab.data.export.dataset import Dataset
from marginlab.data.export.dual_source import write_dual_model
from marginlab.data.export.estimator_source import write_estimator
from marginlab.data.export.plot_source import SlicePlot, write_plot
from marginlab.data.export.python_source import format_array
from marginlab.data.export.report_source import write_report
from marginlab.data.export.script_context import ScriptContext
from marginlab.learning import linear
from marginlab.learning.classifier import Classifier
from marginlab.learning.learner import KernelLearner, Learner
from marginlab.learning.parzen import Parzen


def export_script(dataset: Dataset, learner: Learner, classifier: Classifier, plot: SlicePlot | None = None) -> str:
    """Return the script. It defines g(points), with one row per machine, predict(points) and, with `plot`, plot()."""
    context = ScriptContext(dataset, learner, classifier)
    sections = [_write_data(context), _write_scaling(context), *_write_model(context), *write_report(context)]
    if plot:
        sections += write_plot(context, plot)
    title = context.translate("title") + " plotly" * bool(plot)
    head = "\n".join([f'"""{title}"""', "", "import numpy as np", *sorted(context.imports)])
    return head + "\n\n" + "\n\n\n".join("\n".join(lines) for lines in sections) + "\n"


def _write_data(context: ScriptContext) -> list[str]:
    dataset, classes = context.dataset, context.classifier.classes
    lines = [f"feature_names = {format_array(dataset.get_axis_names())}"]
    subsets = [("", dataset.points, dataset.labels, dataset.targets)]
    subsets += [("_test", dataset.test_points, dataset.test_labels, dataset.test_targets)] * bool(
        len(dataset.test_points)
    )
    for suffix, points, labels, targets in subsets:
        lines.append(f"X{suffix} = " + (format_array(points.tolist()) if len(points) else f"np.empty({points.shape})"))
        if classes:
            lines.append(f"labels{suffix} = {format_array(labels)}")
        elif dataset.task == "regression":
            lines.append(f"targets{suffix} = {format_array(targets)}")
    comment = context.translate("twoClasses" if context.is_two_class else "manyClasses")
    return lines + [f"classes = {list(classes)!r}  # {comment}"] * bool(classes)


def _write_scaling(context: ScriptContext) -> list[str]:
    scaling, formula = context.classifier.scaling, "np.asarray(points, dtype=float)"
    if not (scaling.shift or scaling.centre.any() or (scaling.factor != 1).any()):
        return ["def scale(points):", f"    return {formula}"]
    shift = f" + {scaling.shift}" if scaling.shift else ""
    body = [
        *context.write_comment("standardise" if context.dataset.scale == "standard" else "scale"),
        f"centre = {format_array(scaling.centre.tolist())}",
        f"factor = {format_array(scaling.factor.tolist())}",
        f"return ({formula} - centre) * factor{shift}",
    ]
    return ["def scale(points):", *(textwrap.indent(line, "    ") for line in body)]


def _write_model(context: ScriptContext) -> list[list[str]]:
    """Return the sections that define g(points)."""
    learner, machines, notes = context.learner, context.classifier.machines, context.classifier.notes
    if isinstance(learner, KernelLearner):
        return write_dual_model(context, learner)
    if isinstance(learner, Parzen):
        return [_write_windows(context, learner)]
    if not isinstance(learner, linear.LinearLearner):
        raise TypeError(f"learner of type {type(learner).__name__} has no script")
    estimator = learner.describe_estimator()
    if estimator is None or "not_converged" in notes:
        return write_weights(context, "pocket" if estimator else "manual")
    if isinstance(learner, linear.Regression) and not all(
        conditioning.is_linear_model_accurate(learner, machine, context.estimator_inputs) for machine in machines
    ):
        return write_weights(context, "noFiniteOptimum" if "no_finite_optimum" in notes else "illConditioned")
    name = context.add_import("sklearn.linear_model", estimator.class_name)
    return write_estimator(context, f"{name}({estimator.arguments})", estimator.method, [])


def _write_windows(context: ScriptContext, parzen: Parzen) -> list[str]:
    distances = f'{context.add_import("scipy.spatial.distance", "cdist")}(scale(X), scale(points), "sqeuclidean")'
    return [
        "def g(points):",
        *context.write_comment("parzen", "    "),
        f"    y = np.array({context.outputs})",
        f"    windows = np.exp(-{parzen.lam!r} * {distances})",
        f"    return y @ windows * ({parzen.lam!r} / np.pi) ** (X.shape[1] / 2) / len(X)",
    ]
