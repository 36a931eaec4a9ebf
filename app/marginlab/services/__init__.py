"""One function per use case, from a validated request to a response. Nothing here knows of HTTP."""
