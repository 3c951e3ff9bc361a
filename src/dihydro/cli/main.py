"""The entry point, and the one place where errors become messages and exit statuses."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from dihydro.errors import DihydroError, UsageError
from dihydro.version import __version__

if TYPE_CHECKING:
    import typer

# Each is a module of this package, with a function of the same name or a Typer `app` of subcommands.
COMMANDS = (
    "predict", "organisms", "trnas", "variants", "features", "train", "evaluate", "reproduce", "data",
    "models", "serve",
)  # fmt: skip

BAD_DATA, BAD_USAGE = 1, 2
KILLED_BY = 128  # plus the signal's number, as shells report it
CLOSED_PIPE = KILLED_BY + 13
_SHORT_RUN_SECONDS = 1.0


def build_app() -> "typer.Typer":
    import typer

    from dihydro.cli.help import PlainCommand

    # Without Rich, help appears sooner and nothing that the user typed can pass for markup.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    def show_version(asked: bool) -> None:
        if asked:
            print(f"dihydro {__version__}")
            raise typer.Exit

    @app.callback()
    def dihydro(
        version: Annotated[
            bool,
            typer.Option(
                "--version", callback=show_version, is_eager=True, help="Show the version and exit."
            ),
        ] = False,
        debug: Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")] = False,
    ) -> None:
        """Predict which uridines of an RNA are dihydrouridine (D)."""

    for name in COMMANDS:
        module = importlib.import_module(f"dihydro.cli.{name}")
        if hasattr(module, "app"):
            for command in module.app.registered_commands:
                command.cls = PlainCommand
            app.add_typer(module.app, name=name)
        else:
            app.command(name, cls=PlainCommand)(getattr(module, name))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if arguments is None:  # the process is our own
        _put_off_collecting()
        # The work is shared out by batch and by fold. BLAS's own threads would only spin as it loads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = list(sys.argv[1:] if arguments is None else arguments)
    debug = "--debug" in words  # it may stand anywhere
    with _stopping_on_signals() as signals:
        try:
            _run([word for word in words if word != "--debug"])
        except BaseException as error:
            if debug and not isinstance(error, SystemExit):
                raise
            # Libraries turn an interruption into errors of their own, so ask whether there was one.
            status = KILLED_BY + signals[0] if signals else _report(error)
        else:
            status = 0
    _drop_unwritable_output()
    return status


def _put_off_collecting() -> None:
    """Python's garbage collector would spend a third of a short run on the libraries as they load and go."""
    gc.disable()
    later = threading.Timer(_SHORT_RUN_SECONDS, gc.enable)
    later.daemon = True
    later.start()
    atexit.register(gc.freeze)


def _run(words: list[str]) -> None:
    import typer

    sys.stdout = _buffered_output()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        typer.main.get_command(build_app()).main(words, prog_name="dihydro")
    except SystemExit as stop:
        if stop.code:
            raise
    sys.stdout.flush()


def _buffered_output() -> TextIO:
    """Standard output. Under PYTHONUNBUFFERED, Python's own would drop the rest of a short write unseen."""
    stream = sys.stdout
    if stream is None:
        return open(os.devnull, "w")  # noqa: PTH123
    if sys.__stdout__ is sys.stdout and isinstance(stream.buffer, io.RawIOBase):
        return open(stream.fileno(), "w", buffering=1, encoding=stream.encoding, closefd=False)
    return stream


def _report(error: BaseException) -> int:
    from dihydro.cli.common import flag_of, note

    if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):
        return CLOSED_PIPE  # the reader has all it wants, as with `| head`
    if isinstance(error, KeyboardInterrupt):
        return KILLED_BY + signal.SIGINT
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        return error.code
    if isinstance(error, DihydroError):
        message = f"{error} (see {flag_of(error.option)})" if error.option else str(error)
        message = "\n".join([message, *getattr(error, "__notes__", [])])
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, MemoryError):
        message = "out of memory; use fewer threads or a smaller input"
    else:
        message = f"a bug in dihydro ({type(error).__name__}: {error}); run again with --debug and report it"
    note(f"dihydro: error: {message}")
    return BAD_USAGE if isinstance(error, UsageError) else BAD_DATA


@contextmanager
def _stopping_on_signals() -> Iterator[list[int]]:
    """Make Ctrl-C, a kill and a hang-up unwind the stack, so that drafts and workers are cleaned up.

    Yields the list of the signals received.
    """
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def unraisable(failure: Any) -> None:
        # The interruption landed in a destructor or a callback of Numba's compiler, which swallows it.
        if isinstance(failure.exc_value, KeyboardInterrupt) and received:
            os._exit(KILLED_BY + received[0])
        elif not received:
            usual_hook(failure)

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    ours = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as under nohup, stays ignored.
    usual = {n: signal.signal(n, stop) for n in numbers if ours and signal.getsignal(n) != signal.SIG_IGN}
    usual_hook, sys.unraisablehook = sys.unraisablehook, unraisable
    try:
        yield received
    finally:
        sys.unraisablehook = usual_hook
        for number, handler in usual.items():
            # Once stopping, a second Ctrl-C ends the process at once.
            signal.signal(number, signal.SIG_DFL if received else handler)


def _drop_unwritable_output() -> None:
    """Python flushes once more at exit, and would complain again about a closed pipe or a full disk."""
    try:
        sys.stdout.flush()
    except (OSError, AttributeError):
        with suppress(OSError, AttributeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
