"""The application under Waitress."""

import errno
import logging
import socket

import waitress
from flask import Flask

from dihydro.errors import DihydroError
from dihydro.models.bundled import BUNDLED, load_model
from dihydro.web.app import create_app
from dihydro.web.page import EXAMPLE

_THREADS = 4  # so that a small request need not wait for a large one
_RECEIVED_AT_ONCE = 1 << 18  # bytes; the default of 8 kB makes a genome slow to arrive


class Server:
    """A server that listens as soon as it is made, and answers during `run`. Port 0 takes any free port."""

    def __init__(self, host: str = "127.0.0.1", port: int = 0) -> None:
        self._listener = _listen(host, port)
        self.app = create_app(host)
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{self._listener.getsockname()[1]}/"

    def run(self) -> None:
        """Answer requests until the process is interrupted."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting for a thread is no fault
        # Waitress's own limit on a body stays at 1 GB, far above ours. It refuses by hanging up, and a
        # client that is still sending would never read why.
        waitress.serve(
            self.app,
            sockets=[self._listener],
            threads=_THREADS,
            recv_bytes=_RECEIVED_AT_ONCE,
            channel_request_lookahead=1,  # so that it notices when a client leaves
            ident="dihydro",
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, ValueError) as error:  # the last two are for names that cannot be encoded
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            taken = f"port {port} is taken, perhaps by another dihydro; choose another, or 0 for any free one"
            raise DihydroError(taken).mended_by("port") from None
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        option = "port" if isinstance(error, PermissionError) else "host"
        raise DihydroError(f"cannot listen on {host!r}, port {port}: {reason}").mended_by(option) from None


def warm_up(app: Flask) -> None:
    """Load every model, kernel and template, so that the first request is as quick as any."""
    for name in BUNDLED:
        load_model(name)  # a damaged install stops here, not at each request
    example, other_rna = EXAMPLE.read_text("utf-8"), ">other\n" + "ACUGGUCAUU" * 30
    app.test_client().post("/", data={"sequences": example + other_rna, "compare": "on"})
    app.test_client().post("/api/variants?change=yeast-Phe-GAA:16U>C", data=example)
