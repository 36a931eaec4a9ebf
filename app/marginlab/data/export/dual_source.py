"""The source of a model that has a dual: LIBSVM's estimator where it reaches the optimum, or else our own solver."""

import json
import math

import numpy as np

from marginlab.core.i18n import has_message
from marginlab.core.notation import apply_notation
from marginlab.data.export import conditioning
from marginlab.data.export.basis_source import write_basis, write_phi
from marginlab.data.export.dual_solver import solve_dual
from marginlab.data.export.estimator_source import write_estimator
from marginlab.data.export.expression_source import format_kernel_source
from marginlab.data.export.python_source import format_array
from marginlab.data.export.script_context import ScriptContext
from marginlab.learning.bases import Monomials
from marginlab.learning.kernels import Linear
from marginlab.learning.learner import KernelLearner
from marginlab.learning.machine import Multipliers
from marginlab.learning.nu_svm import NuSVM
from marginlab.learning.one_class import OneClass
from marginlab.learning.rotation import build_rotation
from marginlab.learning.svm import SVM
from marginlab.learning.svr import SVR

_ESTIMATOR_NAMES = {SVM: "SVC", NuSVM: "NuSVC", SVR: "SVR", OneClass: "OneClassSVM"}


def write_dual_model(context: ScriptContext, learner: KernelLearner) -> list[list[str]]:
    """Return the sections that define g(points)."""
    if type(learner) not in _ESTIMATOR_NAMES:
        raise TypeError(f"learner of type {type(learner).__name__} has no script")
    classifier, kernel = context.classifier, learner.kernel
    kernel_size = conditioning.measure_kernel(Linear() if kernel.get_features() else kernel, context.estimator_inputs)
    unit, weights = conditioning.measure_unit(classifier), _write_class_weights(context, learner)
    if "not_mercer" in classifier.notes:
        sections = _write_solver(context, learner, "notMercer", bool(weights))
    elif not isinstance(learner, SVM) and not all(_has_unique_bias(learner, item) for item in _list_duals(context)):
        sections = _write_solver(context, learner, "notUnique", False)
    elif all(conditioning.is_svc_accurate(machine, kernel_size, unit) for machine in classifier.machines):
        sections = _write_libsvm(context, learner, unit, bool(weights))
    else:
        sections = _write_solver(context, learner, "singlePrecision", bool(weights))
    return [weights, *sections] if weights else sections


def _list_duals(context: ScriptContext) -> list[Multipliers]:
    return [machine.multipliers for machine in context.classifier.machines if machine.multipliers]


def _has_unique_bias(learner: KernelLearner, dual: Multipliers) -> bool:
    """Whether each equality has a free multiplier. Otherwise LIBSVM's rounding can decide its bias."""
    free_signs = set(dual.signs[(dual.alpha > 0) & (dual.alpha < dual.bounds)])
    return len(free_signs) >= (2 if isinstance(learner, NuSVM) else 1)


def _write_class_weights(context: ScriptContext, learner: KernelLearner) -> list[str]:
    if not (isinstance(learner, SVM) and learner.C and learner.class_weights):
        return []
    return [
        *context.write_comment("classWeights"),
        f"class_weights = {dict(learner.class_weights)!r}",
        "weights = np.array([class_weights.get(label, 1.0) for label in labels])",
    ]


def _write_libsvm(context: ScriptContext, learner: KernelLearner, unit: float, is_weighted: bool) -> list[list[str]]:
    kernel, arguments, duals = learner.kernel, learner.get_arguments(), _list_duals(context)
    comment_keys, sections = list[str](), list[list[str]]()
    if isinstance(learner, SVM) and learner.C is None:
        arguments["C"] = 10.0 ** math.ceil(math.log10(max(float(dual.alpha.max()) for dual in duals)) + 2)
        comment_keys.append("hardMargin")
    if isinstance(learner, NuSVM):
        # The tolerance applies before g is divided by ρ = 1/C.
        unit = min(unit, *(1 / (dual.C or 1) for dual in duals))
    if not kernel.get_features() and has_message(f"script.kernels.{kernel.type_name}"):
        comment_keys.append(f"kernels.{kernel.type_name}")
    kernel_arguments = kernel.get_svc_arguments() or {}
    items = [f"{name}={json.dumps(value)}" for name, value in (arguments | kernel_arguments).items()]
    if not kernel_arguments:
        sections.append(["def kernel(x, z):", f"    return {format_kernel_source(kernel, context.add_import)}"])
        items.append("kernel=kernel")
    name = context.add_import("sklearn.svm", _ESTIMATOR_NAMES[type(learner)])
    estimator = f"{name}({', '.join(items)}, tol=1e{math.floor(math.log10(unit)) - 7})"
    method = "predict" if isinstance(learner, SVR) else "decision_function"
    return [*sections, *write_estimator(context, estimator, method, comment_keys, is_weighted)]


def _write_problems(context: ScriptContext, learner: KernelLearner, is_weighted: bool) -> list[str]:
    """Define `problems`, with the arguments of `solve_dual` for each machine, and `rows`, each variable's point."""
    signs, rows = f"signs = {context.outputs}", "rows = np.arange(len(X))"
    # The bias of a class that is wholly at its bound is limited on one side only.
    ends = [
        sum(
            sign for sign in {*dual.signs.astype(int).tolist()} if (dual.alpha == dual.bounds)[dual.signs == sign].all()
        )
        for dual in _list_duals(context)
    ]
    match learner:
        case SVR(C=C, epsilon=epsilon):
            return [
                *context.write_comment("pairedVariables"),
                "rows, y = np.arange(len(X)).repeat(2), np.tile([1, -1], len(X))",
                f"problems = [dict(y=y, C={C!r}, levels=targets[rows] - {epsilon!r} * y)]",
            ]
        case OneClass(nu=nu):
            return [
                rows,
                *context.write_comment("oneClassStart"),
                f"start = ({nu!r} * len(X) - rows).clip(0, 1)",
                f"problems = [dict(y=np.ones(len(X)), C=1.0, levels=np.zeros(len(X)), start=start, end={ends[0]})]",
            ]
        case NuSVM():
            return [
                *context.write_comment("equivalentCost"),
                f"costs, ends = {[float(dual.C or 0) for dual in _list_duals(context)]}, {ends}",
                rows,
                signs,
                "problems = [dict(y=y, C=C, end=end) for y, C, end in zip(signs, costs, ends)]",
            ]
    cost = learner.get_arguments()["C"]
    bounds = "np.inf" if cost is None else repr(cost) + " * weights" * is_weighted
    return [rows, signs, f"problems = [dict(y=y, C={bounds}) for y in signs]"]


def _write_solver(context: ScriptContext, learner: KernelLearner, reason: str, is_weighted: bool) -> list[list[str]]:
    kernel, machines, duals = learner.kernel, context.classifier.machines, _list_duals(context)
    lines = [*context.write_comment(reason), *_write_problems(context, learner, is_weighted)]
    if reason == "notMercer":
        starts = np.array([dual.signs * dual.alpha for dual in duals])
        if isinstance(learner, SVR):
            starts = np.stack([starts.clip(min=0), starts.clip(max=0)], axis=-1).reshape(1, -1)
        lines.append(f"starts = {format_array(starts.tolist())}")
        lines.append("problems = [problem | dict(start=start) for problem, start in zip(problems, starts)]")
    if (basis := kernel.build_feature_basis(context.X)) is None:
        body = ["z = scale(X)[rows]", f"return {format_kernel_source(kernel, context.add_import)}"]
        lines += ["K = phi(X[rows])", "machines = [solve_dual(K=K, **problem) for problem in problems]"]
        inputs = "phi(points)"
    else:
        # A one-class SVM measures from the origin, so its features must not be shifted.
        is_shiftable = not isinstance(learner, OneClass)
        body = [] if kernel.get_features() else context.write_comment("expansion")
        is_rotated = any(machine.discriminant is not machine.feature_form for machine in machines)
        if isinstance(basis, Monomials) and is_shiftable and is_rotated:
            rotation = build_rotation(basis, context.X)
            body += [*context.write_comment("rotation"), f"rotation = {format_array(rotation.A.tolist())}"]
            body += write_basis(context, rotation.centred, " @ rotation")
        else:
            body += write_basis(context, basis)
        lines += ["centre = np.median(phi(X), axis=0)"] * is_shiftable
        Phi, inputs = (f"(phi({name}) - centre)" if is_shiftable else f"phi({name})" for name in ("X", "points"))
        lines.append(f"machines = [solve_dual(Phi={Phi}[rows], **problem) for problem in problems]")
    g = ["def g(points):", apply_notation(f"    return np.array([{inputs} @ w + w0 for _, w, w0 in machines])")]
    return [write_phi(body), context.include_source(solve_dual), lines, g]
