"""Whether the client of this request is still there."""

from collections.abc import Callable

from flask import request


def abandoned() -> Callable[[], bool]:
    """Return a function that tells whether the client has left. Only Waitress can tell."""
    return request.environ.get("waitress.client_disconnected", lambda: False)
