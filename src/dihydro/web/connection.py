"""Whether the client of this request is still there."""

from collections.abc import Callable

from flask import request


def abandoned() -> Callable[[], bool]:
    """Waitress gives this test if it is told to look ahead on its connections. Other servers have none."""
    return request.environ.get("waitress.client_disconnected", lambda: False)
