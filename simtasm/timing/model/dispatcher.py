"""Rules 1 and 9: where waves start, and what their end sets free."""

from simtasm.arch.machine import Machine
from simtasm.timing.costs import Costs
from simtasm.timing.model.agenda import Agenda
from simtasm.timing.model.cache import Cache
from simtasm.timing.model.chunks import ChunkReader
from simtasm.timing.model.contexts import are_scarce
from simtasm.timing.model.core import Core
from simtasm.timing.model.grid import Grid, Group
from simtasm.timing.model.heap import Heap
from simtasm.timing.model.log import Log
from simtasm.timing.model.native import NEVER, Ints, Table, in_python, ints, out_of_line
from simtasm.timing.model.ops import Op
from simtasm.timing.model.scheduler import Scheduler
from simtasm.timing.model.wave import Wave


class Dispatcher:
    def __init__(self, machine: Machine, costs: Costs, ops: Table[Op], agenda: Agenda) -> None:
        self.machine = machine
        self.pipe_units: list[int] = costs.pipe_units
        self.ops = ops
        self.agenda = agenda
        self.most_cores: int = machine["cores"]
        self.core_count = 0
        self.cores: Table[Core] = []  # made when they get their first group
        self.refill_cycles: int = machine["refill_cycles"]
        self.refill_wave_cycles: int = machine["refill_wave_cycles"]
        self.refills_from_end: bool = machine["refill_from"] == "end"
        self.resets_cores: bool = machine["resets_cores"]
        self.next_try: int = NEVER  # when a group may next be dispatched

        self.grids: Table[Grid] = []  # in the order in which they joined the line
        self.grid_count = 0
        self.first_waiting = 0  # it and those after it have groups to dispatch
        self.unfinished = 0
        self.finished = Heap()  # the numbers of the grids that have not been reported yet
        self.logs: Table[Log] = []
        self.records = ChunkReader()

        self.groups: Table[Group] = []
        self.group_count = 0
        self.spare_group = -1  # a chain
        self.leaving = Heap()  # groups that are done, but still take room
        self.waves: Table[Wave] = []
        self.wave_count = 0
        self.spare_wave = -1  # a chain
        self.scoreboards = ints(0, 0)
        self.scoreboard_entries: int = costs.scoreboard_entries
        self.dispatched = 0
        self.lacks_contexts: bool = are_scarce(machine)
        self.keeps_stays = False
        self.stays = ints(0, 0)  # the rows of `Timing.stays`

    @in_python
    def add(self, grid: Grid) -> None:
        if self.first_waiting == self.grid_count:
            self.next_try = grid.due
        self.grids.append(grid)
        self.grid_count += 1
        self.unfinished += 1

    @in_python
    def add_log(self, grid: Grid, log: Log) -> None:
        """It takes the place of one whose waves are all done, if there is one."""
        while log.number < len(self.logs) and self.logs[log.number].unfinished:
            log.number += 1
        if log.number == len(self.logs):
            self.logs.append(log)
            self.records.freed.append(0)
        self.logs[log.number] = log
        self.records.freed[log.number] = 0
        if grid.first_log < 0:
            grid.first_log = log.number
        else:
            self.logs[grid.last_log].next_log = log.number
        grid.last_log = log.number

    @out_of_line
    def dispatch(self) -> int:
        """Starts all the groups that can start now. Gives a grid that needs a log first, or -1."""
        self._free_room(self.agenda.now)
        while self.first_waiting < self.grid_count:
            grid: Grid = self.grids[self.first_waiting]
            if grid.due > self.agenda.now:
                self.next_try = grid.due
                return -1
            if self.spare_group < 0:
                self._add_group()
            group: Group = self.groups[self.spare_group]
            if group.most_waves < grid.group_waves:
                group.make_room(grid.group_waves)
            core = self._best_core(grid, group.placement)
            if core < 0:
                self.next_try = self.leaving.lowest
                return -1
            if grid.first_log < 0:
                return grid.number
            self._start(group, grid, self.cores[core], self.logs[grid.first_log])
            self.first_waiting += grid.groups_dispatched == grid.groups
        self.next_try = NEVER
        return -1

    @out_of_line
    def end_group(self, group: Group) -> None:
        """Its last wave has issued `.end`. So `barrier_opens` is when that completes."""
        refill = self.refill_cycles + self.refill_wave_cycles * self.grids[group.grid].group_waves
        refilled = (group.barrier_opens if self.refills_from_end else group.done) + refill
        group.leaves = max(group.done, refilled)
        group.stay_until(group.leaves)
        self.cores[group.core].expect_departure(group.leaves)

    @out_of_line
    def retire(self, wave: Wave) -> None:
        now = self.agenda.now
        grid: Grid = self.grids[wave.grid]
        group: Group = self.groups[wave.group]
        wave.settle(self.cores[wave.core].schedulers[wave.place].pipes, now)
        grid.wave_cycles += now - wave.dispatched
        if wave.is_watched:
            self._stop_watching(wave)
        self.logs[wave.log].note_done(wave)
        group.unfinished -= 1
        if not group.unfinished:
            self._retire_group(wave.group, grid, now)
        wave.is_resident = False
        wave.next_in_chain = self.spare_wave
        self.spare_wave = wave.number

    def _retire_group(self, number: int, grid: Grid, now: int) -> None:
        group: Group = self.groups[number]
        if group.stay_end >= 0:
            self.stays[group.stay_end] = now
        self.leaving.push(group.leaves, 0, number)
        self.next_try = now
        grid.groups_done += 1
        if grid.groups_done == grid.groups:
            grid.end = now
            self.unfinished -= 1
            self.finished.push(grid.number, 0, grid.number)
            if not self.unfinished:  # or the next launch would crowd the cores that ended first
                self._free_room(NEVER - 1)
                if self.resets_cores:
                    for place in range(self.core_count):
                        self.cores[place].reset()

    def _free_room(self, cycle: int) -> None:
        """Takes back the room of the groups that have left by then."""
        while self.leaving.lowest <= cycle:
            number = self.leaving.pop()
            group: Group = self.groups[number]
            self.cores[group.core].take_room(group, self.grids[group.grid], -1)
            self._unchain(self.cores[group.core], number)
            group.next_in_chain = self.spare_group
            self.spare_group = number

    def _unchain(self, core: Core, number: int) -> None:
        before = core.first_group
        if before == number:
            core.first_group = self.groups[number].next_in_chain
            return
        while self.groups[before].next_in_chain != number:
            before = self.groups[before].next_in_chain
        self.groups[before].next_in_chain = self.groups[number].next_in_chain

    def _best_core(self, grid: Grid, placement: Ints) -> int:
        best: int = -1
        fewest: int = NEVER
        for number in range(self.core_count):
            core: Core = self.cores[number]
            if core.groups < fewest and core.fits(grid, placement):
                best = number
                fewest = core.groups
        if fewest and self.core_count < self.most_cores:
            best = self.core_count
            self._add_core()
        if best >= 0:
            self.cores[best].fits(grid, placement)  # a later core's try may have overwritten it
        return best

    def _start(self, group: Group, grid: Grid, core: Core, log: Log) -> None:
        """Starts the first spare group as the next of the first waiting grid."""
        number = self.spare_group
        self.spare_group = group.next_in_chain
        group.next_in_chain = core.first_group
        core.first_group = number
        first_row = grid.groups_dispatched * grid.group_waves - log.first_wave
        if first_row + grid.group_waves == log.waves:
            grid.first_log = log.next_log
        if not grid.groups_dispatched:
            grid.start = self.agenda.now
        group.stay_end = self._note_stay(grid, core) if self.keeps_stays else -1
        grid.groups_dispatched += 1
        group.grid = self.first_waiting
        group.core = core.number
        group.unfinished = group.running = grid.group_waves
        group.barrier_opens = group.done = group.stays_until = 0
        core.take_room(group, grid, 1)
        if core.l1.size != grid.l1_bytes:
            self.resize_l1(core, grid.l1_bytes)
        for i in range(grid.group_waves):
            if self.spare_wave < 0:
                self._add_wave()
            wave: Wave = self.waves[self.spare_wave]
            self.spare_wave = wave.next_in_chain
            wave.begin(self.ops[grid.first_pc], not self.lacks_contexts, self.agenda.now)
            wave.grid = group.grid
            wave.group = number
            wave.log = log.number
            wave.row = first_row + i
            self._place(wave, core.schedulers[group.placement[i]], log)
            core.admit(wave, self.agenda.now)
        core.next_cycle = self.agenda.now
        self.agenda.wake_core(core.number, self.agenda.now)

    def _place(self, wave: Wave, scheduler: Scheduler, log: Log) -> None:
        wave.core = scheduler.core
        wave.place = scheduler.place
        wave.age = self.dispatched
        self.dispatched += 1
        log.note_start(wave)
        if log.is_watched:
            self._watch_if_asked(wave, scheduler, log)
        scheduler.append(wave)

    @in_python
    def _add_core(self) -> None:
        core = Core(self.core_count, self.machine, self.pipe_units, self.waves, self.agenda.links)
        self.cores.append(core)
        self.core_count += 1

    @in_python
    def _add_group(self) -> None:
        self.groups.append(Group())
        self.spare_group = self.group_count
        self.group_count += 1

    @in_python
    def _add_wave(self) -> None:
        number = self.wave_count
        self.wave_count += 1
        self.scoreboards.extend(ints(2 * self.scoreboard_entries, 0))
        self.agenda.links.append(-1)
        wave = Wave(number, self.scoreboards, self.scoreboard_entries, self.ops, self.grids)
        self.waves.append(wave)
        self.spare_wave = number

    @in_python
    def resize_l1(self, core: Core, size: int) -> None:
        core.l1 = Cache(self.machine, "l1", size)

    @in_python
    def _note_stay(self, grid: Grid, core: Core) -> int:
        """Gives the cell for the end of the stay."""
        self.stays.extend((grid.number, grid.groups_dispatched, core.number, self.agenda.now, -1))
        return len(self.stays) - 1

    @in_python
    def _watch_if_asked(self, wave: Wave, scheduler: Scheduler, log: Log) -> None:
        history = wave.history = log.histories.get(wave.row)
        if history is not None:
            history.core, history.scheduler = scheduler.core, scheduler.place
            history.dispatched = wave.dispatched
            wave.watched_from, wave.watched_to = history.first_cycle, min(history.last_cycle, NEVER)
            wave.is_watched = True
            scheduler.watched += 1

    @in_python
    def _stop_watching(self, wave: Wave) -> None:
        assert wave.history is not None
        wave.history.done = self.agenda.now
        self.cores[wave.core].schedulers[wave.place].watched -= 1
