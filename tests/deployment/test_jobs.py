"""Worker processes: job cancellation, timeouts and the process life cycle."""

import asyncio
import math
import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from marginlab.core.settings import Settings
from marginlab.learning.failures import OutOfTime
from marginlab.web import jobs
from marginlab.workers import pool as pool_module
from marginlab.workers.pool import OverloadedError, ServerShutdownError, WorkerPool
from tests.deployment.workloads import allocate_memory, consume_cpu, run_forever

pytestmark = pytest.mark.anyio
settings = Settings()


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def configure_one_process(monkeypatch):
    monkeypatch.setattr(settings, "heavy_processes", 1)
    monkeypatch.setattr(settings, "heavy_queue", 1)
    monkeypatch.setattr(pool_module, "GRACE_SECONDS", 30)


@pytest.fixture(scope="module")
async def shared_pool():
    """Starting a process takes a second, so tests that leave the pool running share it."""
    pool = WorkerPool(settings)
    yield pool
    await pool.close()


@pytest.fixture
async def pool(shared_pool, configure_one_process):
    # The previous test may have left a cancelled job running, or recorded an overrun.
    await shared_pool.run_heavy(os.getpid)
    shared_pool._last_overrun = -math.inf
    return shared_pool


@pytest.fixture
async def private_pool():
    pool = WorkerPool(settings)
    yield pool
    await pool.close()


def build_request(pool, content_length=0):
    state = SimpleNamespace(pool=pool)
    return SimpleNamespace(
        app=SimpleNamespace(state=state), headers={"content-length": content_length}, scope={}, receive=asyncio.Future
    )


async def start_infinite_job(pool, directory, checks_deadline=True):
    task = asyncio.create_task(pool.run_heavy(run_forever, directory / "started", checks_deadline))
    async with asyncio.timeout(60):
        while not (directory / "started").exists():
            await asyncio.sleep(0.01)
    return task


async def test_a_cancelled_job_stops_and_its_process_is_reused(pool, tmp_path):
    worker_pid = await pool.run_heavy(os.getpid)
    (await start_infinite_job(pool, tmp_path)).cancel()
    assert await pool.run_heavy(consume_cpu, 0.02) == worker_pid != os.getpid()


async def test_cancelling_a_job_at_any_time_does_not_affect_the_next(pool):
    worker_pid = await pool.run_heavy(os.getpid)
    for step in range(60):
        task = asyncio.create_task(pool.run_heavy(consume_cpu, 0.001))
        await asyncio.sleep(step * 0.00005)
        task.cancel()
        assert await pool.run_heavy(consume_cpu, 0.001) == worker_pid


async def test_a_job_stops_at_its_deadline(pool, monkeypatch):
    worker_pid = await pool.run_heavy(os.getpid)
    monkeypatch.setattr(settings, "fit_seconds", 0.1)
    with pytest.raises(OutOfTime):
        await pool.run_heavy(run_forever)
    monkeypatch.setattr(settings, "fit_seconds", 60)
    assert await pool.run_heavy(os.getpid) == worker_pid


async def test_a_job_that_ignores_its_deadline_is_killed(pool, monkeypatch):
    worker_pid = await pool.run_heavy(os.getpid)
    monkeypatch.setattr(settings, "fit_seconds", 0.1)
    monkeypatch.setattr(pool_module, "GRACE_SECONDS", 0.1)
    with pytest.raises(OutOfTime):
        await pool.run_heavy(run_forever, None, False)
    monkeypatch.setattr(settings, "fit_seconds", 60)
    assert await pool.run_heavy(os.getpid) != worker_pid
    assert not psutil.pid_exists(worker_pid)


async def test_the_queue_is_bounded_and_advances(pool, tmp_path):
    running_task = await start_infinite_job(pool, tmp_path)
    queued_task = asyncio.create_task(pool.run_heavy(abs, -1))
    await asyncio.sleep(0)
    with pytest.raises(OverloadedError):
        await pool.run_heavy(abs, -2)
    running_task.cancel()
    assert await queued_task == 1


async def test_a_job_reports_its_wait_for_a_worker_when_it_starts(pool, tmp_path):
    running_task, waits = await start_infinite_job(pool, tmp_path), []
    queued_task = asyncio.create_task(pool.run_heavy(abs, -1, on_start=waits.append))
    await asyncio.sleep(0)
    assert waits == []
    running_task.cancel()
    assert await queued_task == 1
    assert len(waits) == 1
    assert waits[0] > 0


async def test_a_starting_worker_has_low_priority_and_takes_the_first_job(private_pool, monkeypatch):
    monkeypatch.setattr(settings, "heavy_processes", 2)
    (worker,) = private_pool._workers
    if sys.platform != "win32":
        assert psutil.Process(worker._process.pid).nice() > psutil.Process().nice()
    assert await private_pool.run_heavy(abs, -1) == 1
    assert private_pool._workers == {worker}


async def test_the_queue_wait_times_out(pool, tmp_path, monkeypatch):
    running_task = await start_infinite_job(pool, tmp_path)
    monkeypatch.setattr(pool_module, "QUEUE_TIMEOUT_FRACTION", 0.001)
    with pytest.raises(OverloadedError):
        await pool.run_heavy(abs, -1)
    running_task.cancel()


async def test_a_job_exception_propagates_with_its_type(pool):
    with pytest.raises(ZeroDivisionError):
        await pool.run_heavy(divmod, 1, 0)


if sys.platform == "linux":

    async def test_memory_is_capped(pool):
        with pytest.raises(MemoryError):
            await pool.run_heavy(allocate_memory, settings.heavy_megabytes)
        assert await pool.run_heavy(allocate_memory, 1) == 2**20


async def test_a_light_job_runs_in_process_until_it_overruns(pool):
    worker_pid = await pool.run_heavy(os.getpid)
    assert await jobs.run_job(build_request(pool), os.getpid, is_light=True) == os.getpid()
    assert (
        await jobs.run_job(build_request(pool), consume_cpu, 2 * pool_module.LIGHT_SECONDS, is_light=True) == worker_pid
    )


def report_timeout(seconds):
    try:
        return consume_cpu(seconds)
    except OutOfTime:
        return "timed out"


async def test_a_light_job_that_catches_its_timeout_still_overruns(pool):
    with pytest.raises(OutOfTime):
        pool.run_light(report_timeout, 2 * pool_module.LIGHT_SECONDS)


async def test_the_light_time_limit_is_lower_after_an_overrun_unless_the_workers_are_busy(pool, monkeypatch, tmp_path):
    await pool.run_heavy(os.getpid)
    monkeypatch.setattr(pool_module, "LIGHT_SECONDS", 0.2)
    monkeypatch.setattr(pool_module, "REPEATED_WORK_FRACTION", 1e-6)
    for seconds in (0.3, 0.1):
        with pytest.raises(OutOfTime):
            pool.run_light(consume_cpu, seconds)
    running_task = await start_infinite_job(pool, tmp_path)
    assert pool.run_light(consume_cpu, 0.1) == os.getpid()
    running_task.cancel()


async def test_a_light_job_with_a_large_body_uses_a_worker_only_if_one_is_idle(pool, tmp_path):
    request = build_request(pool, 2 * jobs.SMALL_BODY_BYTES)
    worker_pid = await pool.run_heavy(os.getpid)
    assert await jobs.run_job(request, os.getpid, is_light=True) == worker_pid
    running_task = await start_infinite_job(pool, tmp_path)
    assert await jobs.run_job(request, os.getpid, is_light=True) == os.getpid()
    running_task.cancel()


async def test_a_crashed_process_is_replaced_even_if_startup_exceeds_the_queue_timeout(pool, monkeypatch):
    worker_pid = await pool.run_heavy(os.getpid)
    monkeypatch.setattr(pool_module, "QUEUE_TIMEOUT_FRACTION", 0.0001)
    with pytest.raises(OverloadedError):
        await pool.run_heavy(os._exit, 1)
    assert await pool.run_heavy(os.getpid) != worker_pid


async def test_shutdown_aborts_running_and_queued_jobs(private_pool, tmp_path):
    pool = private_pool
    running_task = await start_infinite_job(pool, tmp_path, checks_deadline=False)
    queued_task = asyncio.create_task(jobs.run_job(build_request(pool), os.getpid, is_light=False))
    await asyncio.sleep(0.01)
    pool.stop()
    for task in (running_task, queued_task):
        with pytest.raises(ServerShutdownError):
            await task
