"""Who decides which wave goes next: the timing model, or simple turns when there is none."""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from contextlib import nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from simtasm.arch.machine import Machine
from simtasm.engine.batch import AWAITING_ISSUE, ENDED, READY, Batch
from simtasm.engine.engine import Engine, LaunchRequest
from simtasm.engine.grid import Grid
from simtasm.engine.lanes import Array
from simtasm.runtime.launches import Job
from simtasm.timing import COMPILED, Timing
from simtasm.timing.results import Stop

if TYPE_CHECKING:
    from simtasm.timing.model.log import Log

_WORTH_A_THREAD = 1 << 13  # instructions that timing has yet to issue
_ISSUES_AT_A_TIME = 1 << (20 if COMPILED else 14)  # between looks at progress and Ctrl-C
_NEED_RECORD = Stop.NEED_RECORD  # an enum's members are slow to look up
_LONGEST_TURN = 1 << 16  # so that a wave which spins on a plain load lets the writer go on


class Listener(Protocol):
    def launch_child(self, request: LaunchRequest) -> None: ...

    def finish_waves(self, job: Job) -> None: ...

    @property
    def alarm(self) -> int:
        """The cycle at which to call `ring`, or -1."""

    def ring(self) -> None: ...


class Scheduler(ABC):
    timing: Timing | None = None

    def __init__(self, engine: Engine, listener: Listener) -> None:
        self.engine = engine
        self._listener = listener
        self._running: dict[int, Job] = {}  # by grid number
        self._closed_groups = 0
        self.grids_started = 0

    @property
    def cycle(self) -> int:
        return 0

    @property
    def is_midway(self) -> bool:
        """Whether how far it has got depends on the host, so that no report may depend on it."""
        return False

    def start(self, job: Job) -> None:
        self._running[job.grid.number] = job
        job.grid.start_number = self.grids_started
        self.grids_started += 1

    def lone_start(self) -> Job | None:
        """A launch that has yet to do anything, if nothing else can happen until it ends."""
        if len(self._running) != 1 or self._listener.alarm >= 0:
            return None
        (job,) = self._running.values()
        is_new = job.released_at == self.cycle and not job.grid.opened_groups
        return job if is_new and job.parent is None else None

    def pass_over(self, job: Job) -> None:
        """Ends a launch that has been given its outcome."""
        self._closed_groups += job.grid.group_count
        self._listener.finish_waves(self._running.pop(job.grid.number))

    @abstractmethod
    def is_settled(self) -> bool:
        """Whether no further group can start until a wave that is now running ends."""

    @abstractmethod
    def advance(self, until: int = -1) -> bool:
        """Does a bounded piece of work. Returns False once idle, or at the cycle `until`."""

    def issued(self, batch: Batch) -> Array:
        """For each wave, how many instructions have issued; -1 if it is not on a core yet."""
        return batch.steps

    def groups_done(self) -> int:
        return self._closed_groups + sum(
            int(batch.finished_groups(self.issued(batch)).sum()) for batch in self.engine.batches
        )

    def _commit(self, batch: Batch, rows: Array) -> None:
        for request in self.engine.commit(batch, rows):
            self._listener.launch_child(request)

    def _close(self, batch: Batch) -> None:
        self._closed_groups += batch.group_count
        self.engine.close_batch(batch)


class TimedScheduler(Scheduler):
    def __init__(self, engine: Engine, listener: Listener, machine: Machine) -> None:
        super().__init__(engine, listener)
        self.timing: Timing = Timing(machine, engine.program, engine.code.ordered)
        self.timing.allow_leads(engine.is_batched and not engine.code.launches_grids)
        self._batches: defaultdict[int, list[Batch]] = defaultdict(list)  # by grid number
        self._start_delay: int = machine["launch_cycles"] + machine["refill_cycles"]
        self._quiet = (0, 0, 0), 0  # counts of grids and waves, and the cycle since they hold
        self._has_executed = False  # in the latest `advance`
        self._latest_stop: int = Stop.IDLE
        self._withheld: Log | None = None

    @property
    def cycle(self) -> int:
        return self.timing.cycle

    @property
    def is_midway(self) -> bool:
        return self._withheld is not None or self._latest_stop == Stop.PAUSED

    def start(self, job: Job) -> None:
        super().start(job)
        grid = job.grid
        kernel = self.engine.program.find_kernel(grid.kernel.name)
        self.timing.start_grid(
            grid.number, kernel, grid.group_count, grid.thread_count, grid.dynamic_bytes
        )

    def is_settled(self) -> bool:
        resident = self.timing.resident()
        counts = (self.grids_started, self.groups_done(), len(resident))
        if counts != self._quiet[0]:
            self._quiet = counts, self.cycle
        owners = ((wave.log.owner, wave.row) for wave in resident)
        ending = any(isinstance(b, Batch) and b.status[row] == ENDED for b, row in owners)
        ending |= self._listener.alarm >= 0
        return not ending and self.cycle > self._quiet[1] + self._start_delay

    def advance(self, until: int = -1) -> bool:
        if self._has_executed:
            self._has_executed = False
            if self.engine.executed - self.timing.issued >= _WORTH_A_THREAD:
                self._work_ahead(may_use_thread=until < 0)
        stop = self._latest_stop = self.poll(_ISSUES_AT_A_TIME, until)
        if stop == _NEED_RECORD:
            batch, row = self.chosen_wave()
            if not self.engine.is_batched:  # so nothing is ahead, of either side
                self.engine.advance(batch, row)
                return True
            if not (self._publish() and batch.steps[row] > self.issued(batch)[row]):
                self.engine.advance(batch, row)
            self._has_executed = True
            return True
        return stop != Stop.IDLE and (stop != Stop.PAUSED or self.timing.cycle != until)

    def poll(self, issues: int, until: int = -1) -> int:
        """Runs timing to its next stop, and deals with any but a request for an instruction."""
        timing, alarm = self.timing, self._listener.alarm
        stop = timing.run(issues, alarm if until < 0 or 0 <= alarm < until else until)
        for log, rows in timing.take_ordered():
            assert isinstance(log.owner, Batch)
            self._commit(log.owner, np.array(rows, np.int64))
        if stop == _NEED_RECORD:
            return stop
        if stop == Stop.NEED_GROUPS:
            self._open_batch(self._running[timing.stop_grid].grid)
        elif stop == Stop.GRID_DONE:
            for batch in self._batches.pop(timing.stop_grid):
                self._close(batch)
            self._listener.finish_waves(self._running.pop(timing.stop_grid))
        elif stop == Stop.PAUSED and timing.cycle == alarm:
            self._listener.ring()
            return Stop.GRID_DONE  # to the caller, the end of a copy is like that of a grid
        return stop

    def chosen_wave(self) -> tuple[Batch, int]:
        """After `poll` gives NEED_RECORD: the wave that is about to issue."""
        batch = self.timing.stop_log.owner
        assert isinstance(batch, Batch)
        return batch, self.timing.stop_row

    def issued(self, batch: Batch) -> Array:
        assert batch.log is not None
        return batch.log.issued_counts()

    def _publish(self) -> bool:
        """Shows timing what was executed ahead, and says whether there was any."""
        log, self._withheld = self._withheld, None
        if log is not None:
            log.publish()
        return log is not None

    def _work_ahead(self, may_use_thread: bool) -> None:
        """Executes what timing will ask for next, while it issues what it has.

        Timing sees none of that until it has run out, and the engine sees nothing of timing
        meanwhile. So all goes the same with a thread and without one.
        """
        is_alone = len(self._running) == 1 and self._listener.alarm < 0
        if not is_alone or any(batch.awaits_timing for batch in self.engine.batches):
            return
        (job,) = self._running.values()
        batch = next((each for each in self.engine.batches if each.live_waves), None)
        if batch is None and job.grid.opened_groups < job.grid.group_count:
            batch = self._open_batch(job.grid)
        work = self.engine.work_ahead(batch) if batch is not None else None
        if batch is None or work is None:
            return
        self._withheld = cast("Log", batch.log)
        self._withheld.withhold()
        from simtasm.runtime.beside import has_second_core, timing_beside  # small runs need none

        uses_thread = may_use_thread and has_second_core() and not self.timing.is_observed()
        with timing_beside(self.timing) if uses_thread else nullcontext():
            work()

    def _open_batch(self, grid: Grid) -> Batch:
        batches = self._batches[grid.number]
        for batch in [each for each in batches if each.finished_groups(self.issued(each)).all()]:
            batches.remove(batch)
            self._close(batch)
        groups = self.engine.groups_in_next_batch(grid, is_timed=True)
        log = self.timing.open_log(grid.number, groups)
        batches.append(self.engine.open_batch(grid, groups, log))
        log.owner = batches[-1]
        return batches[-1]


class TurnScheduler(Scheduler):
    """Each wave runs until its next order-dependent instruction, and then all execute theirs."""

    def __init__(self, engine: Engine, listener: Listener, machine: Machine) -> None:
        super().__init__(engine, listener)
        self._cores: int = machine["cores"]
        self._open_batches: defaultdict[int, int] = defaultdict(int)  # by grid number
        self._most_grids: int = self._cores * machine["max_groups"]
        self._round: deque[Batch] = deque()  # the first is having its turn
        self._steps_before_turn: Array | None = None

    def advance(self, until: int = -1) -> bool:
        if not self._round:
            for grid in self._grids_with_room():
                groups = self.engine.groups_in_next_batch(grid, is_timed=False)
                self.engine.open_batch(grid, groups, None)
                self._open_batches[grid.number] += 1
            self._round.extend(self.engine.batches)
        if self._round and self._run_on(self._round[0]):
            self._end_turn(self._round.popleft())
        return bool(self._running)

    def is_settled(self) -> bool:
        return not self._grids_with_room() and all(b.live_waves for b in self.engine.batches)

    def _grids_with_room(self) -> list[Grid]:
        # Waves may wait for any group that the real machine would hold at the same time.
        return [
            job.grid
            for job in islice(self._running.values(), self._most_grids)
            if job.grid.opened_groups < job.grid.group_count
            and self._unfinished_groups(job.grid) < job.occupancy.groups_per_core * self._cores
        ]

    def _unfinished_groups(self, grid: Grid) -> int:
        if not self._open_batches[grid.number]:
            return 0
        own = (batch for batch in self.engine.batches if batch.grid is grid)
        return sum(int(np.count_nonzero(~batch.finished_groups(batch.steps))) for batch in own)

    def _run_on(self, batch: Batch) -> bool:
        """Returns whether its turn is over. That must not depend on how waves are batched."""
        if self._steps_before_turn is None:
            self._steps_before_turn = batch.steps.copy()
        self.engine.take_turn(batch)
        taken = (batch.steps - self._steps_before_turn)[batch.status == READY]
        return not len(taken) or bool(taken.min() >= _LONGEST_TURN)

    def _end_turn(self, batch: Batch) -> None:
        self._steps_before_turn = None
        waiting = (batch.status == AWAITING_ISSUE).nonzero()[0]
        pcs = batch.pc[waiting]
        for pc in dict.fromkeys(pcs.tolist()):
            self._commit(batch, waiting[pcs == pc])
        if not batch.live_waves:
            grid = batch.grid
            self._close(batch)
            self._open_batches[grid.number] -= 1
            if grid.opened_groups == grid.group_count and not self._open_batches[grid.number]:
                self._listener.finish_waves(self._running.pop(grid.number))
