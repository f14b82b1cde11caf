"""Times simtasm against Oclgrind and against its own targets, and checks every result.

    python benchmarks/speed.py [PART ...]

The parts are peer, compiled, course, growth, start, lone and plain; the default is all. Each figure
is a ratio of measurements made in this one run. Peak memory needs a Unix.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cases
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

import simtasm

HERE = Path(__file__).resolve().parent
WORKLOADS = HERE / "workloads"
SIMTASM = [sys.executable, "-m", "simtasm"]
BARE = ["--no-timing", "--no-check"]
REPEATS = 5
PEER_SECONDS = 10  # Oclgrind runs a workload no more often once it has taken this long

# A small process starts the command, since a child's peak memory starts from its parent's.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
seconds, peak = time.perf_counter() - start, 0
if os.name == "posix":
    import resource
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(seconds, peak * (1 if sys.platform == "darwin" else 1024))
sys.exit(done.returncode)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def output_of(command: list, **environment: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode or "error" in done.stderr:
        sys.exit(f"failed: {command[-6:]}\n{done.stderr}")
    return done.stdout


def measure(
    commands: list[list], repeats: int = REPEATS, before_round: Callable[[], None] = lambda: None
) -> list[Cost]:
    """The quickest run of each whole process. They take turns, since a host's speed drifts."""
    rounds = []
    for _ in range(repeats):
        before_round()
        rounds.append([measure_once(command) for command in commands])
    return [min(costs) for costs in zip(*rounds, strict=True)]


def measure_once(command: list) -> Cost:
    seconds, peak = output_of([sys.executable, "-c", MEASURE, *command]).split()
    return Cost(float(seconds), int(peak) / 1e6)


def require_equal(what: str, actual: np.ndarray, expected: np.ndarray) -> None:
    if not np.array_equal(actual.ravel(), expected):
        sys.exit(f"wrong result: {what}")


def show(title: str, columns: list[str], rows: list[list[str]]) -> None:
    table = Table(columns[0], title=title, title_justify="left", box=box.MARKDOWN)
    for column in columns[1:]:
        table.add_column(column, justify="right")
    for row in rows:
        table.add_row(*row)
    Console(width=130).print(table)


def against(value: float, target: float | None, at_most: bool = False) -> str:
    if target is None:
        return f"{value:.1f}x"
    met = value <= target if at_most else value >= target
    return f"{value:.{2 if value < 2 else 1}f}x ({'target' if met else 'MISSED'} {target:g})"


def our_command(case: cases.Case, folder: Path, flags: list[str], file: Path | None = None) -> list:
    """Runs it once, to check its result."""
    command = [*SIMTASM, "run", file or WORKLOADS / f"{case.name}.s", "--strict", *flags]
    command += [f"-DSCALE={case.scale}"] if case.scale > 1 else []
    command += [f"--in={name}={folder / name}.bin" for name, _ in case.inputs]
    output_of([*command, f"--out={case.output}={folder / 'result.npy'}"])
    require_equal(f"{case.name} {flags}", np.load(folder / "result.npy"), case.expected)
    return command


def peer_command(case: cases.Case, folder: Path) -> list:
    """The command to time, once its result has been checked."""
    source, job = WORKLOADS / "peer.cl", folder / "job"
    if case.simulation:
        shutil.copy(source, folder)
        header, command = f"{folder / source.name}\n{case.name}\n", ["oclgrind-kernel", job]
        job.write_text(header + case.simulation.format(dump=" dump") + "\n", encoding="utf-8")
        actual = np.array(re.findall(r"\] = (\S+)", output_of(command)), np.float64)
        job.write_text(header + case.simulation.format(dump="") + "\n", encoding="utf-8")
    else:
        files = [f"{folder / name}.bin" for name, _ in case.inputs]
        work = {"source": str(source), "kernel": case.name, "files": files}
        work |= {"threads": case.threads, "launches": case.launches}
        job.write_text(json.dumps(work), encoding="utf-8")
        command = ["oclgrind", sys.executable, HERE / "opencl_host.py", job]
        output_of(command)
        actual = np.fromfile(files[-1] + ".out", case.expected.dtype)
    require_equal(f"{case.name} on Oclgrind", actual, case.expected)
    return command


def measure_beside(commands: list[list], theirs: list | None) -> tuple[list[Cost], float | None]:
    """As `measure`. The peer takes turns too, until it has had its share of the time."""
    rounds, times = [], []
    for _ in range(REPEATS):
        rounds.append([measure_once(command) for command in commands])
        if theirs and sum(times) < PEER_SECONDS:
            times.append(measure_once(theirs).seconds)
    return [min(costs) for costs in zip(*rounds, strict=True)], min(times, default=None)


def peer(folder: Path) -> None:
    has_peer = bool(shutil.which("oclgrind-kernel"))
    if not has_peer:
        print("Oclgrind is not installed, so it is skipped and there are no ratios to it.")
    rows = []
    for case in [*cases.regular(), *cases.irregular()]:
        for name, array in case.inputs:
            array.tofile(folder / f"{name}.bin")
        ours = [our_command(case, folder, flags) for flags in (BARE, [])]
        costs, theirs = measure_beside(ours, peer_command(case, folder) if has_peer else None)
        name = case.name if case.scale == 1 else f"{case.name}, {case.scale}x the size"
        row = [name, f"{theirs:.2f} s" if theirs else "-"]
        for cost, target in zip(costs, case.targets, strict=True):
            row += [
                f"{cost.seconds:.2f} s",
                against(theirs / cost.seconds, target) if theirs else "-",
            ]
        rows.append([*row, f"{cost.megabytes:.0f} MB"])
    columns = ["Workload", "Oclgrind", "Bare", "Faster by", "Default", "Faster by", "Peak"]
    show("Whole process. Bare is --no-timing --no-check.", columns, rows)


def compiled(folder: Path) -> None:
    def edit() -> None:
        with (folder / "peer.cl").open("a", encoding="utf-8") as kernels:
            kernels.write("// edited\n")

    shutil.copy(WORKLOADS / "peer.cl", folder)
    rows = []
    for case in cases.regular():
        written = (WORKLOADS / f"{case.name}.s").read_text(encoding="utf-8")
        data = written.partition(".kernel")[0]
        source, bytecode = folder / "job.s", folder / "job.sbc"
        text = f'.include "peer.cl"\n{data}\n.launch {case.name}, {case.launch}\n'
        source.write_text(text, encoding="utf-8")
        output_of([*SIMTASM, "asm", source, "-o", bytecode])
        # The first run of the source in each round follows an edit, so it pays for the compiler.
        files = (None, bytecode, source, source)
        commands = [our_command(case, folder, [], file) for file in files]
        by_hand, *others = (cost.seconds for cost in measure(commands, before_round=edit))
        rows.append([case.name, f"{by_hand:.2f} s"])
        for seconds in others:
            rows[-1] += [f"{seconds:.2f} s", against(seconds / by_hand, 1.5, at_most=True)]
    columns = ["Workload", "By hand", "Bytecode", "Ratio", "Edited", "Ratio", "Unchanged", "Ratio"]
    show("The kernels of peer.cl, compiled", columns, rows)


def course(folder: Path) -> None:
    command = [*SIMTASM, "run", WORKLOADS / "naive.s", "--strict"]
    costs = measure([[*command, *BARE], command], 2)
    row = [
        "512 x 512",
        *(f"{cost.seconds:.1f} s" for cost in costs),
        f"{costs[1].megabytes:.0f} MB",
    ]
    show("The naive matrix product, from CUDA", ["Size", "Bare", "Default", "Peak"], [row])


def growth(folder: Path) -> None:
    rows = []
    for case in cases.regular():
        command = [*SIMTASM, "run", WORKLOADS / f"{case.name}.s", "--strict"]
        once, tenfold = measure([command, [*command, "-DSCALE=10"]], 2)
        program = simtasm.load(WORKLOADS / f"{case.name}.s", {"SCALE": 10})
        buffers = sum(item.bytes for item in program.objects) / 1e6
        time_ratio = against(tenfold.seconds / once.seconds, 12, at_most=True)
        peaks = (once.megabytes, tenfold.megabytes, buffers)
        rows.append([case.name, time_ratio, *(f"{size:.0f} MB" for size in peaks)])
    show("Ten times the work", ["Workload", "Time", "Peak before", "Peak", "Its buffers"], rows)


def start(folder: Path) -> None:
    (folder / "small.s").write_text(output_of([*SIMTASM, "examples", "saxpy"]), encoding="utf-8")
    output_of([*SIMTASM, "asm", folder / "small.s", "-o", folder / "small.sbc"])
    commands = {
        "The saxpy example": [*SIMTASM, "run", folder / "small.s"],
        "Its bytecode": [*SIMTASM, "run", folder / "small.sbc"],
        "--help": [*SIMTASM, "--help"],
    }
    importing = [sys.executable, "-c", "import numpy, lark, click, rich.console"]
    imports, *times = (cost.seconds for cost in measure([importing, *commands.values()], 10))
    rows = [["Importing numpy, lark, click and rich", f"{imports:.3f} s", ""]]
    for name, seconds in zip(commands, times, strict=True):
        rows.append([name, f"{seconds:.3f} s", against(seconds / imports, 1.5, at_most=True)])
    show("Start to finish", ["Command", "Time", "Of the imports"], rows)


def lone(folder: Path) -> None:
    a = np.arange(32, dtype=np.uint32)
    call = min(timeit.repeat("add(a, a)", number=10**5, globals={"add": np.add, "a": a})) / 10**5
    rows = [["One np.add of 32 lanes", f"{call * 1e6:.2f} us", ""]]
    for name, file, batch, target in [
        ("One wave in a loop", "lone_wave.s", True, 8),
        ("The same, --no-batch", "lone_wave.s", False, None),
        ("512 waves on a work queue", "work_queue.s", True, None),
    ]:
        program, times = simtasm.load(WORKLOADS / file), []
        for _ in range(REPEATS):
            began = time.perf_counter()
            result = simtasm.run(program, batch=batch, strict=True)
            times.append((time.perf_counter() - began) / result.instructions["total"])
        if file == "lone_wave.s":
            require_equal(name, result.buffers["out"], cases.lone_wave_result(60000))
        calls = against(min(times) / call, target, at_most=True)
        rows.append([name, f"{min(times) * 1e6:.2f} us", calls])
    show("With cycles and checks", ["Run", "An instruction", "Of one np.add"], rows)


def plain(folder: Path) -> None:
    rows = []
    for name in ("saxpy", "reduce"):
        command, reports, times = [*SIMTASM, "run", WORKLOADS / f"{name}.s", "--json"], [], []
        for setting in "01":
            began = time.perf_counter()
            reports.append(output_of(command, SIMTASM_PLAIN_TIMING=setting))
            times.append(time.perf_counter() - began)
        if reports[0] != reports[1]:
            sys.exit(f"wrong result: the two timing models disagree on {name}")
        rows.append([name, f"{times[1]:.1f} s", against(times[1] / times[0], None)])
    show(
        "The timing model in plain Python: the same reports",
        ["Workload", "Time", "Slower by"],
        rows,
    )


def main() -> None:
    parts = {part.__name__: part for part in (peer, compiled, course, growth, start, lone, plain)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    print(output_of([*SIMTASM, "--version"]))
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
