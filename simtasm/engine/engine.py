"""The engine's front: opens batches, and advances the waves that a scheduler asks for."""

import math
from collections.abc import Callable, Container
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from simtasm.arch.machine import Machine
from simtasm.arch.opcode import OperandKind
from simtasm.diagnostics import FaultError, Span
from simtasm.engine.batch import FAULTED, READY, Batch
from simtasm.engine.code import LONGEST_STRETCH, Code
from simtasm.engine.cohort import Cohort, Crowd, gather, lone_wave
from simtasm.engine.grid import Grid
from simtasm.engine.lanes import Array
from simtasm.engine.observer import Observer
from simtasm.engine.operands import reader
from simtasm.engine.printing import Printer
from simtasm.engine.runner import Runner
from simtasm.engine.storage import Space, Storage, new_storage
from simtasm.program.images import declared_image, handle_of
from simtasm.program.instruction import Instruction
from simtasm.program.model import MemoryObject, Program
from simtasm.program.values import DTYPES, SameAs, generate
from simtasm.records import WaveLog

# Enough lanes to drown numpy's overhead, and few enough to keep a register in the host's cache.
_BATCH_LANES = 1 << 16
_BATCH_WAVES = 1 << 13
_BATCH_BYTES = 1 << 25
_STAGES = 4

# How far waves run ahead of timing: a long way while their records fit the budget, and after
# that only the waves on a core, a little.
_RECORD_BYTES = 1 << 25
_LONG_LEAD = 4096
_SHORT_LEAD = 256
_FIRST_LEAD = 4 * _LONG_LEAD  # of a batch that nobody has asked for yet: most end within it


class LimitReached(Exception):
    """A wave is to execute an instruction beyond a limit."""

    def __init__(self, batch: Batch | None = None, row: int = 0) -> None:
        super().__init__(batch, row)
        self.batch = batch  # None for the limit on the whole run
        self.row = row


class LaunchRequest(NamedTuple):
    """A launch that has issued."""

    batch: Batch
    row: int
    pc: int
    operands: list[int]  # after the kernel, as bits
    lane: int | None = None  # that it is for, if not the wave


class Engine:
    """Its methods must be called with numpy's floating-point warnings off."""

    def __init__(
        self,
        program: Program,
        batched: bool,
        max_steps: int,
        max_instructions: int,
        machine: Machine,
    ) -> None:
        _prepare_heap()
        self.program = program
        scheduling = machine["lane_scheduling"]
        self.independent = {  # the kernels whose lanes each have a PC
            position
            for position, routine in enumerate(program.routines)
            if routine.is_kernel
            and scheduling != "lockstep"
            and program.independent.get(position, scheduling == "independent")
        }
        self.code = Code(program, batched, bool(self.independent))
        self.printer = Printer(
            any(each.kind == "none" and each.opcode.each_lane for each in program.instructions)
        )
        self.batches: list[Batch] = []  # those of grids that are running
        self.tracks_writes = False  # in shared and private memory; always in buffers
        self.clock_reads = 0
        self.is_batched = batched
        self._max_steps = max_steps
        self._max_instructions = max_instructions
        self._runner = Runner(self.code, max_steps, machine["spin_rounds"])
        self.buffers: dict[int, Storage] = {}
        for number, declared in enumerate(program.objects):
            if declared.is_buffer:
                self.add_buffer(number, declared)
        buffers = [each for each in self.buffers.values() if not each.declared.is_allocated]
        self._lasting = {
            "global": Space([each for each in buffers if each.declared.space == "global"]),
            "constant": Space(buffers),  # an OpenCL `__constant` pointer may be to any buffer
        }
        self.images = {
            handle_of(position): declared_image(texture, program.objects[texture.object])
            for position, texture in enumerate(program.textures)
        }

    @property
    def executed(self) -> int:
        return self._runner.executed

    @property
    def mapped_words(self) -> int:
        return int(self._lasting["global"].sizes.sum()) // 4

    @property
    def buffers_unmapped(self) -> int:
        return len(self._lasting["global"].freed)

    def add_buffer(self, number: int, declared: MemoryObject) -> Storage:
        """Kernels can reach one that a host allocates only after `map_buffer`."""
        storage = self.buffers[number] = Storage(number, declared, 1, declared.values is None)
        if declared.values is not None:
            assert not isinstance(declared.values, SameAs)
            storage.fill(generate(declared.values, declared.type, declared.elements))
        return storage

    def map_buffer(self, number: int) -> None:
        self._lasting["global"].add(self.buffers[number])

    def unmap_buffer(self, number: int, freed_at: Span) -> None:
        self._lasting["global"].remove(self.buffers[number], freed_at)

    def repeat(self, grid: Grid, earlier: Grid, instructions: int) -> None:
        """Counts a grid as having run just as an earlier one did."""
        grid.opened_groups = grid.group_count
        grid.issues, grid.active_lanes = earlier.issues, earlier.active_lanes
        grid.divergent_branches = earlier.divergent_branches
        self._runner.executed += instructions

    def allow_steps(self, steps: int) -> None:
        """Raises the limit for one wave."""
        self._max_steps = self._runner.max_steps = steps

    def memory_changes(self, objects: Container[int]) -> int:
        """Stays the same for as long as none of these objects changes and no batch closes."""
        own = (batch.spaces[space] for batch in self.batches for space in ("shared", "private"))
        storages = (
            storage for space in (*self._lasting.values(), *own) for storage in space.storages
        )
        return sum(storage.changes for storage in storages if storage.analysed_as in objects)

    def observe(self, observer: Observer) -> None:
        """Adds an observer, before the first wave runs."""
        self.code.observers.append(observer)

    def groups_in_next_batch(self, grid: Grid, is_timed: bool) -> int:
        lanes, most_lanes = grid.waves_per_group * grid.width, _BATCH_LANES
        if is_timed and self._has_stages(grid):
            stage = max(grid.group_count * lanes, _BATCH_LANES) // _STAGES
            most_lanes = min(most_lanes, stage)
        elif not is_timed and self.is_batched and not any(self.code.ordered):
            most_lanes *= 2  # nobody waits for it, and no wave takes turns with others
        lane_bytes = 4 * grid.kernel.registers + 2 * self.program.footprint(grid.kernel, "private")
        shared_bytes = self.program.footprint(grid.kernel, "shared") + grid.dynamic_bytes
        group_bytes = lanes * lane_bytes + 8 * shared_bytes
        fitting = min(
            most_lanes // lanes,
            _BATCH_WAVES // grid.waves_per_group,
            _BATCH_BYTES // max(group_bytes, 1),
        )
        return min(max(fitting, 1), grid.group_count - grid.opened_groups)

    def _has_stages(self, grid: Grid) -> bool:
        """Whether it is cut up, so that timing can start on one batch while the next executes."""
        lanes = grid.group_count * grid.waves_per_group * grid.width
        return lanes > _BATCH_LANES // 2 and self.code.runs_long(grid.kernel)

    def open_batch(self, grid: Grid, groups: int, log: WaveLog | None) -> Batch:
        spaces = dict(self._lasting)
        lanes = groups * grid.waves_per_group * grid.width
        for space, copies in (("shared", groups), ("private", lanes)):
            spaces[space] = self._own_space(grid, space, copies)
        on_access = [observer.accessed for observer in self.code.observers]
        batch = Batch(grid, groups, spaces, self.images, log, on_access, self.printer)
        grid.opened_groups += groups
        self.batches.append(batch)
        for observer in self.code.observers:
            observer.batch_opened(batch)
        return batch

    def _own_space(self, grid: Grid, space: str, copies: int) -> Space:
        objects = self.program.objects
        own = {n: objects[n] for n in grid.kernel.objects if objects[n].space == space}
        dynamic = [
            number
            for number, declared in own.items()
            if declared.is_dynamic and number not in grid.parts
        ]
        # Dynamic objects are one storage. The finest elements leave fewest of its bytes out.
        dynamic.sort(key=lambda number: DTYPES[objects[number].type].itemsize)
        storages = [
            new_storage(number, grid.placed(number, declared), copies, self.tracks_writes)
            for number, declared in own.items()
            if number not in dynamic[1:]
        ]
        found = Space(storages, packed=space == "private")
        for number in dynamic[1:]:
            found.named[number] = found.named[dynamic[0]]
        return found

    def close_batch(self, batch: Batch) -> None:
        self.batches.remove(batch)
        batch.drop_state()

    def advance(self, batch: Batch, row: int) -> None:
        """Executes a wave's next instruction, which is about to issue, and runs ahead if it may."""
        steps = batch.steps.item(row)
        while batch.steps.item(row) == steps:
            self._check(batch, row)
            if self.is_batched:
                self._run_ahead(batch, *self._choose_ahead(batch, 1))
            else:
                self._runner.step(lone_wave(batch, row))
        if self._runner.executed > self._max_instructions:
            raise LimitReached

    def work_ahead(self, batch: Batch) -> Callable[[], None] | None:
        """What a batch can execute before timing asks for it. That work reads nothing of timing."""
        rows, fuel, byte_budget = self._choose_ahead(batch, 2)
        if not len(rows):
            return None
        # Only `advance` may reach the run's limit, so that it stops at the instruction that does.
        share = (self._max_instructions - self._runner.executed) // len(rows) - LONGEST_STRETCH
        fuel = min(fuel if batch.steps.any() else _FIRST_LEAD, share)
        if fuel < _SHORT_LEAD:
            return None
        return partial(self._runner.run_ahead, batch, rows, fuel, byte_budget)

    def run_prints(self, batch: Batch, row: int) -> None:
        """Takes a wave that is about to issue past any prints, as `advance` would first."""
        self._runner.step_prints(lone_wave(batch, row))

    def take_turn(self, batch: Batch) -> None:
        """Without timing: gives each wave that is ready some instructions, or one if unbatched."""
        ready = (batch.status == READY).nonzero()[0]
        if not self.is_batched:
            for row in ready.tolist():
                self.advance(batch, row)
            return
        if len(ready):
            # Those that are far ahead sit out, so that none starves a wave that it waits for.
            steps = batch.steps[ready]
            self._check(batch, ready.item(steps.argmin()))
            self._run_ahead(batch, ready[steps < steps.min() + _LONG_LEAD], _LONG_LEAD, math.inf)
        if batch.faults:
            self._check(batch, min(batch.faults))
        if self._runner.executed > self._max_instructions:
            raise LimitReached

    def commit(self, batch: Batch, rows: Array) -> list[LaunchRequest]:
        """Gives effect to an order-dependent instruction that these waves issued, in order."""
        cohort = gather(batch, rows)
        pc = cohort.pc
        instruction = self.program.instructions[pc]
        requests = []
        if instruction.opcode.takes(OperandKind.KERNEL):
            requests = _launches(cohort, instruction)
        else:
            cohort.step_offset = -self.code.counted_before[pc + 1]
            self.code.commit(pc)(cohort)
            self.clock_reads += instruction.opcode.at_issue
        batch.pc[rows] = pc + 1
        batch.status[rows] = READY
        if isinstance(cohort, Crowd):
            cohort.write_back()
        return requests

    def _check(self, batch: Batch, row: int) -> None:
        if batch.status.item(row) == FAULTED:
            fault, position = batch.faults[row]
            raise FaultError(fault.describe(position))
        if batch.steps.item(row) >= self._max_steps:
            raise LimitReached(batch, row)

    def _choose_ahead(self, batch: Batch, leads: int) -> tuple[Array, int, float]:
        """The ready waves that are less than so many leads ahead, their fuel and their budget."""
        assert batch.log is not None
        issued = batch.log.issued_counts()
        ready, lead = batch.status == READY, batch.steps - issued
        if batch.log.held_bytes() < _RECORD_BYTES:
            rows = (ready & (lead < leads * _LONG_LEAD)).nonzero()[0]
            return rows, self._long_lead(batch), _RECORD_BYTES
        on_cores = ready & (issued >= 0)
        return (on_cores & (lead < leads * _SHORT_LEAD)).nonzero()[0], _SHORT_LEAD, math.inf

    def _long_lead(self, batch: Batch) -> int:
        """Timing is idle during a grid's first stage, so that goes in slices that double.

        Not with loops of arithmetic alone, which timing gets through quickly.
        """
        grid = batch.grid
        if batch.first_wave or not self._has_stages(grid):
            return _LONG_LEAD
        if not self.code.runs_long_over_memory(grid.kernel):
            return _LONG_LEAD
        return min(max(int(batch.steps.max()), _SHORT_LEAD), _LONG_LEAD)

    def _run_ahead(self, batch: Batch, rows: Array, fuel: int, byte_budget: float) -> None:
        # Not far past the run's limit, however low that is.
        share = (self._max_instructions - self._runner.executed) // len(rows) + 1
        self._runner.run_ahead(batch, rows, max(1, min(fuel, share)), byte_budget)


@cache
def _prepare_heap() -> None:
    """Spares a large run on Linux half of its page faults. These blocks are never touched."""
    # Freeing one large block makes glibc keep smaller ones, rather than hand every temporary
    # array back to the system and fault it in again.
    np.empty(30 << 20, np.uint8)
    # These now come from its heap. numpy asks for huge pages there, and later arrays get them.
    _held_together = np.empty(28 << 20, np.uint8), np.empty(28 << 20, np.uint8)


def _launches(cohort: Cohort, instruction: Instruction) -> list[LaunchRequest]:
    batch, rows, pc = cohort.batch, cohort.rows.tolist(), cohort.pc
    values = np.dstack([cohort.spread(reader(each)(cohort)) for each in instruction.operands[1:]])
    if not instruction.opcode.each_lane:
        return [LaunchRequest(batch, r, pc, values[at, 0].tolist()) for at, r in enumerate(rows)]
    return [
        LaunchRequest(batch, rows[at], pc, values[at, lane].tolist(), lane)
        for at, lane in np.argwhere(cohort.active).tolist()
    ]
