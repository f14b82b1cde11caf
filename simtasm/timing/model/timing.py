"""The clock: runs the machine cycle by cycle, until it needs something from its caller."""

from collections.abc import Callable, Iterable, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from simtasm.arch.machine import Machine
from simtasm.arch.occupancy import demand, l1_bytes_left
from simtasm.program.model import Program
from simtasm.timing.costs import Costs
from simtasm.timing.model.agenda import Agenda
from simtasm.timing.model.core import Core
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.driver import (
    GRID_DONE,
    IDLE,
    LAUNCH_ISSUED,
    NEED_GROUPS,
    NEED_RECORD,
    NO_STOP,
    PAUSED,
    Driver,
)
from simtasm.timing.model.grid import Grid
from simtasm.timing.model.issuer import Issuer
from simtasm.timing.model.lasting import Lasting
from simtasm.timing.model.log import Log, Recorder
from simtasm.timing.model.native import NEVER, Table, in_python, out_of_line, without_gil
from simtasm.timing.model.ops import Op, make_ops
from simtasm.timing.model.outlook import Outlook
from simtasm.timing.model.scheduler import Scheduler
from simtasm.timing.model.tallies import tally_grid, tally_pcs
from simtasm.timing.model.wave import Wave
from simtasm.timing.results import (
    WAVE_STATES,
    GridTimes,
    Leftovers,
    PcTimes,
    ResidentWave,
    Stop,
    Tallies,
    WaveHistory,
)

_STOPS = tuple(Stop)
_LONGEST_LEAD: Final = 512  # cycles
_LEAST_RESERVE: Final = 2097152  # cells for records, which take no memory until they are written


class Timing:
    """In each cycle: waves finish, groups start, and then the cores have their turns in order."""

    def __init__(self, machine: Machine, program: Program, ordered: Sequence[bool]) -> None:
        """`ordered` says for each PC whether `take_ordered` should report its issues."""
        costs = Costs(machine, program)
        self.cycle = 0
        self.issued = 0
        self.stop_grid = -1
        self.stop_row = -1

        self._machine = machine
        self._program = program
        self._ops: Table[Op] = make_ops(program, costs, ordered)
        self._agenda = Agenda(machine["cores"])
        self._dispatcher = Dispatcher(machine, costs, self._ops, self._agenda)
        self._waves: Table[Wave] = self._dispatcher.waves
        self._cores: Table[Core] = self._dispatcher.cores
        self._recorder = Recorder(machine, self._ops, self._waves, self._dispatcher.records)
        self._issuer = Issuer(machine, self._dispatcher)
        self._driver = Driver(machine, self._dispatcher, self._issuer)
        self._outlook = Outlook(self._dispatcher, machine["schedulers"])
        self._may_lead = False
        self._lasting = Lasting(self._dispatcher, self._issuer.memory)
        self.stop_log = Log(self._recorder, -1, 0, 0, 0)

        self._grids: dict[int, Grid] = {}
        self._is_issuing = False  # whether this cycle has got as far as that
        self._turn = -1  # the core that is issuing
        self._histories: list[WaveHistory] = []

    def start_grid(
        self, grid: int, kernel: int, groups: int, threads: int, dynamic_bytes: int
    ) -> None:
        """Queues a grid whose dependencies are met. `grid` is any number not used before."""
        routine = self._program.routines[kernel]
        shared_bytes = self._program.footprint(routine, "shared") + dynamic_bytes
        size = (threads, routine.registers, shared_bytes)
        private_bytes = self._program.footprint(routine, "private")
        due = self.cycle + self._machine["launch_cycles"]
        needs = demand(self._machine, *size)
        queued: Grid = Grid(grid, routine.start, groups, needs, private_bytes, due)
        queued.l1_bytes = l1_bytes_left(self._machine, *size)
        self._grids[grid] = queued
        if not self._dispatcher.unfinished:
            self._issuer.memory.dram.start_afresh(self.cycle)
        self._dispatcher.add(queued)
        self._outlook.forget()

    def open_log(self, grid: int, groups: int) -> Log:
        """A log for the records of the grid's next `groups` groups."""
        found: Grid = self._grids[grid]
        first_wave = found.groups_logged * found.group_waves
        log = Log(self._recorder, grid, first_wave, groups * found.group_waves, found.private_bytes)
        found.groups_logged += groups
        self._dispatcher.add_log(found, log)
        return log

    def run(self, issues: int, until: int = -1) -> Stop:
        """Goes on for at most `issues` instructions, and to the start of cycle `until` if given."""
        stop: Stop = _STOPS[self._run(issues, until)]
        return stop

    def allow_leads(self, allowed: bool) -> None:
        """Lets cores run ahead of `cycle`, and sprints take `run` past its number of `issues`.

        The caller must start no grid while one is running, except at the cycle `until`.
        """
        issues_singly: bool = self._machine["issue_width"] == self._machine["slots"] == 1
        self._may_lead = allowed and issues_singly

    def leftovers(self) -> Leftovers:
        """What a machine with no resident waves keeps from earlier launches."""
        return self._lasting.read(self.cycle)

    def tallies(self) -> Tallies:
        return self._lasting.tallies()

    def repeat(
        self, grid: int, earlier: int, issues: int, tallies: Tallies, left: Leftovers
    ) -> None:
        """Goes to the end of a grid that has just started, with the leftovers that `earlier` had.

        The rest is what that one added to the counts, and what it left.
        """
        found: Grid = self._grids[grid]
        self._lasting.pass_over(found, self._grids[earlier])
        self._run(NEVER, found.end)
        self.issued += issues
        self._lasting.add_tallies(tallies)
        self._lasting.write(left, self.cycle)

    def is_observed(self) -> bool:
        """Whether it keeps histories or stays, for which it needs the GIL all the time."""
        return self._dispatcher.keeps_stays or len(self._histories) > 0

    def leave_for_thread(self, await_thread: Callable[[], None]) -> None:
        """Until `take_back`, another thread may call `run_on_thread`.

        This one may meanwhile write to a log that is withheld, and do nothing else here.
        """
        self._recorder.chunks.take_back_freed()
        wanted = max(self._recorder.chunks.used, _LEAST_RESERVE)
        if 2 * (self._recorder.chunks.capacity - self._recorder.chunks.used) < wanted:
            self._recorder.chunks.reserve(wanted)  # seldom, since it may copy them all
        self._recorder.chunks.is_beside_reader = True
        self._recorder.chunks.await_reader = await_thread

    def run_on_thread(self, issues: int) -> Stop:
        with without_gil():
            reason = self._run(issues, -1)
        stop: Stop = _STOPS[reason]
        return stop

    def take_back(self) -> None:
        self._recorder.chunks.is_beside_reader = False
        self._recorder.chunks.await_reader = None

    def take_ordered(self) -> list[tuple[Log, list[int]]]:
        """The waves that issued an ordered instruction since the last call, in issue order."""
        taken = self._driver.ordered
        self._driver.ordered = []
        return taken

    def grid_times(self, grid: int) -> GridTimes:
        found: Grid = self._grids[grid]
        wave_cycles = found.wave_cycles
        if found.groups_done < found.groups_dispatched:
            wave: Wave
            for wave in self._settled_waves():
                if self._dispatcher.grids[wave.grid].number == grid:
                    wave_cycles += wave.since - wave.dispatched
        return tally_grid(found, self._machine, self.cycle, wave_cycles)

    def pc_times(self) -> PcTimes:
        self._settled_waves()
        return tally_pcs(self._ops)

    def watch(self, log: Log, rows: Iterable[int], first_cycle: int, last_cycle: int) -> None:
        """Keeps the history of some waves of a log that has just been opened."""
        for row in map(int, rows):
            log.is_watched = True
            wave = log.first_wave + row
            log.histories[row] = WaveHistory(log.grid, wave, first_cycle, last_cycle)
            self._histories.append(log.histories[row])

    def watched(self) -> list[WaveHistory]:
        """The histories of the watched waves that have been dispatched."""
        self._settled_waves()
        return [history for history in self._histories if history.dispatched >= 0]

    def keep_stays(self) -> None:
        """From now on, notes where and when each group runs."""
        self._dispatcher.keeps_stays = True

    def stays(self) -> NDArray[np.int64]:
        """In dispatch order, each group's grid, index, core, start and end (-1 while resident)."""
        return np.array(self._dispatcher.stays, dtype=np.int64).reshape(-1, 5)

    def resident(self) -> list[ResidentWave]:
        """Every wave that is not done, oldest first."""
        core: Core
        for core in self._cores:  # some have yet to begin this cycle
            core.wake_sleepers(self.cycle)
            if self._is_issuing:
                core.grant_contexts(self.cycle)
        by_age = {}
        wave: Wave
        for wave in self._settled_waves():
            scheduler: Scheduler = self._cores[wave.core].schedulers[wave.place]
            state = WAVE_STATES[wave.state_at(scheduler.pipes, self.cycle)]
            place = (self._dispatcher.logs[wave.log], wave.row, wave.core, wave.place)
            by_age[wave.age] = ResidentWave(*place, wave.pc, state)
        return [by_age[age] for age in sorted(by_age)]

    @in_python
    def _settled_waves(self) -> list[Wave]:
        waves = []
        wave: Wave
        for wave in self._waves:
            if wave.is_resident:
                core: Core = self._cores[wave.core]
                until = self.cycle if wave.has_ended else max(self.cycle, core.now)
                wave.settle(core.schedulers[wave.place].pipes, until)
                waves.append(wave)
        return waves

    @out_of_line
    def _run(self, issues: int, until: int) -> int:
        self._driver.issued = self.issued
        self._driver.pause_at = self.issued + min(issues, NEVER)
        stop = self._run_cycles(min(until, NEVER) if until >= 0 else NEVER)
        self.issued = self._driver.issued
        if stop in (NEED_RECORD, LAUNCH_ISSUED):
            self._stop_at(self._waves[self._driver.stop_wave])
        return stop

    def _run_cycles(self, deadline: int) -> int:
        while True:
            if not self._is_issuing:
                while self._agenda.draining.soonest == self.cycle:
                    self._dispatcher.retire(self._waves[self._agenda.draining.take()])
                if self._dispatcher.finished.size:
                    self.stop_grid = self._dispatcher.finished.pop()
                    return GRID_DONE
                if deadline == NEVER and not self._dispatcher.unfinished:
                    return IDLE
            if self.cycle >= deadline or self._driver.issued >= self._driver.pause_at:
                return PAUSED
            if not self._is_issuing and self._dispatcher.next_try <= self.cycle:
                grid = self._dispatcher.dispatch()
                if grid >= 0:
                    self.stop_grid = grid
                    return NEED_GROUPS
            self._is_issuing = True
            stop = self._give_turns(deadline)
            if stop != NO_STOP:
                return stop
            self._is_issuing = False
            self._agenda.advance(min(deadline, max(self._dispatcher.next_try, self.cycle + 1)))
            self.cycle = self._agenda.now
            if self.cycle == NEVER:
                raise RuntimeError("a grid is unfinished, and none of its waves can ever issue")

    def _give_turns(self, deadline: int) -> int:
        """To each core that is due in this cycle, unless there is a reason to stop."""
        lead: int = 0
        # When one of two grids ends, the caller may start a third on any core.
        if self._may_lead and self._dispatcher.unfinished == 1:
            lead = min(self._outlook.clear_cycles(self.cycle, self._driver.issued), _LONGEST_LEAD)
        horizon = min(deadline, self.cycle + max(lead, 1))
        self._driver.may_sprint = lead > 1 and not self._dispatcher.lacks_contexts
        while True:
            if self._turn < 0:
                self._turn = self._agenda.take_core()
                if self._turn < 0:
                    return NO_STOP
                if self._cores[self._turn].next_cycle != self.cycle:
                    self._turn = -1  # a new group has changed its plans
                    continue
            stop = self._driver.give_turn(self._cores[self._turn], horizon)
            if stop != NO_STOP:
                return stop
            self._turn = -1

    @in_python
    def _stop_at(self, wave: Wave) -> None:
        log: Log = self._dispatcher.logs[wave.log]
        self.stop_grid = log.grid
        self.stop_log = log
        self.stop_row = wave.row
