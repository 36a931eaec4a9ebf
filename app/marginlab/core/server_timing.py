"""The Server-Timing header, from which the page tells the server's delay from the network's."""


def format_server_timing(queue_seconds: float, work_seconds: float) -> str:
    return f"queue;dur={1000 * queue_seconds:.1f}, work;dur={1000 * work_seconds:.1f}"
