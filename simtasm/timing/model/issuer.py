"""Rules 5 to 8: what follows from one wave's issuing one instruction."""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.agenda import Agenda
from simtasm.timing.model.chunks import ENDED, ChunkReader
from simtasm.timing.model.coalescer import FIELD
from simtasm.timing.model.core import Core
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.grid import (
    CONSTANT_HITS,
    CONSTANT_REQUESTS,
    GLOBAL_REQUESTS,
    L1_HITS,
    SHARED_REQUESTS,
    TEXTURE_HITS,
    TEXTURE_REQUESTS,
    Grid,
    Group,
)
from simtasm.timing.model.memory import Memory
from simtasm.timing.model.native import NEVER, Table, out_of_line
from simtasm.timing.model.ops import CONSTANT, SHARED, STORE, TEXTURE, Op
from simtasm.timing.model.scheduler import FORESIGHT, Scheduler
from simtasm.timing.model.wave import Wave

# The scoreboard entries that `fence` waits for.
_GLOBAL_ACCESSES: Final = 0
_SHARED_ACCESSES: Final = 1


class Issuer:
    def __init__(self, machine: Machine, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        self.ops: Table[Op] = dispatcher.ops
        self.agenda: Agenda = dispatcher.agenda
        self.waves: Table[Wave] = dispatcher.waves
        self.grids: Table[Grid] = dispatcher.grids
        self.groups: Table[Group] = dispatcher.groups
        self.records: ChunkReader = dispatcher.records
        self.lacks_contexts: bool = dispatcher.lacks_contexts
        self.memory = Memory(machine)
        self.interval: int = max(machine["issue_interval"], int(machine["issue_width"] == 1))
        self.yield_on_memory: bool = machine["yield_on_memory"]
        self.shared_latency: int = machine["shared.latency"]
        self.pass_cycles: int = machine["shared.pass_cycles"]
        self.shared_replays: bool = machine["shared.replays"]
        self.line_cycles: int = machine["memory.line_cycles"]
        self.fetches_lines: bool = machine["l1.fetches_lines"]

    def take_request(self, core: Core, wave: Wave, op: Op, now: int) -> None:
        """The start of an access beyond shared memory: as much as a core can do on its own."""
        grid: Grid = self.grids[wave.grid]
        core.request.take(self.records, wave, op)
        if op.kind == CONSTANT:
            grid.counters[CONSTANT_HITS] += core.request.try_hits(core.constant_cache, True, now)
        elif op.kind == TEXTURE:
            grid.counters[TEXTURE_HITS] += core.request.try_hits(core.texture_cache, False, now)
        elif op.kind != STORE and not op.synchronizes:
            grid.counters[L1_HITS] += core.request.try_hits(core.l1, self.fetches_lines, now)

    def issue(self, core: Core, scheduler: Scheduler, wave: Wave, op: Op, now: int) -> None:
        wave.charge_to_issue(op, self.grids[wave.grid], scheduler.pipes, now)
        wave.is_offered = False
        if op.is_plain:
            done = wave.compute(op, now)
        elif op.kind < SHARED:
            done = self._compute_with_extras(scheduler, wave, op, now)
        else:
            done = self._access(core, scheduler, wave, op, now)
        wave.completes = max(wave.completes, done)

        following = op.pc + 1
        if op.has_target:
            following = self.records.target(wave, op)
            self.records.pass_jump(wave, op, following)
        wave.steps += 1
        if following < 0:
            self._halt(core, wave, op, following, done)
            return
        successor: Op = self.ops[following]
        wave.pc = successor.pc
        if successor.packed:  # the wave stays chosen, for the rest of its bundle
            return
        self._await_next(core, scheduler, wave, op, successor, now, False)
        if wave.operands_until <= max(now, scheduler.pipes.free(wave.pipe)) and wave.may_compete:
            scheduler.offer_now(wave)  # only its pipe can delay it
        else:
            self._wake(core, scheduler, wave, max(wave.operands_until, now + 1), now)

    @out_of_line
    def _compute_with_extras(self, scheduler: Scheduler, wave: Wave, op: Op, now: int) -> int:
        done = wave.compute(op, now)
        for later in range(1, op.destination_count):
            wave.write(op.destinations[later], done)
        if op.holds_pipe and not op.packed:
            scheduler.hold(op.pipe, now, op.hold)
        self.grids[wave.grid].slots_used += op.slots
        self.grids[wave.grid].bundles += op.starts_bundle
        return done

    def _access(self, core: Core, scheduler: Scheduler, wave: Wave, op: Op, now: int) -> int:
        if op.kind == SHARED:
            done = self._access_shared(core, scheduler, wave, op, now)
        elif op.kind == CONSTANT:
            done = self._access_constant(core, scheduler, wave, op, now)
        else:
            done = self._access_global(core, scheduler, wave, op, now)
        for i in range(op.destination_count):
            wave.load(op, op.destinations[i], done)
        return done

    def _await_next(
        self,
        core: Core,
        scheduler: Scheduler,
        wave: Wave,
        issued: Op,
        op: Op,
        now: int,
        meets_barrier: bool,
    ) -> None:
        scheduler.chosen = -1
        wave.pipe = op.pipe
        wave.await_operands(op, max(now + self.interval, wave.control_until))
        if self.lacks_contexts:
            self._yield_if_due(core, wave, issued, op, meets_barrier)
        if issued.synchronizes and scheduler.greedy:
            scheduler.send_to_back(wave)

    def _wake(self, core: Core, scheduler: Scheduler, wave: Wave, cycle: int, now: int) -> None:
        """Sees to it that a wave which can go on at `cycle` is then considered."""
        if cycle - now < FORESIGHT and wave.may_compete:
            scheduler.offer(wave, cycle)
        else:
            core.sleepers.add(wave.number, cycle, now)

    @out_of_line
    def _yield_if_due(
        self, core: Core, wave: Wave, issued: Op, successor: Op, meets_barrier: bool
    ) -> None:
        waits_long: bool = meets_barrier or (self.yield_on_memory and wave.awaits_global)
        if waits_long or issued.synchronizes or not successor.needs_context:
            core.contexts.release(wave, core.now)
        wave.awaits_global = False
        wave.may_compete = wave.has_context or not successor.needs_context

    @out_of_line
    def _halt(self, core: Core, wave: Wave, issued: Op, record: int, done: int) -> None:
        """Rule 6: a wave's `barrier` or `.end` completes at `done`."""
        scheduler: Scheduler = core.schedulers[wave.place]
        group: Group = self.groups[wave.group]
        if record == ENDED:
            self._end(core, scheduler, wave, group)
        else:
            successor: Op = self.ops[-2 - record]  # see `records.after_barrier`
            wave.pc = successor.pc
            self._await_next(core, scheduler, wave, issued, successor, core.now, True)
            wave.barrier_until = NEVER
            wave.next_in_chain = group.first_at_barrier
            group.first_at_barrier = wave.number
        group.barrier_opens = max(group.barrier_opens, done)
        group.running -= 1
        if not group.running and group.first_at_barrier < 0:
            self.dispatcher.end_group(group)
        elif not group.running:
            self._open_barrier(core, group)

    def _end(self, core: Core, scheduler: Scheduler, wave: Wave, group: Group) -> None:
        scheduler.chosen = -1
        scheduler.remove(wave)
        if self.lacks_contexts:
            core.contexts.release(wave, core.now)
        wave.has_ended = True
        wave.control_until = 0  # its wait for `.end` counts as draining
        if wave.next_record >= 0:
            self.records.free_chunk(wave)
        self.agenda.draining.add(wave.number, wave.completes, self.agenda.now)
        group.done = max(group.done, wave.completes)
        group.stay_until(wave.completes)

    def _open_barrier(self, core: Core, group: Group) -> None:
        while group.first_at_barrier >= 0:
            wave: Wave = self.waves[group.first_at_barrier]
            scheduler: Scheduler = core.schedulers[wave.place]
            group.first_at_barrier = wave.next_in_chain
            group.running += 1
            wave.barrier_until = group.barrier_opens
            self._wake(core, scheduler, wave, wave.ready_from(), core.now)
            core.rota.bring_forward(wave.place, wave.ready_from())

    def _access_shared(self, core: Core, scheduler: Scheduler, wave: Wave, op: Op, now: int) -> int:
        grid: Grid = self.grids[wave.grid]
        record = self.records.take(wave)
        passes = record & FIELD
        self._count(op, grid, SHARED_REQUESTS, passes, record >> 16)
        hold = op.hold
        last_pass = now
        if passes:
            last_pass = max(now, core.next_pass) + (passes - 1) * self.pass_cycles
            core.next_pass = last_pass + self.pass_cycles
            if self.shared_replays:
                hold = max(hold, core.next_pass - now)
        if op.holds_pipe or hold > 1:
            scheduler.hold(op.pipe, now, hold)
        done = max(last_pass + self.shared_latency, now + hold)
        wave.postpone(op, _SHARED_ACCESSES, done)
        return done

    @out_of_line
    def _access_constant(
        self, core: Core, scheduler: Scheduler, wave: Wave, op: Op, now: int
    ) -> int:
        grid: Grid = self.grids[wave.grid]
        core.request.is_taken = False
        passes = core.request.fewest
        self._count(op, grid, CONSTANT_REQUESTS, passes, min(passes, 1))
        hold = max(passes, 1) * op.hold
        scheduler.hold(op.pipe, now, hold)
        arrival = self.memory.read(core.constant_cache, core.request, grid, now)
        return max(arrival, now + max(op.latency, op.hold)) + hold - op.hold

    @out_of_line
    def _access_global(self, core: Core, scheduler: Scheduler, wave: Wave, op: Op, now: int) -> int:
        grid: Grid = self.grids[wave.grid]
        core.request.is_taken = False
        header = core.request.header
        if op.kind == TEXTURE:
            hold = max(op.hold, core.request.count)
            scheduler.hold(op.pipe, now, hold)
        else:
            hold = max(op.hold, core.request.count * self.line_cycles)
            core.hold_port(scheduler, now, hold)

        done = max(now + max(hold, op.latency), core.request.arrival)
        if not core.request.is_served:
            done = max(done, self._go_past_core(core, wave, op, grid, now))
        requests = TEXTURE_REQUESTS if op.kind == TEXTURE else GLOBAL_REQUESTS
        self._count(op, grid, requests, header >> 16 & FIELD, header >> 32 & FIELD)
        wave.postpone(op, _GLOBAL_ACCESSES, done)
        return done

    @out_of_line
    def _go_past_core(self, core: Core, wave: Wave, op: Op, grid: Grid, now: int) -> int:
        if op.kind == TEXTURE:
            return self.memory.read(core.texture_cache, core.request, grid, now)
        if op.kind == STORE:
            return self.memory.write(core.request, grid, now)
        if op.synchronizes:
            done = self.memory.read_past(core.l1, core.request, grid, now)
        else:
            done = self.memory.read(core.l1, core.request, grid, now)
        if op.is_atomic:
            done = max(done, self.memory.write(core.request, grid, now))
            for _word in range(core.request.header >> 48):
                done = max(done, self.memory.update(self.records.take(wave), now))
        return done

    def _count(self, op: Op, grid: Grid, requests: int, transfers: int, fewest: int) -> None:
        grid.counters[requests] += 1
        grid.counters[requests + 1] += transfers
        op.requests += 1
        op.transfers += transfers
        op.fewest_transfers += fewest
