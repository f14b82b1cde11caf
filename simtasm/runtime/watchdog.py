"""Proves that a run can never end, long before slow spinning would bring it to a limit.

While no memory changes and no wave starts or ends, what a wave does depends on its own state alone.
So if every wave then comes back to a state that it was in, or waits at a barrier all the while,
the same will go on for ever. Values that steer nothing, such as a running sum, are left out.
"""

from collections import deque
from functools import cached_property

import numpy as np

from simtasm.analysis.steering import Steering, find_steering
from simtasm.engine import cells
from simtasm.engine.batch import AT_BARRIER, ENDED, Batch
from simtasm.engine.engine import Engine
from simtasm.engine.lanes import Array
from simtasm.runtime.schedulers import Scheduler

_FIRST_INTERVAL = 2048  # instructions between looks
_STEPS_BETWEEN_LOOKS = 8  # and at least this many for each wave
_RECENT_STATES = 2  # besides the snapshot's own, which a wave may have left for good
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_LOOKS_AT_A_SNAPSHOT = 48  # then looks come half as often, so that a long run pays little


class _Snapshot:
    def __init__(self, batch: Batch, idle_cells: frozenset[int]) -> None:
        self.batch = batch
        self._idle_cells = idle_cells
        self._state = batch.state()
        self._steps = batch.steps.copy()
        self._recent: deque[tuple[dict[object, Array], Array]] = deque(maxlen=_RECENT_STATES)
        self._repeated = np.zeros(batch.size, bool)

    def stuck_waves(self) -> Array:
        batch, state = self.batch, self.batch.state()
        for earlier, steps in ((self._state, self._steps), *self._recent):
            same = (batch.steps > steps) & ~self._repeated
            for key, now in state.items():
                if key not in self._idle_cells and np.count_nonzero(same):
                    same &= key in earlier and (now == earlier[key]).reshape(batch.size, -1).all(1)
            self._repeated |= same
        self._recent.append((state, batch.steps.copy()))
        held = (batch.status == AT_BARRIER) & (batch.steps == self._steps)
        return np.asarray(self._repeated | held)


class Watchdog:
    def __init__(self, engine: Engine, scheduler: Scheduler) -> None:
        self._engine, self._scheduler = engine, scheduler
        self.start_afresh()

    def start_afresh(self) -> None:
        self.next_look = self._engine.executed + _FIRST_INTERVAL  # as a count of instructions
        self._interval = _FIRST_INTERVAL
        self._events: object = None
        self._snapshots: list[_Snapshot] = []
        self._looks = 0

    @cached_property
    def _steering(self) -> Steering:
        return find_steering(self._engine.program)

    def finds_endless(self) -> bool:
        engine = self._engine
        if not any(batch.live_waves for batch in engine.batches):
            self._plan_next_look(0)
            self._events = None
            return False
        started = [self._scheduler.issued(batch) >= 0 for batch in engine.batches]
        live = [
            on & (batch.status != ENDED) for on, batch in zip(started, engine.batches, strict=True)
        ]
        waves = sum(map(np.count_nonzero, live))
        self._plan_next_look(int(waves))
        events = (
            engine.memory_changes(self._steering.objects),
            engine.clock_reads,  # the time never comes back to what it was
            self._scheduler.grids_started,
            self._scheduler.groups_done(),
            len(started),
            sum(map(np.count_nonzero, started)),
            waves,
        )
        if events != self._events:
            self._events, self._snapshots = events, []
            return False
        self._looks += 1
        if self._looks % _LOOKS_AT_A_SNAPSHOT == 0:
            self._interval *= 2
            self._snapshots = []
        if not self._snapshots:
            idle_cells = frozenset(map(cells.of, self._steering.idle_registers))
            self._snapshots = [_Snapshot(batch, idle_cells) for batch in engine.batches]
            return False
        unproven = [
            (alive & ~snapshot.stuck_waves()).any()
            for alive, snapshot in zip(live, self._snapshots, strict=True)
        ]
        return bool(waves) and not any(unproven) and self._scheduler.is_settled()

    def _plan_next_look(self, waves: int) -> None:
        interval = max(self._interval, _STEPS_BETWEEN_LOOKS * waves)
        # Even intervals could find a wave at the wrong place of its loop every time.
        uneven = interval * (1 + self._looks * _GOLDEN_RATIO % 1 / 2)
        self.next_look = self._engine.executed + int(uneven)
