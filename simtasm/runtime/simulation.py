"""One run in progress. It can be copied with `copy.deepcopy`, and the copy carried on."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simtasm import limits
from simtasm.arch.machine import Machine
from simtasm.arch.occupancy import occupancy, why_group_cannot_fit
from simtasm.compiler import is_compiled
from simtasm.diagnostics import Diagnostic, FaultError, InputError, LimitError, Note, Span, error
from simtasm.engine.engine import Engine, LaunchRequest, LimitReached
from simtasm.engine.grid import Grid
from simtasm.program.commands import Request
from simtasm.program.instruction import signed
from simtasm.program.model import GROUP_QUEUE, NO_QUEUE, TAIL_QUEUE, Launch, Program
from simtasm.program.values import DTYPES
from simtasm.runtime.launches import Job, LaunchGraph
from simtasm.runtime.options import Options
from simtasm.runtime.schedulers import Scheduler, TimedScheduler, TurnScheduler
from simtasm.runtime.watchdog import Watchdog

if TYPE_CHECKING:
    from simtasm.checks.suite import Checks
    from simtasm.runtime.dispatch import Dispatch

_PROGRESS_SECONDS = 0.05
_STEPS_FOR_A_WORD = 16
_NO_LIMIT = 1 << 62


class Progress(NamedTuple):
    instructions: int
    cycle: int
    groups_done: int
    groups: int


class Shortcut(Protocol):
    def take(self, job: Job) -> bool:
        """Gives a launch that starts alone its outcome at once, or says that it cannot."""

    def note_end(self, job: Job) -> None: ...


class Simulation:
    def __init__(self, program: Program, machine: Machine, options: Options) -> None:
        self.program = program
        self.machine = machine
        self.options = options
        # A whole program is as long as its author made it, so the default limits give way.
        is_whole = program.commands is not None
        self._stretches = is_whole and options.max_steps == limits.DEFAULT_MAX_STEPS
        self._watches = not options.raises_a_limit
        if is_whole and options.max_instructions == limits.DEFAULT_MAX_INSTRUCTIONS:
            options = options._replace(max_instructions=_NO_LIMIT)
        self._limits = options
        self.engine = Engine(
            program, options.batch, options.max_steps, options.max_instructions, machine
        )
        self.checks = _new_checks(self.engine, machine) if options.check else None
        self.scheduler: Scheduler = (
            TimedScheduler(self.engine, self, machine)
            if options.timing
            else TurnScheduler(self.engine, self, machine)
        )
        order = self.checks.order if self.checks else None
        self.launches = LaunchGraph(self.scheduler.start, order)
        self._watchdog = Watchdog(self.engine, self.scheduler)
        self._groups = 0
        self.is_endless = False  # proved so
        self.host: Dispatch | None = None
        self.shortcut: Shortcut | None = None
        if is_whole:
            from simtasm.runtime import dispatch

            self.host = dispatch.Dispatch(machine, self.scheduler, self.launches, self._host_job)

    @property
    def alarm(self) -> int:
        return self.launches.alarm

    @property
    def may_spare_repeats(self) -> bool:
        """Not where a limit or a view needs each instruction or group to be met in its turn."""
        timing = self.scheduler.timing
        is_observed = timing is not None and timing.is_observed()
        return self._limits.max_instructions == _NO_LIMIT and not is_observed

    def write(self, name: str, array: ArrayLike) -> None:
        """Replaces a buffer's contents."""
        storage = self.engine.buffers[self.program.find_buffer(name)]
        storage.fill(as_contents(self.program, name, array))

    def start_program(self, inputs: Mapping[str, ArrayLike]) -> None:
        """Writes the inputs and makes the program's own launches."""
        for name, array in inputs.items():
            self.write(name, array)
        if self.host:
            self.host.give(self.program.commands or ())
            return
        self.launches.is_one_queue = len({each.queue for each in self.program.launches}) <= 1
        events: dict[str | None, Job] = {}
        for launch in self.program.launches or [_default_launch(self.program)]:
            args = tuple(argument.bits for argument in launch.args)
            request = Request(
                launch.kernel,
                launch.groups,
                launch.threads,
                args,
                launch.queue,
                launch.span,
                launch.shared,
            )
            events[launch.signal] = self.submit(request, [events[name] for name in launch.after])

    def submit(self, request: Request, after: Iterable[Job]) -> Job:
        job = self._job(request)
        self.launches.add(job, request.queue, after, self.scheduler.cycle)
        return job

    def run(
        self,
        done: Callable[[], bool] = bool,
        until: int = -1,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        """Runs until `done()`, the cycle `until`, or the end."""
        scheduler, engine, watchdog = self.scheduler, self.engine, self._watchdog
        next_report = 0.0
        # A run with `until` is never called endless: the host may yet write what waves wait for.
        watching = until < 0 and self._watches
        try:
            with np.errstate(all="ignore"):
                while not done() and (
                    (self.shortcut and self._passes_over_a_launch()) or scheduler.advance(until)
                ):
                    if (
                        watching
                        and engine.executed >= watchdog.next_look
                        and not scheduler.is_midway
                    ):
                        self._stop_if_endless()
                    if progress is not None and time.monotonic() >= next_report:
                        next_report = time.monotonic() + _PROGRESS_SECONDS
                        progress(self._progress())
        except LimitReached as reached:
            raise self.limit_error(reached) from None

    def limit_error(self, reached: LimitReached) -> LimitError:
        from simtasm.runtime.stuck import explain_limit  # most runs have no need of it

        latest = self.launches.jobs[-1]
        return LimitError(explain_limit(self.scheduler, reached, self._limits, latest))

    def launch_child(self, request: LaunchRequest) -> None:
        instruction = self.program.instructions[request.pc]
        parent = self.launches.jobs[request.batch.grid.number]
        words, wave = request.operands, request.batch.first_wave + request.row
        if request.lane is None:
            queue = TAIL_QUEUE if instruction.opcode.tail else NO_QUEUE
            words = [words[0], 1, 1, words[1], 1, 1, 0, queue % 2**32, *words[2:]]
        gx, gy, gz, tx, ty, tz, _, queue = map(signed, words[:8])
        assert instruction.target is not None
        extents, args = ((gx, gy, gz), (tx, ty, tz)), tuple(words[8:])
        child = Request(
            instruction.target, *extents, args, parent.grid.queue, instruction.span, words[6]
        )
        who = parent.grid.who(self.program.language_of(parent.grid.kernel), wave, request.lane)
        job = self._job(child, (Note(f"launched by {who} of {parent.grid.title}"),))
        job.parent, job.tail = parent, queue == TAIL_QUEUE
        if self.checks:
            job.causes.append(self.checks.order.publish(request.batch, request.row, request.lane))
        own = ("group", wave // parent.grid.waves_per_group)
        shared_with = {GROUP_QUEUE: own, NO_QUEUE: None, TAIL_QUEUE: None}.get(queue, queue)
        self.launches.add_child(job, shared_with, self.scheduler.cycle)

    def finish_waves(self, job: Job) -> None:
        if self.shortcut:
            self.shortcut.note_end(job)
        if self.host and not self.engine.batches:
            self._watchdog.start_afresh()  # so that its looks do not depend on earlier launches
        self.launches.finish_waves(job, self.scheduler.cycle)
        if self.host:
            self.host.go_on()

    def ring(self) -> None:
        self.launches.settle(self.scheduler.cycle)
        if self.host:
            self.host.go_on()

    def _passes_over_a_launch(self) -> bool:
        job = None if self.engine.batches else self.scheduler.lone_start()
        if job is None:
            return False
        assert self.shortcut and self.host
        # The race check can do without a launch that is ordered against all others, past or future.
        if self.checks and not (
            self.host.will_know and self.checks.order.follows_all_others(job.grid)
        ):
            return False
        if is_repeat := self.shortcut.take(job):
            self.scheduler.pass_over(job)
        return is_repeat

    def _host_job(self, request: Request) -> Job:
        job = self._job(request)
        job.grid.launched_at = request.span
        if self._stretches:
            # A few threads may go through all the data, as in a course's first `<<<1, 1>>>`.
            threads = job.grid.group_count * job.grid.thread_count
            steps = self.options.max_steps + _STEPS_FOR_A_WORD * self.engine.mapped_words // threads
            self._limits = self._limits._replace(max_steps=max(steps, self._limits.max_steps))
            self.engine.allow_steps(self._limits.max_steps)
        return job

    def _stop_if_endless(self) -> None:
        if self._watchdog.finds_endless():
            from simtasm.runtime.stuck import explain_endless

            self.is_endless = True
            raise LimitError(explain_endless(self.scheduler))

    def _job(self, request: Request, notes: tuple[Note, ...] = ()) -> Job:
        machine, kernel = self.machine, self.program.routines[request.kernel]
        from_host = len(self.host.tasks) if self.host else 0
        if len(self.launches.jobs) - from_host >= limits.LAUNCHES:
            message = f"launching `{kernel.name}` passes the limit of {limits.LAUNCHES:,} launches"
            hint = "a kernel that launches itself needs a case in which it does not"
            raise LimitError(
                error("launch-limit", message, request.span, hint * bool(notes), notes)
            )
        if refusal := self.program.refusal(request.kernel, request.span):
            raise FaultError(refusal)
        threads = request.threads or (machine.wave_width, 1, 1)
        number, width = len(self.launches.jobs), machine.wave_width
        signature = self.program.signature(request.kernel)
        grid = Grid(
            number,
            kernel,
            request.groups,
            threads,
            signature.without_host_pointers(request.args)[0],
            request.queue,
            width,
            request.shared,
        )
        grid.independent = request.kernel in self.engine.independent
        grid.clock_mhz = machine["clock_mhz"]
        grid.parts = self._parts(request)
        shared_bytes = self.program.footprint(kernel, "shared") + request.shared
        needs = (grid.thread_count, kernel.registers, shared_bytes)
        problem = _wrong_size(grid) or why_group_cannot_fit(machine, *needs)
        problem = problem or signature.why_too_many(grid.thread_count)
        if problem:
            said = self.program.language_of(kernel).say(problem)
            message = f"cannot launch `{kernel.name}`: {said}"
            raise FaultError(error("bad-launch", message, request.span, notes=notes))
        if (needed := signature.width or width) != width:
            noun = self.program.language_of(kernel).say("waves")
            message = (
                f"cannot launch `{kernel.name}`: it is written for {noun} of {needed} lanes,"
                f" and this machine's have {width}"
            )
            hint = f"choose another machine with -m, or add `--set wave_width={needed}`"
            raise FaultError(error("bad-launch", message, request.span, hint, notes))
        waves = grid.group_count * grid.waves_per_group
        if waves > self._limits.max_instructions:
            message = (
                f"this launch of `{kernel.name}` has {waves:,} waves, so it must pass the limit of"
                f" {self.options.max_instructions:,} instructions"
            )
            hint = "launch fewer groups, or raise --max-instructions"
            found = error("max-instructions", message, request.span, hint, notes)
            raise LimitError(self.program.language_of(kernel).reworded(found))
        self._groups += grid.group_count
        return Job(grid, occupancy(machine, *needs), request.span)

    def _parts(self, request: Request) -> dict[int, tuple[int, int]]:
        """A kernel's own dynamic objects are its `local` parameters, if it has as many of each."""
        parts = self.program.signature(request.kernel).parts(request.args, request.shared)
        objects = enumerate(self.program.objects if parts else ())
        own = [at for at, each in objects if each.is_dynamic and each.owner == request.kernel]
        return dict(zip(own, parts, strict=True)) if len(own) == len(parts) else {}

    def _progress(self) -> Progress:
        scheduler = self.scheduler
        return Progress(
            self.engine.executed, scheduler.cycle, scheduler.groups_done(), self._groups
        )


def as_contents(program: Program, name: str, array: ArrayLike) -> NDArray[Any]:
    """A caller's numbers, flat and in a buffer's type. It may be a view of `array`."""
    from simtasm.datafiles import convert  # most runs have no inputs

    declared = program.objects[program.find_buffer(name)]
    return convert(array, DTYPES[declared.type], declared.shape, f"the data for `{name}`")


def _new_checks(engine: Engine, machine: Machine) -> "Checks":
    from simtasm.checks.suite import Checks  # a run without them starts sooner

    most_waves = min(-(-machine["max_threads"] // machine.wave_width), machine["max_waves"])
    return Checks(engine, most_waves)


def _wrong_size(grid: Grid) -> str | None:
    if min(grid.groups) < 0:
        return f"it asks for {min(grid.groups):,} groups"
    if min(grid.threads) < 1:
        return f"a group needs at least one thread, and it asks for {min(grid.threads):,}"
    if grid.group_count * grid.thread_count > limits.GRID_THREADS:
        threads = grid.group_count * grid.thread_count
        return f"its grid has {threads:,} threads, and the limit is {limits.GRID_THREADS:,}"
    return None


def _default_launch(program: Program) -> Launch:
    kernels = [routine for routine in program.routines if routine.is_kernel]
    if is_compiled(program.name):
        raise InputError(_how_to_launch(program))
    chosen = kernels if len(kernels) == 1 else [each for each in kernels if each.name == "main"]
    if not chosen:
        names = ", ".join(f"`{kernel.name}`" for kernel in kernels)
        message = f"nothing says which kernel to run: {names}" if kernels else "there is no kernel"
        hint = f"add `.launch {kernels[0].name}`" if kernels else "add a `.kernel`"
        span = (kernels or program.routines)[0].span
        raise InputError(error("no-launch", message, span, hint))
    kernel = program.routines.index(chosen[0])
    if refusal := program.refusal(kernel):
        raise InputError(refusal)
    if (signature := program.signature(kernel)).parameters:
        message = f"nothing gives `{chosen[0].name}` its arguments"
        hint = f"add `.launch {chosen[0].name}, args=(…)`, with a value for each of {signature}"
        raise InputError(error("no-launch", message, chosen[0].span, hint))
    return Launch(kernel, (1, 1, 1), None, (), 0, (), None, chosen[0].span)


def _how_to_launch(program: Program) -> Diagnostic:
    usable = {
        routine.name: program.signature(position)
        for position, routine in enumerate(program.routines)
        if routine.is_kernel and not program.refusal(position)
    }
    if not usable:
        return program.refusal(0) or error("no-launch", "there is no kernel", Span(program.name))
    file, first = os.path.basename(program.name), next(iter(usable))
    reason = "it has only kernels"
    if file.lower().endswith(".cu"):
        reason = "only `simtasm run` starts its host code"
    arguments = ", args=(…)" * bool(usable[first].parameters)
    hint = (
        f'write a file with `.include "{file}"`, a `.buffer` for each array and'
        f" `.launch {first}, groups=…, threads=…{arguments}`, and run that;"
        " or in Python give `simtasm.load` of this file to a `Device`"
    )
    notes = [Note("its kernels: " + ", ".join(f"{name}{each}" for name, each in usable.items()))]
    message = f"nothing launches this file's kernels: {reason}"
    return error("no-launch", message, Span(program.name), hint, notes)
