"""The plot that an exported script includes, as source, for a model of more than two features."""

from typing import Any

import numpy as np


def plot_slice(model: Any, points: Any, labels: Any, is_test: Any, plane: Any) -> Any:
    """Return a Plotly figure of g on the plane x = origin + u·axes[0] + v·axes[1], with the points projected on it.

    The points are off the plane, so the errors that are marked come from their own coordinates.
    """
    import plotly.graph_objects as go

    g, predict, classes, levels = model
    us, vs = (np.linspace(low, high, 151) for low, high in plane["view"])
    rows = [plane["origin"] + us[:, None] * plane["axes"][0] + v * plane["axes"][1] for v in vs]
    values = np.stack([g(row) for row in rows], axis=1)
    if len(values) > 1:
        # A class wins where its g exceeds that of every other.
        values = np.array([values[k] - np.delete(values, k, axis=0).max(axis=0) for k in range(len(values))])
    figure = go.Figure(layout=plane["layout"])
    for surface in values:
        for level in levels:
            figure.add_contour(
                x=us,
                y=vs,
                z=surface,
                contours={"type": "constraint", "operation": "=", "value": level},
                line={"color": "black", "dash": "dash" if level else "solid"},
                showlegend=False,
                hoverinfo="skip",
            )
    u, v = plane["projectors"] @ (points - plane["origin"]).T
    for index, (label, name) in enumerate(classes.items()):
        is_shown = labels == label
        marker = {"symbol": np.where(is_test[is_shown], 100, 0) + index}
        figure.add_scatter(x=u[is_shown], y=v[is_shown], name=name, mode="markers", marker=marker)
    is_wrong = predict(points) != labels if len(points) else is_test
    marker = {"symbol": "hexagon-open", "size": 16, "color": "black"}
    return figure.add_scatter(x=u[is_wrong], y=v[is_wrong], name=plane["errors"], mode="markers", marker=marker)
