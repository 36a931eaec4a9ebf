"""The plot that an exported script includes, as source, for a regression or a density."""

from typing import Any

import numpy as np


def plot_function(model: Any, points: Any, targets: Any, is_test: Any, plane: Any) -> Any:
    """Return a Plotly figure: the graph of g for one feature, or else its contours on a plane.

    The plane is x = origin + u·axes[0] + v·axes[1]. `targets` is None for a density.
    """
    import plotly.graph_objects as go

    g, epsilon, has_boundary = model
    figure, marker = go.Figure(layout=plane["layout"]), {"symbol": np.where(is_test, 100, 0), "color": "black"}
    if points.shape[1] == 1:
        xs = np.linspace(plane["view"][0, 0], plane["view"][0, 1], 601)
        values = g(xs[:, None])[0]
        for offset in sorted({-epsilon, 0, epsilon}):
            figure.add_scatter(x=xs, y=values + offset, line={"color": "teal", "dash": "dash" if offset else "solid"})
        u, v = points[:, 0], np.zeros(len(points)) if targets is None else targets
    else:
        us, vs = (np.linspace(low, high, 151) for low, high in plane["view"])
        z = [g(plane["origin"] + us[:, None] * plane["axes"][0] + v * plane["axes"][1])[0] for v in vs]
        figure.add_contour(x=us, y=vs, z=z, colorscale="Tealrose", contours={"showlabels": True})
        if has_boundary:
            boundary = {"type": "constraint", "operation": "=", "value": 0}
            figure.add_contour(x=us, y=vs, z=z, contours=boundary, line={"color": "black", "width": 3})
        u, v = plane["projectors"] @ (points - plane["origin"]).T
    return figure.add_scatter(x=u, y=v, text=targets, mode="markers", marker=marker).update_layout(showlegend=False)
