"""The command, on real processes: overload, client disconnects, deadlines, shutdown and the log."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from marginlab.web.processors import count_processors
from tests.deployment.workloads import (
    XOR,
    build_noise_problem,
    find_workers,
    open_request,
    send_request,
    sum_cpu_seconds,
)
from tests.servers import COMMAND, OPENER, run_server, wait_until

MODERATE_PROBLEM = build_noise_problem(1500, 2, {"type": "linear"}, C=1)


@contextmanager
def start_long_fit(url, server):
    """Yield the connection of a fit that outlasts the test, once a worker process is running it."""
    assert send_request(url, MODERATE_PROBLEM)[0].status == 200
    with open_request(url, build_noise_problem()) as connection:
        initial_cpu_seconds = sum_cpu_seconds(find_workers(server))
        wait_until(lambda: sum_cpu_seconds(find_workers(server)) > initial_cpu_seconds + 0.3)
        yield connection


def have_all_exited(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def test_a_full_pool_rejects_heavy_jobs_serves_light_jobs_and_cancels_on_disconnect():
    with run_server(heavy_processes=1, heavy_queue=0, fit_seconds=600) as (url, server):
        with start_long_fit(url, server):
            worker_processes = find_workers(server)
            response, content = send_request(url, MODERATE_PROBLEM)
            assert (response.status, response.getheader("Retry-After")) == (503, "1")
            assert "busy" in json.loads(content)["message"]
            assert json.loads(send_request(url, XOR)[1])["status"] == "ok"
        wait_until(lambda: send_request(url, MODERATE_PROBLEM)[0].status == 200)
        assert len(find_workers(server)) == len(worker_processes) == 1


def test_a_fit_past_its_deadline_reports_out_of_time():
    with run_server(fit_seconds=0.2) as (url, _):
        response, content = send_request(url, build_noise_problem(4000))
        assert (response.status, json.loads(content)["status"]) == (200, "out_of_time")


if sys.platform != "win32":

    @pytest.mark.parametrize("workers", [1, 2])
    def test_sigterm_responds_503_to_heavy_jobs_and_leaves_no_process(workers):
        with (
            run_server(workers=workers, fit_seconds=600) as (url, server),
            start_long_fit(url, server) as connection,
        ):
            descendants = psutil.Process(server.pid).children(recursive=True)
            server.terminate()
            assert connection.getresponse().status == 503
            server.wait(30)
            wait_until(lambda: have_all_exited(descendants))


def test_a_killed_server_leaves_no_worker_process():
    with run_server(fit_seconds=600) as (url, server), start_long_fit(url, server):
        worker_processes = find_workers(server)
        server.kill()
        wait_until(lambda: have_all_exited(worker_processes))


def test_the_log_records_rejected_requests_without_user_data():
    with run_server(process_options={"stderr": subprocess.PIPE}, log_level="info") as (url, server):
        send_request(url, XOR | {"labels": ["private"] * 4, "classes": ["A"]})
        send_request(url, b"private,b\n1,2", "/api/import?label=private&x1=absent")
        send_request(url, XOR, "/api/lessons/private")
        send_request(url, XOR, "/private")
        send_request(url, XOR)
        server.terminate()
        log = server.communicate()[1].decode()
    for line in ("/api/fit 422", "/api/import 422", "/api/lessons/{name} 422", "- 404"):
        assert line in log
    assert "private" not in log
    # The only occurrence is the listening address.
    assert log.count("127.0.0.1") == 1


def test_course_pages_can_be_allowed_to_frame_it():
    allowed = "https://campus.example https://*.faculty.example"
    with run_server(frame_ancestors=allowed) as (url, _), OPENER.open(url) as page:
        assert page.headers["Content-Security-Policy"].endswith(f"; frame-ancestors {allowed}")


@pytest.mark.parametrize(
    ("name", "value"),
    [("PORT", "eighty"), ("WORKERS", "0"), ("FRAME_ANCESTORS", "*; script-src *"), ("LESSONS", "no-such-directory")],
)
def test_an_invalid_setting_is_named_without_a_traceback(name, value):
    environment = os.environ | {f"MARGINLAB_{name}": value}
    result = subprocess.run(COMMAND, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert f"error: {name.lower()}:" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "200000 100000\n"}, 2),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
    ],
)
def test_processors_are_counted_within_a_containers_quota(files, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert count_processors(tmp_path) == expected
