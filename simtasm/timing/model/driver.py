"""A core's turn: its part of the machine's cycle, and as many more as it can do on its own.

Cores meet only in L2 and DRAM, in dispatch, and in what the caller is told. So a core may *lead*
the machine's clock. It waits for the clock before an instruction that reaches any of those, and
before a cycle in which one of its groups leaves.
"""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.agenda import Agenda
from simtasm.timing.model.core import Core
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.issuer import Issuer
from simtasm.timing.model.log import Log
from simtasm.timing.model.native import NEVER, Table, in_python, out_of_line
from simtasm.timing.model.ops import LAUNCH, PORT, SHARED, Op
from simtasm.timing.model.rota import cycle_of, place_of
from simtasm.timing.model.scheduler import Scheduler
from simtasm.timing.model.sprint import Sprinter
from simtasm.timing.model.wave import Wave

# The values of `Stop`, where C can use them, and two that the caller never sees.
IDLE: Final = 0
PAUSED: Final = 1
NEED_GROUPS: Final = 2
NEED_RECORD: Final = 3
LAUNCH_ISSUED: Final = 4
GRID_DONE: Final = 5
NO_STOP: Final = 6
_AWAITS_CLOCK: Final = 7


class Driver:
    def __init__(self, machine: Machine, dispatcher: Dispatcher, issuer: Issuer) -> None:
        self.issued = 0
        self.pause_at = 0  # as a count of issues
        self.may_sprint = False
        self.issue_width: int = machine["issue_width"]
        self.issuer = issuer
        self.sprinter = Sprinter(machine, dispatcher)
        self.agenda: Agenda = dispatcher.agenda
        self.ops: Table[Op] = dispatcher.ops
        self.waves: Table[Wave] = dispatcher.waves
        self.logs: Table[Log] = dispatcher.logs
        self.stop_wave = -1  # that needs a record, or has issued a launch
        self.ordered: list[tuple[Log, list[int]]] = []  # see `Timing.take_ordered`
        self.ordered_pc = -1

    @out_of_line
    def give_turn(self, core: Core, horizon: int) -> int:
        """Runs a core up to `horizon` at most. After any stop, the next call goes on from there."""
        while core.departures.lowest <= self.agenda.now:
            core.departures.pop()
        core.horizon = min(horizon, core.departures.lowest)
        stop = self._run(core)
        if stop not in (NO_STOP, _AWAITS_CLOCK):
            return stop
        if core.next_cycle < NEVER:
            self.agenda.wake_core(core.number, core.next_cycle)
        return NO_STOP

    def _run(self, core: Core) -> int:
        while True:
            turn = core.rota.first()
            waking = min(core.sleepers.soonest, core.contexts.next_grant)
            now = min(waking, cycle_of(turn))
            if now >= core.horizon:
                core.next_cycle = now
                return NO_STOP
            core.now = now
            if now == waking:
                core.wake_sleepers(now)
                core.grant_contexts(now)
                continue
            stop = self._issue_from(core, core.schedulers[place_of(turn)], now)
            if stop != NO_STOP or self.issued >= self.pause_at:
                core.next_cycle = now
                return PAUSED if stop == NO_STOP else stop

    def _issue_from(self, core: Core, scheduler: Scheduler, now: int) -> int:
        """Issues one instruction at most. The turn stays this scheduler's if it may issue more."""
        if scheduler.chosen < 0:
            scheduler.wake_waves(now)
            if now >= scheduler.next_sprint and self.may_sprint:
                sprinted = self.sprinter.sprint(core, scheduler)
                self.issued += sprinted
                if sprinted:
                    return NO_STOP
            if not self._choose(core, scheduler, now):
                scheduler.choices = 0
                core.rota.put(scheduler.place, scheduler.next_turn(now + 1))
                return NO_STOP
        wave: Wave = self.waves[scheduler.chosen]
        if wave.steps >= wave.steps_logged and not self.logs[wave.log].has_more_for(wave):
            self.stop_wave = wave.number
            return NEED_RECORD  # never while it leads: see `Outlook`
        op: Op = self.ops[wave.pc]
        stop = self._reach_out(core, wave, op, now) if op.may_leave_core else NO_STOP
        if stop == _AWAITS_CLOCK:
            return stop
        self.issuer.issue(core, scheduler, wave, op, now)
        self.issued += 1
        if scheduler.chosen < 0 and (self.issue_width == 1 or self._is_last_choice(scheduler)):
            core.rota.put(scheduler.place, scheduler.next_turn(now + 1))
        return stop

    def _is_last_choice(self, scheduler: Scheduler) -> bool:
        scheduler.choices = (scheduler.choices + 1) % self.issue_width
        return not scheduler.choices

    def _choose(self, core: Core, scheduler: Scheduler, now: int) -> bool:
        position = scheduler.favourite(now, True)
        if position < 0:
            return False
        wave: Wave = self.waves[scheduler.order[position]]
        if wave.pipe == PORT and core.port_is_promised(scheduler, now):
            return scheduler.choose_without_port(now)
        scheduler.choose(wave)
        return True

    @out_of_line
    def _reach_out(self, core: Core, wave: Wave, op: Op, now: int) -> int:
        """What comes before the issue of an instruction that may concern more than its core."""
        if op.kind > SHARED:
            if not core.request.is_taken:
                self.issuer.take_request(core, wave, op, now)
            if core.request.is_served and not op.ordered:
                return NO_STOP
        if now > self.agenda.now:
            return _AWAITS_CLOCK
        if op.ordered:
            self._note_ordered(wave, self.logs[wave.log])
        self.stop_wave = wave.number
        return LAUNCH_ISSUED if op.kind == LAUNCH else NO_STOP

    @in_python
    def _note_ordered(self, wave: Wave, log: Log) -> None:
        log.note_ordered(wave, self.agenda.now)
        if self.ordered and self.ordered_pc == wave.pc:
            latest, rows = self.ordered[len(self.ordered) - 1]
            if latest is log:
                rows.append(wave.row)
                return
        self.ordered.append((log, [wave.row]))
        self.ordered_pc = wave.pc
