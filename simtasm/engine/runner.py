"""Runs cohorts: splits them where waves part, and holds them at barriers and faults."""

import numpy as np

from simtasm.analysis.blocks import skip_prints
from simtasm.arch.opcode import Flow
from simtasm.engine.backlog import Backlog
from simtasm.engine.batch import AT_BARRIER, AWAITING_ISSUE, ENDED, FAULTED, READY, Batch
from simtasm.engine.code import (
    AWAITS_ISSUE,
    ENDS_WAVE,
    FALLS_THROUGH,
    JUMPS,
    MEETS_BARRIER,
    RETURNS,
    Code,
    Stretch,
)
from simtasm.engine.cohort import Cohort, Crowd, LoneWave, Target, gather, lone_wave
from simtasm.engine.detour import Detour
from simtasm.engine.faults import WaveFault
from simtasm.engine.lanes import Array, Mask
from simtasm.engine.turns import Turns
from simtasm.records import WAVE_ENDED, after_barrier

_NO_ROWS = np.empty(0, np.int64)
_FEWEST_FOR_A_DETOUR = 32  # waves


class Runner:
    def __init__(self, code: Code, max_steps: int, spin_rounds: int) -> None:
        self._code = code
        self._turns = Turns(code, spin_rounds)
        self.max_steps = max_steps
        self._depths = np.array(code.structure.depth)
        self._joins = np.array(
            [each.opcode.flow is Flow.JOIN for each in code.program.instructions]
        )
        self.executed = 0  # instructions, over all waves
        self._backlog: Backlog | None = None  # while running ahead
        self._targets: Array | None = None  # of a cohort that has stopped because they differ

    def step(self, wave: LoneWave) -> None:
        """Executes one instruction."""
        if self._execute(wave, self._code.single(wave.pc)):
            wave.park(READY)

    def step_prints(self, wave: LoneWave) -> None:
        """Executes the prints that a wave stands at, and not the instruction after them."""
        end = skip_prints(self._code.program, wave.pc)
        if end > wave.pc:
            self._execute(wave, Stretch(self._code, wave.pc, end))
            wave.park(READY)

    def run_ahead(self, batch: Batch, rows: Array, fuel: int, byte_budget: float) -> None:
        """Runs these waves until all wait, cohorts have executed `fuel` instructions, or the
        batch's log holds `byte_budget`."""
        backlog = self._backlog = Backlog(batch, self._code.program, self._joins)
        backlog.add(rows)
        try:
            while backlog and fuel > 0:
                rows = backlog.take()
                steps = batch.steps[rows]
                most = steps.item(steps.argmax())
                if most < self.max_steps:
                    room = self.max_steps - most
                    fuel = self._run(gather(batch, rows), backlog, room, fuel, byte_budget)
                else:
                    backlog.add(rows[steps < most])
        finally:
            self._backlog = None

    def _run(
        self, cohort: Cohort, backlog: Backlog, room: int, fuel: int, byte_budget: float
    ) -> int:
        """Returns the fuel that is left. `room` is how far the step limit is."""
        code, stretches = self._code, self._code.stretches
        log, waiting = cohort.batch.log if cohort.size > 1 else None, backlog.waiting
        while True:
            stretch = stretches.get(cohort.pc) or code.stretch(cohort.pc)
            if stretch.count > room:
                stretch = code.single(cohort.pc)
            room -= stretch.count
            fuel -= stretch.count
            if not self._execute(cohort, stretch):
                if self._targets is None:
                    return fuel
                assert isinstance(cohort, Crowd)
                goes_on, extra = self._branch(cohort, stretch, room)
                room -= extra
                fuel -= extra
                if not goes_on:
                    return fuel
            if log is not None and log.held_bytes() > byte_budget:
                fuel = 0
            if (
                fuel <= 0
                or not room
                or (waiting and backlog.place(cohort.frame, cohort.pc) >= backlog.give_way_at)
            ):
                self._park(cohort, READY)
                backlog.add(cohort.rows)
                return fuel

    def _execute(self, cohort: Cohort, stretch: Stretch) -> bool:
        """Returns whether the cohort goes on. If not, it is parked or has `_targets`."""
        active_count = cohort.active_count
        cohort.step_offset = cohort.unreported - stretch.counted_before
        try:
            for step in stretch.steps:
                target = step(cohort)
        except WaveFault as fault:
            self._hold(cohort, stretch, fault)
            return False
        self._count(cohort, stretch.pcs, stretch.count, active_count)

        ending = stretch.ending
        if ending == FALLS_THROUGH:
            cohort.pc = stretch.pcs[1]
            return True
        if ending == MEETS_BARRIER:
            target = after_barrier(stretch.pcs[1])
        if stretch.may_turn and cohort.batch.grid.independent:
            assert target is not None
            due = self._turns.due(cohort, stretch.pcs[1] - 1, target)
            if cohort.count(due):
                self._turn(cohort, stretch.pcs[1] - 1, target, due)
                return False
        if ending == JUMPS or ending == RETURNS:  # noqa: SIM109 (hot)
            assert target is not None
            cohort.record_jump(stretch.pcs[1] - 1, target)
            if not isinstance(target, int):
                self._targets = target.astype(np.int64)
                return False
            if ending == RETURNS:
                cohort.frame -= self._code.structure.depth[target] + 1
            cohort.pc = target
            return True
        if ending == MEETS_BARRIER:
            cohort.record_jump(stretch.pcs[1] - 1, after_barrier(stretch.pcs[1]))
            cohort.pc = stretch.pcs[1]
            return self._meet_barrier(cohort)
        cohort.pc = stretch.pcs[1] - 1
        if ending == AWAITS_ISSUE:
            self._park(cohort, AWAITING_ISSUE)
        elif ending == ENDS_WAVE:
            cohort.record_jump(cohort.pc, WAVE_ENDED)
            cohort.park(ENDED)
            cohort.batch.live_waves -= cohort.size
            self._resume(self._release(cohort.batch, cohort.rows))
        return False

    def _turn(self, cohort: Cohort, pc: int, target: Target, due: Mask) -> None:
        """Parks a cohort in which some waves may change to another path."""
        batch, rows = cohort.batch, cohort.rows
        records = np.full(cohort.size, target, np.int64)

        def following() -> Array:
            waiting = np.where(records == WAVE_ENDED, pc, after_barrier(0) - records)
            return np.where(records >= 0, records, waiting)

        cohort.write_back()
        batch.pc[rows], batch.frame[rows] = following(), cohort.frame
        for at in np.flatnonzero(due).tolist():
            wave = lone_wave(batch, rows.item(at))
            records[at] = self._turns.turn(wave, pc)
            batch.frame[wave.row] = wave.frame
        cohort.record_jump(pc, cohort.from_each(records))
        cohort.report_steps()
        runs, ends = records >= 0, records == WAVE_ENDED
        batch.pc[rows] = following()
        batch.status[rows] = np.select([runs, ends], [READY, ENDED], AT_BARRIER)
        batch.live_waves -= int(np.count_nonzero(ends))
        self._resume(rows[runs])
        self._resume(self._release(batch, rows[~runs]))

    def _count(self, cohort: Cohort, pcs: tuple[int, int], count: int, active_count: int) -> None:
        grid = cohort.batch.grid
        grid.issues[pcs] += cohort.size
        grid.active_lanes[pcs] += active_count
        cohort.unreported += count
        self.executed += count * cohort.size

    def _park(self, cohort: Cohort, status: int) -> None:
        cohort.park(status)
        if isinstance(cohort, Crowd):
            cohort.write_back()

    def _resume(self, rows: Array) -> None:
        if self._backlog is not None and len(rows):
            self._backlog.add(rows)

    def _take_targets(self) -> Array | None:
        targets, self._targets = self._targets, None
        return targets

    def _branch(self, crowd: Crowd, stretch: Stretch, room: int) -> tuple[bool, int]:
        """Returns whether the crowd goes on, and how many instructions a detour took."""
        code, targets = self._code, self._take_targets()
        assert targets is not None
        # Waves that leave a loop are not met again soon, so a detour would only add copies.
        leaves = code.program.instructions[stretch.pcs[1] - 1].opcode.flow is Flow.LEAVE
        if crowd.size >= _FEWEST_FOR_A_DETOUR and stretch.ending == JUMPS and not leaves:
            start, end = targets.item(targets.argmin()), targets.item(targets.argmax())
            way = code.stretches.get(start) or code.stretch(start)
            is_short = way.pcs[1] == end and way.count <= room and not way.may_turn
            if is_short and way.ending in (FALLS_THROUGH, JUMPS):
                going = targets == start
                if np.count_nonzero(going | (targets == end)) == crowd.size:
                    return self._take_detour(crowd, going, way), way.count
        return self._part(crowd, targets, stretch.ending == RETURNS), 0

    def _take_detour(self, crowd: Crowd, going: Array, way: Stretch) -> bool:
        """Runs some waves along a stretch, at whose end the others are. Says whether all met."""
        crowd.report_steps()
        crowd.pc, end = way.pcs
        detour = Detour(crowd, going)
        goes_on = self._execute(detour, way)
        if goes_on and (detour.pc, detour.frame) == (end, crowd.frame):
            detour.rejoin()
            return True
        detour.leave_crowd()
        if (targets := self._take_targets()) is not None:
            goes_on = self._part(detour, targets, returns=False)
        if goes_on:
            self._park(detour, READY)
            self._resume(detour.rows)
        others = crowd.rows[~going]
        crowd.batch.pc[others], crowd.batch.frame[others] = end, crowd.frame
        self._resume(others)
        return False

    def _part(self, cohort: Crowd, targets: Array, returns: bool) -> bool:
        """Sends waves their own ways, and goes on with those that are furthest behind."""
        batch, rows = cohort.batch, cohort.rows
        cohort.pc = targets.item(targets.argmin())
        staying = targets == cohort.pc
        frames = cohort.frame - 1 - self._depths[targets] if returns else cohort.frame
        if returns:
            cohort.frame -= self._code.structure.depth[cohort.pc] + 1
        remaining = np.count_nonzero(staying)
        if remaining == cohort.size:
            return True
        cohort.report_steps()
        batch.pc[rows], batch.frame[rows] = targets, frames
        if remaining == 1:  # it runs faster as a lone wave
            cohort.write_back()
            self._resume(rows)
            return False
        cohort.keep(staying)
        self._resume(rows[~staying])
        return True

    def _meet_barrier(self, cohort: Cohort) -> bool:
        cohort.park(AT_BARRIER)
        batch = cohort.batch
        if cohort.size == batch.size:  # the usual case, with nothing to count
            for observer in self._code.observers:
                observer.barrier_released(batch, batch.rows[: batch.group_count])
            batch.status.fill(READY)
            batch.barriers += 1
            return True
        released = self._release(batch, cohort.rows)
        if len(released) == cohort.size and np.array_equal(released, cohort.rows):
            return True
        if isinstance(cohort, Crowd):
            cohort.write_back()
        self._resume(released)
        return False

    def _release(self, batch: Batch, stopped: Array) -> Array:
        """These waves have stopped running. Returns the rows that this frees from a barrier."""
        per_group = batch.grid.waves_per_group
        if len(stopped) == 1:
            group = stopped.item() // per_group
            batch.running[group] -= 1
            if batch.running[group]:
                return _NO_ROWS
            groups = np.array([group])
        else:
            arrivals = np.bincount(batch.group_of[stopped], minlength=batch.group_count)
            batch.running -= arrivals
            groups = ((batch.running == 0) & (arrivals > 0)).nonzero()[0]
        waiting = batch.status.reshape(-1, per_group)[groups] == AT_BARRIER
        if not np.count_nonzero(waiting):
            return _NO_ROWS
        counts = batch.running[groups] = waiting.sum(axis=1)
        batch.barriers[groups] += 1
        for observer in self._code.observers:
            observer.barrier_released(batch, groups[counts > 0])
        rows: Array = batch.rows.reshape(-1, per_group)[groups][waiting]
        batch.status[rows] = READY
        return rows

    def _hold(self, cohort: Cohort, stretch: Stretch, fault: WaveFault) -> None:
        """Stops the waves that fault. The others try the instruction again without them."""
        done = self._code.counted_before[fault.pc] - stretch.counted_before
        self._count(cohort, (stretch.pcs[0], fault.pc), done, cohort.active_count)
        cohort.pc = fault.pc
        self._park(cohort, READY)
        batch = cohort.batch
        batch.status[cohort.rows[fault.waves]] = FAULTED
        for position in fault.waves.nonzero()[0].tolist():
            batch.faults[cohort.rows.item(position)] = (fault.with_traceback(None), position)
        self._resume(cohort.rows[~fault.waves])
