"""How long timing is sure to need nothing of the engine, which might answer with a fault.

No core leads past that cycle, so every count at such a stop is of one and the same cycle. The
bound comes from letting every wave and group go as fast as it could: a wave issues once in a
cycle at most, and so does a scheduler.
"""

from typing import Final

from simtasm.timing.model.core import Core
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.grid import Grid, Group
from simtasm.timing.model.heap import Heap
from simtasm.timing.model.log import Log
from simtasm.timing.model.native import Table, out_of_line
from simtasm.timing.model.wave import Wave

_FURTHEST: Final = 4096  # cycles that it looks ahead
# A look visits every wave. So after one that sees fewer clear cycles, the next waits for issues.
_PAYING_LOOK: Final = 160
_ISSUES_FOR_A_WAVE: Final = 4


class Outlook:
    """For a machine that runs one grid."""

    def __init__(self, dispatcher: Dispatcher, schedulers: int) -> None:
        self.clear_until = 0
        self.next_look = 0  # as a count of issues
        self.dispatcher = dispatcher
        self.waves: Table[Wave] = dispatcher.waves
        self.groups: Table[Group] = dispatcher.groups
        self.logs: Table[Log] = dispatcher.logs
        self.schedulers = schedulers  # in a core
        self.vacancies = Heap()  # for each place of a group, the soonest that it could be free

    def forget(self) -> None:
        self.clear_until = 0

    def clear_cycles(self, now: int, issued: int) -> int:
        """How many from `now` on, which is past its dispatch."""
        if now >= self.clear_until and issued >= self.next_look:
            self._look(now)
            if self.clear_until - now < _PAYING_LOOK:
                self.next_look = issued + _ISSUES_FOR_A_WAVE * self.dispatcher.wave_count
        return self.clear_until - now

    @out_of_line
    def _look(self, now: int) -> None:
        self.clear_until = now + _FURTHEST
        self._see_resident_waves(now)
        if self.dispatcher.first_waiting < self.dispatcher.grid_count:
            grid: Grid = self.dispatcher.grids[self.dispatcher.first_waiting]
            if not grid.groups_dispatched:  # it is not due yet
                self.clear_until = now
            self.vacancies.clear()
            for number in range(self.dispatcher.core_count):
                self._see_vacancies(self.dispatcher.cores[number], now)
            self._see_waiting_groups(grid)

    def _see_resident_waves(self, now: int) -> None:
        for number in range(self.dispatcher.group_count):
            self.groups[number].steps_left = 0
        for number in range(self.dispatcher.wave_count):
            wave: Wave = self.waves[number]
            if wave.is_resident:
                log: Log = self.logs[wave.log]
                left = log.steps_known(wave.row) - wave.steps
                self.groups[wave.group].steps_left += left
                self.groups[wave.group].stay_until(now + left)
                if not log.is_complete(wave.row):
                    self.clear_until = min(self.clear_until, now + left)

    def _see_vacancies(self, core: Core, now: int) -> None:
        """The core is full, so each group that leaves lets in one of its own grid."""
        number = core.first_group
        while number >= 0:
            group: Group = self.groups[number]
            number = group.next_in_chain
            leaves = max(group.stays_until, now + group.steps_left // self.schedulers)
            self.vacancies.push(leaves, 0, 0)
            if group.grid != self.dispatcher.first_waiting:  # its room may serve any number
                self.clear_until = now

    def _see_waiting_groups(self, grid: Grid) -> None:
        number = grid.first_log
        for index in range(grid.groups_dispatched, grid.groups):
            starts = self.vacancies.lowest
            if number < 0:  # the engine has yet to open its batch
                self.clear_until = min(self.clear_until, starts)
            if starts >= self.clear_until:
                return
            log: Log = self.logs[number]
            first_row = index * grid.group_waves - log.first_wave
            self.vacancies.pop()
            self.vacancies.push(self._see_group(log, first_row, grid.group_waves, starts), 0, 0)
            if first_row + grid.group_waves == log.waves:
                number = log.next_log

    def _see_group(self, log: Log, first_row: int, waves: int, starts: int) -> int:
        """Gives the soonest that it could leave."""
        longest: int = 0
        total: int = 0
        for row in range(first_row, first_row + waves):
            steps = log.steps_known(row)
            longest = max(longest, steps)
            total += steps
            if not log.is_complete(row):
                self.clear_until = min(self.clear_until, starts + steps)
        return starts + max(longest, total // self.schedulers)
