"""The application under Waitress."""

import errno
import logging
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from dihydro.errors import DihydroError
from dihydro.models.bundled import BUNDLED, load_model
from dihydro.web.app import EXAMPLE, MAX_REQUEST_BYTES, create_app, refusal_body
from dihydro.web.jobs import TOO_LARGE

_THREADS = 4
_DRAIN_SECONDS = 10


class _Refusal(ErrorTask):
    """Waitress refuses a large request by its headers, before the application sees it. Say so as we would."""

    def execute(self) -> None:
        error = self.request.error
        message = TOO_LARGE if error.code == 413 else f"{error.reason}: {error.body}"
        body, content_type = refusal_body(getattr(self.request, "path", ""), message)
        self.status = f"{error.code} {error.reason}"
        self.response_headers += [("Content-Type", content_type), ("X-Content-Type-Options", "nosniff")]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.channel.still_sending = error.code == 413
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _Refusal
    still_sending = False

    def send_continue(self) -> None:
        if not self.request.error:  # never invite a body that is already refused
            super().send_continue()

    def handle_close(self) -> None:
        if self.still_sending and self.socket is not None:
            self.still_sending = False
            threading.Thread(target=_drain, args=[self.socket.dup()], daemon=True).start()
        super().handle_close()


def _drain(connection: socket.socket) -> None:
    """Most clients read the answer only once they have sent all, and closing now would reset them instead."""
    deadline = time.monotonic() + _DRAIN_SECONDS
    with connection, suppress(OSError):
        connection.settimeout(2)
        connection.shutdown(socket.SHUT_WR)
        while time.monotonic() < deadline and connection.recv(1 << 20):
            pass


class Server:
    """Listens once made, and answers during `run`. Port 0 takes any free one."""

    def __init__(self, host: str = "127.0.0.1", port: int = 0) -> None:
        listener = _listen(host, port)
        self.app = create_app(host)
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting for a thread is no fault
        self._waitress: Any = create_server(
            self.app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_REQUEST_BYTES + 1,
            ident="dihydro",
        )
        self._waitress.channel_class = _Channel

    def run(self) -> None:
        """Until interrupted."""
        self._waitress.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, ValueError) as error:  # the last two are for names that cannot be encoded
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise DihydroError(
                f"port {port} is taken, perhaps by another `dihydro serve`; choose another with --port, "
                "or --port 0 for any free one"
            ) from None
        reason = getattr(error, "strerror", None) or str(error)
        raise DihydroError(
            f"cannot listen on {host!r}, port {port}: {reason.partition(' (')[0]}; check --host and --port"
        ) from None


def warm_up(app: Flask) -> None:
    """Load every model, kernel and template, so that the first request is as quick as any."""
    for name in BUNDLED:
        load_model(name)  # a damaged install stops here, not at each request
    other_rna = ">other\n" + "ACUGGUCAUU" * 30
    app.test_client().post("/", data={"sequences": EXAMPLE.read_text("utf-8") + other_rna, "compare": "on"})
