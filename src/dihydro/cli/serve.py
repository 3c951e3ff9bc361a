"""`dihydro serve`: the web page and the API, on this computer."""

from typing import Annotated

import typer

from dihydro.cli.common import announce_compiling, note


def serve(
    port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str,
        typer.Option(
            "--host",
            metavar="ADDRESS",
            help="Where to listen. 0.0.0.0 lets other computers in, with no password.",
        ),
    ] = "127.0.0.1",
) -> None:
    """Serve a web page for pasting or uploading sequences."""
    from dihydro.errors import UsageError
    from dihydro.web.server import Server, warm_up

    if not host.strip():  # the system would take it for every address
        raise UsageError("--host is empty; give an address such as 127.0.0.1")
    server = Server(host, port)
    announce_compiling()
    warm_up(server.app)
    if not host.startswith("127.") and host not in ("localhost", "::1"):
        note("Anyone who can reach this computer can use the page: it has no password and no encryption.")
    note(f"Open {server.url} in a browser. Ctrl-C stops the server.")
    server.run()
