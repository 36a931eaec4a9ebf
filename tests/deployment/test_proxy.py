"""deploy/nginx.conf with a real nginx, in front of two servers, under /svm/."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.deployment.workloads import XOR, build_noise_problem, send_request
from tests.servers import OPENER, find_free_port, is_healthy, run_server, wait_until

NGINX = os.environ.get("MARGINLAB_NGINX") or shutil.which("nginx")
CONFIGURATION_PATH = Path(__file__).parents[2] / "deploy/nginx.conf"

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


@contextmanager
def run_proxy(*upstream_urls):
    """Run the shipped configuration, with only its addresses and directory changed."""
    port = find_free_port()
    with tempfile.TemporaryDirectory() as directory:
        # When root starts nginx, its worker processes run as the user nobody.
        Path(directory).chmod(0o755)
        text = CONFIGURATION_PATH.read_text().replace("/tmp/", f"{directory}/")
        text = text.replace("listen 8080", f"listen 127.0.0.1:{port}")
        (line,) = (line for line in text.splitlines() if "server marginlab:8000" in line)
        replicas = (line.replace("marginlab:8000", url.removeprefix("http://")) for url in upstream_urls)
        Path(directory, "nginx.conf").write_text(text.replace(line, "\n".join(replicas)))
        with subprocess.Popen([NGINX, "-e", "stderr", "-c", f"{directory}/nginx.conf", "-g", "daemon off;"]) as nginx:
            try:
                wait_until(lambda: is_healthy(f"http://127.0.0.1:{port}/svm"))
                yield f"http://127.0.0.1:{port}/svm"
            finally:
                nginx.terminate()


def test_every_route_is_reachable_under_the_sub_path(server):
    with run_proxy(server) as url:
        for start_url in (url, url.removesuffix("svm")):
            with OPENER.open(start_url) as page:
                assert page.url == f"{url}/"
        with OPENER.open(f"{url}/docs") as reference:
            assert b'href="/' not in reference.read()
        assert (
            json.loads(send_request(url, build_noise_problem(10_000, 2, {"type": "linear"}, C=1), "/svm/api/fit")[1])[
                "status"
            ]
            == "ok"
        )
        assert send_request(url, XOR, "/svm/api/experiments/search")[1].endswith(b'{"finished":true}\n')
        response, content = send_request(url, b" " * 25 * 2**20, "/svm/api/fit")
        assert response.status == 413
        assert "24 MB" in json.loads(content)["message"]


@pytest.mark.parametrize("stop_method", ["terminate", "kill"])
def test_a_drag_continues_when_a_replica_stops(stop_method, server, open_lab):
    options = {"process_options": {"stderr": subprocess.PIPE, "text": True}, "log_level": "debug"}
    with run_server(**options) as (replica_url, replica), run_proxy(server, replica_url) as url:
        lab = open_lab(url=url)
        statuses = []
        lab.page.on("response", lambda response: statuses.append(response.status))
        lab.page.mouse.move(*lab.get_pixel(1, 1))
        lab.page.mouse.down()
        for step in range(1, 21):
            lab.page.mouse.move(*lab.get_pixel(1 + step / 40, 1 + step / 40))
            if step == 10:
                getattr(replica, stop_method)()
            lab.wait_until_idle()
        lab.page.mouse.up()
        result = lab.get_fit_response()
        log = replica.communicate()[1]

    assert "/api/fit 200" in log, "the stopped replica served no request of the drag"
    assert len(statuses) >= 15
    assert set(statuses) == {200}
    assert lab.get_coordinates()[3] == [1.5, 1.5]
    direct_body = XOR | {"points": lab.get_coordinates(), "model": XOR["model"] | {"C": 100}}
    assert result["machines"][0]["alpha"] == pytest.approx(
        json.loads(send_request(server, direct_body)[1])["machines"][0]["alpha"]
    )
