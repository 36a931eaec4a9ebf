"""A TCP proxy on loopback that adds a network's round trip, including that of each connection's handshake."""

import asyncio
import threading
import time
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit


async def _relay_bytes(reader, writer, delay_seconds, handshake_end=0):
    """Write each chunk `delay_seconds` after it was read, or after `handshake_end` if that is later."""
    chunks = asyncio.Queue()

    async def read_chunks():
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                chunks.put_nowait((max(time.monotonic(), handshake_end) + delay_seconds, chunk))
        chunks.shutdown()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(read_chunks())
        with closing(writer), suppress(asyncio.QueueShutDown, OSError):
            while True:
                delivery_time, chunk = await chunks.get()
                await asyncio.sleep(delivery_time - time.monotonic())
                writer.write(chunk)
                await writer.drain()


@contextmanager
def run_delaying_proxy(url, round_trip_ms):
    """Yield the URL at which `url`, which is on loopback, has a round trip of `round_trip_ms`."""
    upstream, delay_seconds, startup = urlsplit(url), round_trip_ms / 2000, Future()

    async def relay_connection(client_reader, client_writer):
        handshake_end = time.monotonic() + 2 * delay_seconds
        with closing(client_writer), suppress(OSError, asyncio.CancelledError):
            server_reader, server_writer = await asyncio.open_connection("127.0.0.1", upstream.port)
            await asyncio.gather(
                _relay_bytes(client_reader, server_writer, delay_seconds, handshake_end),
                _relay_bytes(server_reader, client_writer, delay_seconds),
            )

    async def serve_connections():
        stop_event = asyncio.Event()
        with closing(await asyncio.start_server(relay_connection, "127.0.0.1", 0)) as server:
            startup.set_result((server.sockets[0].getsockname()[1], asyncio.get_running_loop(), stop_event))
            await stop_event.wait()

    thread = threading.Thread(target=asyncio.run, args=(serve_connections(),))
    thread.start()
    port, loop, stop_event = startup.result(timeout=30)
    try:
        yield upstream._replace(netloc=f"127.0.0.1:{port}").geturl()
    finally:
        loop.call_soon_threadsafe(stop_event.set)
        thread.join()
