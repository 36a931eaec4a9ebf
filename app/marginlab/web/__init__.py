"""The HTTP layer: the application factory, routes, middleware and the command."""
