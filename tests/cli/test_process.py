"""What needs a real process or a terminal: imports, pipes, colour, progress and Ctrl-C."""

import io
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from simtasm import resources
from simtasm.cli import files, output, progress
from simtasm.report.text import Styled
from simtasm.runtime.simulation import Progress
from tests.cli.programs import MANY_GROUPS, SCALE, WRONG

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}


def start(*args, python=(), **streams):
    command = [sys.executable, *python, "-m", "simtasm", *args]
    return subprocess.run(command, env=ENVIRONMENT, check=False, **streams)


def imported(*args):
    done = start(*args, python=["-X", "importtime"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_no_command_that_needs_numpy():
    modules = imported("--help")
    assert "simtasm.cli.options" in modules
    assert not modules & {"numpy", "lark", "rich"}


def test_a_second_run_of_source_parses_no_grammar_and_no_toml():
    saxpy = str(resources.EXAMPLES / "saxpy.s")
    imported("run", saxpy)
    modules = imported("run", saxpy)
    assert "simtasm.assembler" in modules
    assert not modules & {"lark", "tomli", "rich"}


def test_a_second_run_of_the_compiler_parses_no_grammar(tmp_path):
    (ptx := tmp_path / "idle.ptx").write_text(".visible .entry idle() { ret; }")
    imported("compile", str(ptx))
    modules = imported("compile", str(ptx))
    assert "simtasm.compiler.parsing" in modules
    assert "lark" not in modules


def test_running_bytecode_into_a_pipe_imports_neither_lark_nor_rich(cli):
    cli("asm", "-", "-o", "scale.sbc", input=SCALE)
    modules = imported("run", "scale.sbc")
    assert "numpy" in modules
    assert not modules & {"lark", "rich", "PIL"}


@pytest.mark.parametrize(
    ("args", "source", "code"), [([], SCALE, 0), (["--json"], SCALE, 0), ([], WRONG, 1)]
)
def test_a_closed_pipe_is_silent_and_keeps_the_exit_code(args, source, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = start("run", "-", *args, input=source.encode(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, bool(done.stderr)) == (code, bool(code))
    assert b"pipe" not in done.stderr.lower()


class Terminal(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


def on_terminal(monkeypatch, stream):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, stream, Terminal())
    return getattr(sys, stream)


@pytest.mark.parametrize(("no_color", "styled"), [("", "\x1b[31mx\x1b[0m"), ("1", "x")])
def test_a_terminal_gets_colour_but_no_markup(monkeypatch, no_color, styled):
    terminal = on_terminal(monkeypatch, "stdout")
    if no_color:
        monkeypatch.setenv("NO_COLOR", no_color)
    output.show([[Styled("x", "red"), " [bold]:smile: \x07" + "y" * 200]])
    assert terminal.getvalue() == styled + r" [bold]:smile: \x07" + "y" * 200 + "\n"


def test_a_program_typed_at_a_terminal_is_prompted_for(monkeypatch, capsys):
    on_terminal(monkeypatch, "stdin").buffer = io.BytesIO(b"nop")
    assert len(files.load_program("-", ()).instructions) == 2
    assert "Type a program" in capsys.readouterr().err


def run_for(monkeypatch, seconds, compiled, timing=True):
    """Reports progress twice a second by a made-up clock."""
    monkeypatch.setattr("simtasm.timing.COMPILED", compiled)
    monkeypatch.setattr(progress, "monotonic", count(step=0.5).__next__)
    with progress.ProgressLine(timing) as line:
        for _ in range(int(2 * seconds)):
            line(Progress(instructions=12345, cycle=678, groups_done=1, groups=4))


def test_only_a_long_run_shows_progress_and_then_clears_it(monkeypatch):
    terminal = on_terminal(monkeypatch, "stderr")
    run_for(monkeypatch, 0.5, compiled=True)
    assert terminal.getvalue() == ""
    run_for(monkeypatch, 1, compiled=True)
    _, drawn, cleared, rest = terminal.getvalue().split("\r")
    assert drawn == "███········· 1/4 groups, 12,345 instructions, cycle 678"
    assert cleared.isspace() and len(cleared) >= len(drawn) and not rest


@pytest.mark.parametrize(
    ("seconds", "compiled", "timing", "times"),
    [(9, False, True, 1), (1, False, True, 0), (9, True, True, 0), (9, False, False, 0)],
)
def test_a_long_run_in_plain_python_says_so_once(
    monkeypatch, capsys, seconds, compiled, timing, times
):
    run_for(monkeypatch, seconds, compiled, timing)
    said = capsys.readouterr().err
    assert said.count("plain Python") == times and "\r" not in said


@pytest.mark.parametrize(
    ("wanted", "headers", "advice"),
    [(True, True, "unset"), (False, True, "reinstall"), (False, False, "install Python's headers")],
)
def test_the_advice_fits_the_cause(monkeypatch, capsys, wanted, headers, advice):
    monkeypatch.setattr("simtasm.timing.PLAIN_WANTED", wanted)
    monkeypatch.setattr("simtasm.timing.compilers.has_headers", lambda: headers)
    run_for(monkeypatch, 9, compiled=False)
    assert f"hint: {advice}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "line"),
    [("mov s0, 0\nup: add s0, s0, 1\njne s0, 0, up\n", "s0"), (MANY_GROUPS, "fmul")],
    ids=["spinning", "having run ahead"],
)
def test_ctrl_c_says_where_the_waves_were(cli, monkeypatch, source, line):
    def interrupt(_line, so_far):
        if so_far.cycle:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress.ProgressLine, "__call__", interrupt)
    monkeypatch.setattr("simtasm.runtime.simulation._PROGRESS_SECONDS", 0)  # on any host
    result = cli("run", "-", input=source)
    assert result.exit_code == 130
    assert line in result.stderr
