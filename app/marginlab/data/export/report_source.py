"""The source of a script's predict(points), and of the results that it prints."""

import numpy as np

from marginlab.data.export.python_source import format_array
from marginlab.data.export.script_context import ScriptContext

COMPARED_POINTS = 8


def write_report(context: ScriptContext) -> list[list[str]]:
    dataset, classifier = context.dataset, context.classifier
    if classifier.classes:
        body, name, metric = _write_class_prediction(context), "Error", "np.mean(predict(X{0}) != labels{0})"
    elif classifier.has_boundary:
        rule = f"    return g(points)[0] >= -{_choose_tie_tolerance(context):.1e}"
        body, name, metric = [*context.write_comment("region", "    "), rule], "Outliers", "np.mean(~predict(X{0}))"
    elif classifier.task == "regression":
        body, name, metric = ["    return g(points)[0]"], "Rmse", "np.sqrt(np.mean((predict(X{0}) - targets{0}) ** 2))"
    else:
        body, name, metric = ["    return g(points)[0]"], "Density", "np.mean(predict(X{0}))"
    lines = [
        f'print("{context.translate(subset + name)}:", {metric.format(suffix)})'
        for subset, suffix, points in (("test", "_test", dataset.test_points), ("training", "", dataset.points))
        if len(points)
    ]
    if count := min(COMPARED_POINTS, len(dataset.points)):
        if classifier.classes and classifier.machines[0].multipliers:
            lines.append(f"margins = g(X) * {context.outputs}")
            lines.append(f'print("{context.translate("support")}:", (margins < 1.001).sum(axis=1))')
        lines += [
            *context.write_comment("compare"),
            f"expected = {format_array(machine.g[:count].tolist() for machine in classifier.machines)}",
            f'print("{context.translate("difference")}:", np.abs(g(X[:{count}]) - expected).max())',
        ]
    return [["def predict(points):", *body], *[lines] * bool(lines)]


def _choose_tie_tolerance(context: ScriptContext) -> float:
    machines = context.classifier.machines
    tie = 2 * max(machine.discriminant.noise for machine in machines)
    if not context.learner.has_objective:
        return tie
    # Another solver's rounding is not the board's. A one-class SVM has points on its boundary, at the scale of ρ.
    if context.classifier.task == "density":
        return max(tie, 1e-6 * abs(machines[0].w0))
    return max(tie, 1e-6 * min(max(float(np.abs(machine.g).max()) for machine in machines), 1.0), 1e-9)


def _write_class_prediction(context: ScriptContext) -> list[str]:
    tie = _choose_tie_tolerance(context)
    prediction = (
        f"np.where(g(points)[0] >= -{tie:.1e}, 0, 1)"
        if context.is_two_class
        else f"(g(points).T - {tie:.1e} * np.arange(len(classes))).argmax(axis=1)"
    )
    return [*context.write_comment("tie", "    "), f"    return np.array(classes)[{prediction}]"]
