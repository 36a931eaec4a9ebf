"""The source that trains a scikit-learn estimator for each machine."""

from marginlab.data.export.basis_source import write_basis, write_phi
from marginlab.data.export.script_context import ScriptContext
from marginlab.learning.features import PolynomialFeatures


def write_estimator(
    context: ScriptContext, estimator: str, method: str, comment_keys: list[str], is_weighted: bool = False
) -> list[list[str]]:
    """`estimator` is its source, and `method` names its method for g. If `is_weighted`, the script has `weights`."""
    features, learner = context.features, context.learner
    if isinstance(features, PolynomialFeatures):
        name = context.add_import("sklearn.preprocessing", "PolynomialFeatures")
        body = [f"return {name}({features.degree}, include_bias=False).fit_transform(x)"]
    else:
        body = write_basis(context, features.build_basis(context.X)) if features else ["return x"]
    weight_argument = "sample_weight=weights"
    if learner.has_objective and context.needs_centring:
        comment_keys = [*comment_keys, "centre"]
        weight_argument = f"{estimator.partition('(')[0].lower()}__{weight_argument}"
        centring = f"{context.add_import('sklearn.preprocessing', 'StandardScaler')}(with_std=False)"
        estimator = f"{context.add_import('sklearn.pipeline', 'make_pipeline')}({centring}, {estimator})"
    lines = ["def train(y):", *(line for key in comment_keys for line in context.write_comment(key, "    "))]
    lines.append(f"    model = {estimator}")
    if not learner.has_objective:
        order = "    order = np.random.default_rng(0).permutation(np.lexsort((y, *X.T[::-1])))"
        lines += [*context.write_comment("order", "    "), order, "    return model.fit(phi(X[order]), y[order])"]
    else:
        lines.append(f"    return model.fit(phi(X), y{f', {weight_argument}' * is_weighted})")
    return [
        write_phi(body),
        lines,
        [f"machines = [train(y) for y in {context.outputs}]"],
        ["def g(points):", f"    return np.array([machine.{method}(phi(points)) for machine in machines])"],
    ]
