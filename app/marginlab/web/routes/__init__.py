"""One module per group of routes. Each has a `router`, and only calls services."""
