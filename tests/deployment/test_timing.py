"""The Server-Timing header."""

import re

from marginlab.web import timing
from tests.deployment.workloads import XOR, send_request


def test_a_fit_reports_its_queue_and_work_times(server):
    response, _ = send_request(server, XOR)
    assert float(re.fullmatch(r"queue;dur=\d+\.\d, work;dur=(\d+\.\d)", response.getheader("Server-Timing"))[1]) > 0


def test_waits_count_as_queue_time_and_the_upload_does_not_count(monkeypatch):
    creation, arrival, dispatch, response = 0, 5, 5.002, 5.05
    with monkeypatch.context() as patch:
        patch.setattr(timing.time, "perf_counter", iter([creation, arrival, dispatch, response]).__next__)
        timer = timing.get_timer({})
        timer.record_arrival()
        timer.record_dispatch()
        timer.record_wait(0.03)
        header = timer.format_header()
    assert header == b"queue;dur=32.0, work;dur=18.0"
