"""A live room of 200 participants on two server processes: python -m tests.benchmark.rooms"""

import asyncio
import tempfile
import time

import numpy as np

from tests.benchmark.timing import print_table
from tests.classroom.simulation import kill_busiest_process, kill_server, simulate_class
from tests.deployment.workloads import find_workers
from tests.servers import run_server, wait_until

PARTICIPANT_COUNT = 200
# The name, the points per participant, the seconds over which they are added, and whether a process is killed.
TRIALS = [
    ("3 points each in 15 s", 3, 15, False),
    ("1 point each in 2 s", 1, 2, False),
    ("2 points each in 10 s, one process killed", 2, 10, True),
]


def run_trial(url, server, name, quota, seconds, kills_process):
    def on_halfway():
        if kills_process:
            kill_busiest_process(server)

    report = asyncio.run(simulate_class(url, PARTICIPANT_COUNT, quota, seconds, on_halfway))
    latencies = [round(value) for value in np.percentile(report.latencies_ms, [50, 95, 100])]
    fits_per_tap = round(report.fit_count / len(report.taps), 2)
    return [name, *latencies, fits_per_tap, report.retry_count, report.lost_count, report.duplicate_count]


def main():
    with (
        tempfile.TemporaryDirectory() as directory,
        run_server(workers=2, database_url=f"sqlite:///{directory}/rooms.sqlite3") as (url, server),
    ):
        wait_until(lambda: len(find_workers(server)) == 2)
        # The worker processes are still importing their modules.
        time.sleep(3)
        rows = [run_trial(url, server, *trial) for trial in TRIALS]
        kill_server(server)
    print_table(["Taps", "Median, ms", "p95, ms", "Maximum, ms", "Fits per tap", "Retries", "Lost", "Doubled"], rows)


if __name__ == "__main__":
    main()
