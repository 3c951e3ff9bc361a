import contextlib
import os
import random
import signal
import subprocess
import sys

import pytest

import dihydro
from dihydro.cli import main as entry
from dihydro.cli.main import main
from dihydro.errors import DihydroError
from dihydro.version import __version__

FEATURES = ["features", "--encoder", "nac"]
posix = pytest.mark.skipif(os.name != "posix", reason="signals, limits and terminals are POSIX's")


def start(*words, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-m", "dihydro", *map(str, words)], **pipes | options)


def said(process):
    """The exit status and the lines on standard error, but for the notice about compiling."""
    lines = process.communicate(timeout=120)[1].decode().splitlines()
    return process.returncode, [line for line in lines if not line.startswith("Compiling")]


@pytest.fixture
def long_input(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "long.fa"
    path.write_text(">x\n" + "ACGU" * 100_000)
    return path


def test_version_and_help(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"dihydro {__version__}\n"
    assert main(["-h"]) == 0
    assert "features" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "usage"), [("features", "INPUT..."), ("train", "[DATA...]"), ("data fetch", "[NAME]...")]
)
def test_help_names_arguments_without_their_types(command, usage, capsys):
    assert main([*command.split(), "--help"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith(f"Usage: dihydro {command} [OPTIONS] {usage}\n")
    assert "<list" not in shown and "<str" not in shown


def test_help_loads_no_heavy_library():
    script = "import sys; from dihydro.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "polars", "sklearn", "flask"} & set(loaded)


def test_exit_statuses(long_input, capsys):
    assert main([*FEATURES, "missing.fa"]) == 1
    assert capsys.readouterr().err.startswith("dihydro: error: missing.fa: no such file")
    assert main([*FEATURES, str(long_input), "-o", str(long_input)]) == 2
    assert main([*FEATURES, "--no-such-option"]) == 2
    assert main(["no-such-command"]) == 2
    assert "Traceback" not in capsys.readouterr().err


def test_a_bug_shows_its_traceback_only_under_debug(monkeypatch, capsys):
    monkeypatch.setattr(entry, "build_app", lambda: 1 / 0)
    assert main(["models"]) == 1
    assert "ZeroDivisionError: division by zero); run again with --debug" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        main(["models", "--debug"])


def test_users_text_is_neither_markup_nor_an_escape(capsys):
    assert main([*FEATURES, "[red]\x1b]0;x\x07[/b].fa"]) == 1
    assert r"[red]\x1b]0;x\x07[/b].fa: no such file" in capsys.readouterr().err


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_leaves_the_old_output_and_no_traceback(name, status, tmp_path):
    output = tmp_path / "out.tsv"
    output.write_text("old")
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = start(*FEATURES, "-", "-o", output, "--threads", 1, **interruptible)
    process.stdin.write(b"ACGU" * 500_000)  # once the pipe has taken this, some rows have been written
    process.send_signal(getattr(signal, name))
    assert said(process) == (status, [])
    assert output.read_text() == "old"
    if name != "SIGKILL" or sys.platform == "linux":
        assert list(tmp_path.iterdir()) == [output]


@posix
def test_a_closed_pipe_is_no_error_message(long_input):
    process = start(*FEATURES, long_input)
    assert process.stdout.readline().startswith(b"sequence_id")
    process.stdout.close()
    assert said(process) == (141, [])


@posix
def test_a_disk_that_takes_no_more(long_input, tmp_path):
    import resource

    main([*FEATURES, str(long_input), "-o", str(long_input.with_suffix(".tsv"))])  # the kernels need room too
    output = tmp_path / "out.parquet"
    small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
    status, lines = said(start(*FEATURES, long_input, "-o", output, **small))
    assert (status, lines) == (1, [f"dihydro: error: {output}: File too large"])
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_that_is_cut_short_fails(unbuffered, long_input, tmp_path):
    import resource

    long_input.write_text(">x\n" + "ACGU" * 100)  # one write, of which the disk takes a part
    main([*FEATURES, str(long_input), "-o", str(tmp_path / "warm.tsv")])
    small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
    with (tmp_path / "out.tsv").open("wb") as output:
        environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        process = start(*FEATURES, long_input, stdout=output, env=environment, **small)
        assert said(process) == (1, ["dihydro: error: File too large"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_kill_during_a_report_leaves_nothing(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    process = start("predict", "-", "-o", tmp_path / "report.html", env=environment)
    process.stdin.write(b"ACGU" * 500_000)  # once the pipe has taken this, the report is under way
    process.kill()
    assert (said(process)[0], list(tmp_path.iterdir())) == (-9, [])


def test_with_no_cache_no_run_claims_to_be_the_first():
    script = (
        "import numba; from dihydro import kernels; from dihydro.cli.common import announce_compiling;"
        "announce_compiling(); eval('kernels.kernel(lambda: 1)')()"  # code with no file cannot be cached
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert "NUMBA_CACHE_DIR" in said and "first run" not in said


def test_compiling_is_announced_once_and_only_when_it_happens(tmp_path):
    script = (
        "from dihydro.formats.reader import read_sequences;"
        "from dihydro.cli.common import announce_compiling;"
        "announce_compiling(); announce_compiling(); list(read_sequences('ACGU'))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True) for _ in "12"
    ]
    assert [(run.returncode, run.stderr.count(b"first run")) for run in runs] == [(0, 1), (0, 0)]


@posix
def test_a_terminal_gets_an_aligned_table_without_the_users_escapes(tmp_path):
    (tmp_path / "x.fa").write_text(">a\x1b[31m\nAUA\n>b\nU\n")
    screen, terminal = os.openpty()
    assert said(start(*FEATURES, tmp_path / "x.fa", stdout=terminal))[0] == 0
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    starts = [line[:22] for line in shown.decode().splitlines()]
    assert starts == ["sequence_id  position ", r"a\x1b[31m    2        ", "b            1        "]


@posix
def test_a_full_temporary_folder_is_named_and_not_the_output(tmp_path):
    (tmp_path / "in.fa").write_text(">x\n" + "".join(random.Random(0).choices("ACGU", k=50_000)))
    words = ["predict", str(tmp_path / "in.fa"), "--all", "-o", str(tmp_path / "out.tsv")]
    main(words)  # the kernels need room too
    script = (
        "import resource, dihydro.waiting; from dihydro.cli.main import main; dihydro.waiting._IN_MEMORY = 0;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); raise SystemExit(main({words!r}))"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"dihydro: error: the temporary folder {tmp_path} (TMPDIR")


def test_only_the_command_advises_quotes(trnas, tmp_path, capsys):
    (tmp_path / "in.fa").write_text(trnas["yeast-Phe"])
    assert main(["variants", str(tmp_path / "in.fa"), "--change", "16U"]) != 0
    assert "in quotes" in capsys.readouterr().err
    with pytest.raises(DihydroError) as caught:
        dihydro.variants(trnas["yeast-Phe"], change="16U")
    assert "quotes" not in str(caught.value)
