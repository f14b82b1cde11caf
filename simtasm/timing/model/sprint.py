"""A scheduler with only arithmetic and jumps to issue runs ahead of its core, on its own.

These are rules 3 to 5 again, for the case in which they are simplest: one issue in a cycle, and
every pipe free. A sprint ends before anything outside could see or change the scheduler.
"""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.chunks import ChunkReader
from simtasm.timing.model.core import Core
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.grid import Grid, Group
from simtasm.timing.model.native import NEVER, Mask, Table, bit, lowest_bit, out_of_line
from simtasm.timing.model.ops import PORT, Op
from simtasm.timing.model.rounds import Rounds
from simtasm.timing.model.scheduler import DUE, FORESIGHT, READY, Scheduler
from simtasm.timing.model.wave import CONTROL, DEPENDENCY, ISSUED, NOT_SELECTED, Wave

_PAYING_SPRINT: Final = 24  # instructions: after fewer, the scheduler rests from trying
_FIRST_STRETCH: Final = 48  # cycles, before it looks for rounds again
_LONGEST_REST: Final = 8192  # cycles


class Sprinter:
    def __init__(self, machine: Machine, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        self.ops: Table[Op] = dispatcher.ops
        self.waves: Table[Wave] = dispatcher.waves
        self.groups: Table[Group] = dispatcher.groups
        self.records: ChunkReader = dispatcher.records
        self.interval: int = max(machine["issue_interval"], 1)
        self.rounds = Rounds(dispatcher)
        self.serial = 0  # marks the groups that have a wave in the sprint at hand
        self.now = 0  # in the sprint at hand
        self.horizon = 0

    @out_of_line
    def sprint(self, core: Core, scheduler: Scheduler) -> int:
        """At the start of a scheduler's turn. Gives the number of instructions that it issued."""
        now = core.now
        issued: int = 0
        if scheduler.is_calm(now):
            horizon = min(core.horizon, self._next_waking(scheduler))
            if horizon > now and self.dispatcher.first_waiting < self.dispatcher.grid_count:
                horizon = min(horizon, self._next_dispatch(core, scheduler))
            if horizon > now:
                wave: Wave = self.waves[scheduler.order[lowest_bit(scheduler.rows[READY])]]
                grid: Grid = self.dispatcher.grids[wave.grid]
                issued = self._issue_up_to(core, scheduler, grid, horizon)
        longer = min(scheduler.rest + scheduler.rest // 2 + 2, _LONGEST_REST)
        scheduler.rest = 1 if issued >= _PAYING_SPRINT else longer
        scheduler.next_sprint = core.rota.cycle(scheduler.place) + scheduler.rest
        return issued

    def _next_waking(self, scheduler: Scheduler) -> int:
        """The first cycle in which the scheduler may be given one of its waves back."""
        soonest: int = NEVER
        for position in range(scheduler.length):
            if scheduler.order[position] >= 0:
                wave: Wave = self.waves[scheduler.order[position]]
                if not wave.is_offered:
                    soonest = min(soonest, 0 if wave.barrier_until == NEVER else wave.ready_from())
        return soonest

    def _next_dispatch(self, core: Core, own: Scheduler) -> int:
        """No group can leave the core, and so let another in, before this cycle."""
        for place in range(core.scheduler_count):
            scheduler: Scheduler = core.schedulers[place]
            for position in range(scheduler.length):
                if scheduler.order[position] >= 0 and place != own.place:
                    wave: Wave = self.waves[scheduler.order[position]]
                    ends = wave.since + wave.steps_logged - wave.steps  # one in each cycle at best
                    self.groups[wave.group].stay_until(ends)
        self.serial += 1
        for position in range(own.length):
            if own.order[position] >= 0:
                self.groups[self.waves[own.order[position]].group].held_by = self.serial
        soonest: int = NEVER
        number = core.first_group
        while number >= 0:
            group: Group = self.groups[number]
            number = group.next_in_chain
            if group.held_by != self.serial:
                soonest = min(soonest, group.stays_until)
        return soonest

    def _issue_up_to(self, core: Core, scheduler: Scheduler, grid: Grid, horizon: int) -> int:
        self.now = core.now
        self.horizon = horizon
        issued: int = 0
        stretch: int = _FIRST_STRETCH
        while self.now < self.horizon:
            in_rounds = self.rounds.issue(scheduler, grid, self.now, self.horizon)
            if in_rounds:
                issued += in_rounds
                self.now += in_rounds
                stretch = _FIRST_STRETCH
            issued += self._issue_singly(core, scheduler, grid, self.now + stretch)
            stretch *= 2
        if issued:
            scheduler.resume(self.now)
            core.rota.put(scheduler.place, self.now)
        return issued

    @out_of_line
    def _issue_singly(self, core: Core, scheduler: Scheduler, grid: Grid, until: int) -> int:
        """Goes on to `until`, or brings `horizon` forward to where the sprint must end."""
        now = self.now
        until = min(until, self.horizon)
        ready: Mask = scheduler.rows[READY]
        issued: int = 0
        silent: int = 0
        dependent: int = 0
        passed_over: int = 0
        while now < until:
            due = DUE + (now & (FORESIGHT - 1))
            ready |= scheduler.rows[due]
            scheduler.rows[due] = 0
            if not ready:
                now += 1
                continue
            position = lowest_bit(ready & scheduler.preferred or ready)
            wave: Wave = self.waves[scheduler.order[position]]
            op: Op = self.ops[wave.pc]
            since = wave.since
            delayed_until = max(wave.barrier_until, wave.memory_until, scheduler.pipes.own_free)
            if not op.sprints or delayed_until > since or wave.steps >= wave.steps_logged:
                self.horizon = now
                break
            following = op.pc + 1
            if op.has_target:
                following = self.records.target(wave, op)
                if following < 0:
                    self.horizon = now
                    break
                self.records.pass_jump(wave, op, following)

            silent_until = max(since, wave.control_until)
            ready_from = max(silent_until, wave.operands_until)
            op.states[CONTROL] += silent_until - since
            op.states[DEPENDENCY] += ready_from - silent_until
            op.states[NOT_SELECTED] += now - ready_from
            op.states[ISSUED] += 1
            silent += silent_until - since
            dependent += ready_from - silent_until
            passed_over += now - ready_from
            issued += 1
            ready ^= bit(position)
            scheduler.note_last(position)

            wave.since = now + 1
            wave.steps += 1
            wave.completes = max(wave.completes, wave.compute(op, now))
            successor: Op = self.ops[following]
            wave.pc = successor.pc
            wave.await_operands(successor, max(now + self.interval, wave.control_until))
            cycle = wave.operands_until
            if cycle - now < FORESIGHT:
                scheduler.rows[DUE + (cycle & (FORESIGHT - 1))] |= bit(position)
            else:
                wave.is_offered = False
                wave.pipe = successor.pipe
                core.sleepers.add(wave.number, cycle, core.now)
            if cycle - now >= FORESIGHT or successor.pipe == PORT:
                self.horizon = min(self.horizon, cycle)
                until = min(until, cycle)
            now += 1
        scheduler.rows[READY] = ready
        self.now = now
        grid.states[CONTROL] += silent
        grid.states[DEPENDENCY] += dependent
        grid.states[NOT_SELECTED] += passed_over
        grid.states[ISSUED] += issued
        return issued
