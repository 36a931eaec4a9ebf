"""Drags over a delayed connection: requests overlap, fits are shown in order, and the last is of the final input."""

import json
from contextlib import ExitStack

import pytest

from tests.delaying_proxy import run_delaying_proxy
from tests.deployment.test_proxy import NGINX, run_proxy
from tests.deployment.workloads import XOR, send_request

ROUND_TRIP_MS = 200
# Moves the last point to the right on every frame, until three requests have been in flight and ten fits shown.
DRAG_SCRIPT = """async ({getState, updateState, watch}) => {
    const [shownPositions, sendRequest] = [[], window.fetch];
    let [activeCount, maxActiveCount] = [0, 0];
    window.fetch = (...details) => {
        maxActiveCount = Math.max(maxActiveCount, ++activeCount);
        return sendRequest(...details).finally(() => activeCount--);
    };
    watch(({fit}) => [fit.result], ({fit}) => shownPositions.push(fit.result.state.points[3].x[0]));
    window.shownPositions = shownPositions;
    for (let step = 1; step < 2000 && (maxActiveCount < 3 || shownPositions.length < 10); step++) {
        const {points} = getState();
        updateState({points: points.with(3, {...points[3], x: [1 + step / 4000, 1]})});
        await new Promise(requestAnimationFrame);
    }
    return maxActiveCount;
}"""


@pytest.mark.parametrize(
    ("uses_nginx", "query"),
    [(False, "?embed="), pytest.param(True, "", marks=pytest.mark.skipif(not NGINX, reason="nginx is not installed"))],
    ids=["embedded", "nginx"],
)
def test_a_delayed_drag_is_pipelined_and_ends_on_the_final_input(uses_nginx, query, server, open_lab):
    with ExitStack() as stack:
        upstream_url = stack.enter_context(run_proxy(server)) if uses_nginx else server
        url = stack.enter_context(run_delaying_proxy(upstream_url, ROUND_TRIP_MS))
        lab = open_lab(url=url)
        if query:
            lab.page.goto(f"{url}/{query}")
        assert 3 <= lab.wait_until_idle().call_module("core/store.js", DRAG_SCRIPT) <= 6
        response, positions, points = lab.get_fit_response(), lab.page.evaluate("shownPositions"), lab.get_coordinates()
        lab.page.goto("about:blank")

    assert positions == sorted(set(positions))
    assert positions[-1] == points[3][0]
    expected = json.loads(send_request(server, XOR | {"points": points, "model": XOR["model"] | {"C": 100}})[1])
    assert response["machines"][0]["alpha"] == pytest.approx(expected["machines"][0]["alpha"])
