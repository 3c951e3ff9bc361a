"""The examples of each page run in order, in a copy of examples/.

`python` and `pycon` blocks share their names within a page. In a `console` block each `$` line must succeed
and, if lines follow it, print them: `...` stands for anything, and spacing is free. What cannot run here
(installing, serving, long reproductions) goes in an `sh` block.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dihydro.cli.main import main
from dihydro.training.datasets import DATA_SETS

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(python|pycon|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def matches(shown, printed):
    return doctest.OutputChecker().check_output(shown, printed, FLAGS)


def run_console(block, capfd):
    assert block.startswith("$ "), "a console block starts with a command"
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        capfd.readouterr()
        if command.startswith("dihydro ") and not set(command) & set("|<>*;&$\\"):
            status = main(shlex.split(command, comments=True)[1:])  # much quicker than a new process
        else:
            status = subprocess.run(command, shell=True).returncode
        out, err = capfd.readouterr()
        err = re.sub(r"Compiling for this machine.*\n", "", err)
        assert status == 0, f"$ {command}\n{err}"
        # A page may leave out the summary, which goes to standard error.
        assert not shown.strip() or matches(shown, out + err) or matches(shown, out), (
            f"$ {command}\n{out}{err}"
        )


def run_page(page, capfd):
    text, names = page.read_text("utf-8"), {}
    for found in BLOCK.finditer(text):
        indent, language, block = found.groups()
        block = re.sub(f"(?m)^{indent}", "", block)
        line = text.count("\n", 0, found.start()) + 1
        if language == "console":
            run_console(block, capfd)
        elif language == "python":
            exec(compile("\n" * line + block, page, "exec"), names)
        else:
            test, report = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), line), []
            result = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert result.attempted and not result.failed, "".join(report)
            names = test.globs


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")  # as seen from a clone
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("DIHYDRO_DATA", str(tmp_path / "no-data"))  # never download


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, capfd, request, monkeypatch):
    code = "".join(block for _, _, block in BLOCK.findall(page.read_text("utf-8")))
    if any(name in code for name in DATA_SETS):
        monkeypatch.setenv("DIHYDRO_DATA", str(request.getfixturevalue("shared") / "data"))
    run_page(page, capfd)


@pytest.mark.parametrize(
    "example",
    [
        "console\n$ dihydro --version\ndihydro ...\n$ dihydro --version\nanother ...",
        "console\n$ dihydro predict missing.fa",
        "console\n$ echo one | cat\ntwo",
        "pycon\n>>> 1 + 1\n3",
        "python\nassert 1 + 1 == 3",
    ],
)
def test_a_wrong_example_fails(example, tmp_path, capfd):
    (tmp_path / "page.md").write_text(f"```{example}\n```\n")
    with pytest.raises(AssertionError):
        run_page(tmp_path / "page.md", capfd)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
