"""Shared benchmark utilities: a minimal HTTP client and Markdown tables."""

import gc
import http.client
import time
from urllib.parse import urlsplit

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

threadpool_limits(1)


class TimedClient:
    """One keep-alive connection. A timing includes serialising the request and parsing the response."""

    def __init__(self, url):
        # Otherwise, parsing a response would trigger garbage collection over all the baseline's imports.
        gc.freeze()
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        self.last_used = time.monotonic()

    def post(self, path, body):
        """Return the elapsed seconds and the response body."""
        if time.monotonic() - self.last_used > 4:
            # The server drops a connection that has been idle for five seconds.
            self.connection.close()
        start = time.perf_counter()
        content = body if isinstance(body, bytes) else orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
        self.connection.request("POST", path, content, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        response_body = response.read()
        assert response.status == 200, response_body[:300]
        if response.getheader("Content-Type") == "application/json":
            response_body = orjson.loads(response_body)
        self.last_used = time.monotonic()
        return time.perf_counter() - start, response_body


def compute_geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
