"""Where each grid, group, wave and lane stands in the order of a run."""

from collections.abc import Collection, Iterable

import numpy as np

from simtasm.checks.knowledge import Graph, Knowledge
from simtasm.checks.lane_clocks import LaneClocks, acting_lanes, members_of
from simtasm.checks.stamps import (
    CLOCK_MASK,
    CLOCK_SHIFT,
    LANE_BITS,
    WAVE_BITS,
    WAVE_SHIFT,
    clock_of,
)
from simtasm.diagnostics import LimitError, error
from simtasm.engine.batch import Batch
from simtasm.engine.cohort import Cohort
from simtasm.engine.grid import Grid
from simtasm.engine.lanes import Array

_WHOLE_WAVE = -1  # in place of a lane


class GridOrder:
    def __init__(self, graph: Graph, grid: Grid, start: int, sealed: bool, syncs: bool) -> None:
        self.number = grid.number
        self.start = start  # the node for all that it comes after
        self.knowledge = Knowledge(graph, start)
        # With no `fence` or `launch`, only barriers order its waves, and others know all or none.
        self.sealed = sealed
        self.syncs = syncs and grid.independent
        self.only_barriers = sealed and not self.syncs  # whether nothing else moves its clocks on
        self.independent = grid.independent
        # The bits of a stamp that tell apart its *threads*, each of which has a program order.
        self.thread_bits = WAVE_BITS | LANE_BITS * grid.independent
        self.settled = 1  # every stamp below this is ordered before the whole grid
        self.stamps: range | None = range(0)  # its own; None once another grid's lie among them
        self.acquired: dict[tuple[int, int], int] = {}  # learnt at fences, by wave key and lane


class Clocks:
    """The state of one batch."""

    def __init__(
        self, batch: Batch, graph: Graph, order: GridOrder, first_serial: int, wave_bits: int
    ) -> None:
        self._graph = graph
        self.order = order
        self.first_serial = first_serial
        self._wave_bits = wave_bits
        wave_in_group = batch.rows % batch.grid.waves_per_group
        self.keys = (batch.group_of + first_serial) << wave_bits | wave_in_group
        self.stamps = self.keys << WAVE_SHIFT  # as of now, for lane 0
        self.stamps_below = self.keys.item(-1) + 1 << WAVE_SHIFT
        self.barrier_clocks = np.zeros(batch.group_count, np.int64)  # each group's, at its last
        self.passed_a_barrier = False
        self.has_acquired = np.zeros(batch.size, bool)  # by its own fences or its group's
        self.waves_per_group = batch.grid.waves_per_group
        self.by_wave: dict[int, Knowledge] = {}
        self.by_group: dict[int, Knowledge] = {}
        self.lanes = LaneClocks(batch, graph, self.keys) if order.independent else None
        self.has_accessed_once = False  # whether any stamp has ONCE in place of a lane
        self.launching: dict[int, int] = {}  # by row, the lanes that a `launch` is made for

        # These are by thread: a row, or where lanes run fences apart, a lane of a row.
        self.threads_per_wave = batch.width if order.independent and not order.sealed else 1
        threads = batch.size * self.threads_per_wave
        self.releases = np.zeros(threads, np.int64)  # the node made at its last fence
        # A lane's node leaves out its own accesses, so that lanes can share one. Those are the
        # ones below this clock.
        self.fence_clocks = np.zeros(threads, np.int64)
        # Nodes that it will learn at its next fence. Under ~row are those of all a wave's lanes.
        self.observed: dict[int, set[int]] = {}
        self.last_observed = np.zeros(threads, np.int64)

    def rows_of(self, stamps: Array) -> Array:
        waves = (stamps >> WAVE_SHIFT) - (self.first_serial << self._wave_bits)
        gap = (1 << self._wave_bits) - self.waves_per_group
        rows: Array = waves - (waves >> self._wave_bits) * gap
        return rows

    def knowledge(self, row: int, lane: int = _WHOLE_WAVE) -> list[Knowledge]:
        """What a wave, or one of its lanes, has acquired since its grid started."""
        own = self.lanes.acquired.get(row, {}).get(lane) if self.lanes else None
        sources = (self.by_group.get(row // self.waves_per_group), self.by_wave.get(row), own)
        return [known for known in sources if known is not None]

    def pass_barrier(self, groups: Array) -> None:
        per_group, stamps = self.waves_per_group, self.stamps.reshape(-1, self.waves_per_group)
        index = slice(None) if len(groups) == len(stamps) else groups  # a slice is quicker
        if self.order.only_barriers:
            now = self.barrier_clocks[index] + 1
        else:
            now = clock_of(stamps[index]).max(axis=1) + 1
        _checked(now.item(now.argmax()))
        self.barrier_clocks[index], self.passed_a_barrier = now, True
        keys = self.keys.reshape(stamps.shape)[index]
        stamps[index] = keys << WAVE_SHIFT | now[:, None] << CLOCK_SHIFT
        if self.lanes and self.order.syncs:
            self.lanes.all_met(groups[:, None] * per_group + np.arange(per_group), now[:, None])
        for group in groups.tolist() if self.by_wave else ():
            rows = range(group * per_group, (group + 1) * per_group)
            roots = [self.by_wave[row].root for row in rows if row in self.by_wave]
            if self.lanes:
                roots += [root for row in rows for root in self.lanes.roots(row)]
            if roots:
                self.by_group.setdefault(group, Knowledge(self._graph)).learn(roots)
                self.has_acquired[rows.start : rows.stop] |= any(roots)

    def is_routine(self, rows: Array, masks: Array) -> bool:
        """Whether the clocks of these waves' accesses so far will still tell what they come after,
        once these lanes have met. That holds while only whole waves meet."""
        assert self.lanes is not None
        return self.order.sealed and not np.count_nonzero(
            (masks != self.lanes.existing[rows])
            | (clock_of(self.stamps[rows]) != self.lanes.met[rows])
        )

    def sync(self, rows: Array, masks: Array) -> None:
        lanes = self.lanes
        assert lanes is not None
        now = clock_of(self.stamps[rows]) + 1
        _checked(now.item(now.argmax()))
        self.stamps[rows] += 1 << CLOCK_SHIFT
        lanes.synced(rows, masks, now)
        for row, mask in zip(rows.tolist(), masks.tolist(), strict=True) if lanes.acquired else ():
            if roots := lanes.roots(row, members_of(mask)):
                self._learn(row, members_of(mask), roots)
                if mask == lanes.existing.item(row):
                    del lanes.acquired[row]

    def fence(self, cohort: Cohort) -> None:
        masks = acting_lanes(cohort).tolist() if self.lanes else None
        for at, row in enumerate(cohort.rows.tolist()):
            self.by_wave.setdefault(row, Knowledge(self._graph))
            if masks is not None:
                self._fence_lanes(row, members_of(masks[at]))
                continue
            if row in self.observed:
                self._learn(row, (), self.observed.pop(row))
            self.releases[row] = self.publish(row)

    def _fence_lanes(self, row: int, members: tuple[int, ...]) -> None:
        assert self.lanes is not None
        threads = [row * self.threads_per_wave + lane for lane in members]
        if common_nodes := self.observed.pop(~row, None):
            self._learn(row, members, common_nodes)
            for lane in set(members_of(self.lanes.existing.item(row))).difference(members):
                thread = row * self.threads_per_wave + lane
                self.observed.setdefault(thread, set()).update(common_nodes)
        learners: dict[frozenset[int], list[int]] = {}
        for lane, thread in zip(members, threads, strict=True) if self.observed else ():
            if thread in self.observed:
                learners.setdefault(frozenset(self.observed.pop(thread)), []).append(lane)
        for nodes, lanes in learners.items():
            self._learn(row, lanes, nodes)
        common = self._snapshot(row, self.lanes.met.item(row))
        self.releases[threads] = self.lanes.snapshots(row, members, common)
        self.fence_clocks[threads] = self._tick(row)

    def publish(self, row: int) -> int:
        """A node for all that a wave, or the lanes of its `launch`, have done or come after. Their
        later accesses are not in it."""
        clock = self._tick(row)
        if self.lanes is None:
            return self._snapshot(row, clock)
        members = members_of(self.launching.pop(row))
        common = self._snapshot(row, self.lanes.met.item(row))
        facts = self.lanes.own_facts(row, dict.fromkeys(members, clock))
        return self._graph.add(facts, (common, *self.lanes.snapshots(row, members, common)))

    def released_by(self, threads: list[int], carried: int) -> int:
        """A node for what these threads of one wave released at their last fences, and another."""
        nodes = (carried, *map(self.releases.item, threads))
        if self.lanes is None:
            return self._graph.add({}, nodes)
        row, per_wave = threads[0] // self.threads_per_wave, self.threads_per_wave
        clocks = {thread % per_wave: self.fence_clocks.item(thread) for thread in threads}
        return self._graph.add(self.lanes.own_facts(row, clocks), nodes)

    def _learn(self, row: int, lanes: Collection[int], nodes: Iterable[int]) -> None:
        """In lockstep the whole wave learns, whatever the lanes."""
        if not (node := self._graph.add({}, nodes)):
            return
        if self.lanes is None or len(lanes) == self.lanes.existing.item(row).bit_count():
            learners = {_WHOLE_WAVE: self.by_wave[row]}
        else:
            own = self.lanes.acquired.setdefault(row, {})
            learners = {lane: own.setdefault(lane, Knowledge(self._graph)) for lane in lanes}
        for lane, knowledge in learners.items():
            knowledge.learn((node,))
            self.order.acquired[self.keys.item(row), lane] = knowledge.root
        self.has_acquired[row] = True

    def _tick(self, row: int) -> int:
        clock = _checked((self.stamps.item(row) >> CLOCK_SHIFT & CLOCK_MASK) + 1)
        self.stamps[row] += 1 << CLOCK_SHIFT
        return clock

    def _snapshot(self, row: int, clock: int) -> int:
        """A node for what every lane of a wave comes after, and its accesses below a clock."""
        group = row // self.waves_per_group
        facts = {
            ("wave", self.keys.item(row)): clock,
            ("group", self.first_serial + group): self.barrier_clocks.item(group),
        }
        return self._graph.add(
            facts, (known.root for known in (self.order.knowledge, *self.knowledge(row)))
        )


def _checked(clock: int) -> int:
    if clock > CLOCK_MASK:
        raise beyond_the_check("barriers, fences and syncs in one group")
    return clock


def beyond_the_check(what: str) -> LimitError:
    message = f"this run has more {what} than the race check can tell apart"
    return LimitError(error("check-limit", message, hint="run it with --no-check"))
