"""The engine's records, kept in a queue for each wave until they are issued."""

import numpy as np
from numpy.typing import NDArray

from simtasm.arch.machine import Machine
from simtasm.records import Rows
from simtasm.timing.model.chunks import (
    CHUNK_BYTES,
    ENDED,
    LINK,
    ChunkReader,
    ChunkWriter,
    jump_record,
)
from simtasm.timing.model.coalescer import MOST_COLUMNS, Banks, Coalescer
from simtasm.timing.model.native import (
    NEVER,
    Ints,
    Mask,
    Masks,
    Offsets,
    Table,
    ints,
    ints_of,
    lowest_bit,
    masks_of,
    offsets_of,
    out_of_line,
    repeats_row,
)
from simtasm.timing.model.ops import SHARED, Op
from simtasm.timing.model.wave import Wave
from simtasm.timing.results import WaveHistory

_PRIVATE_START = 1 << 32  # private memory lies above every buffer


class Recorder:
    """What all logs share: the means to make records, and the chunks that hold them."""

    def __init__(
        self, machine: Machine, ops: Table[Op], waves: Table[Wave], reader: ChunkReader
    ) -> None:
        self.ops = ops
        self.waves = waves
        self.banks = Banks(machine)
        self.coalescer = Coalescer(machine)
        self.chunks = ChunkWriter(reader)
        self.private_start: int = _PRIVATE_START


class Log:
    """The records of one batch. `records.WaveLog` describes the methods that the engine calls."""

    def __init__(
        self, recorder: Recorder, grid: int, first_wave: int, waves: int, private_bytes: int
    ) -> None:
        self.owner: object = None
        self.grid = grid
        self.first_wave = first_wave  # the index in the grid of row 0
        self.waves = waves
        self.histories: dict[int, WaveHistory] = {}
        self.number = 0  # its place among the dispatcher's logs
        self.next_log = -1  # of the same grid
        self.is_watched = False
        self.unfinished: int = waves
        self._published_steps = ints(waves, 0)
        self._published_ends = ints(waves, -1)
        self._resident = ints(waves, -1)  # each row's wave number
        self._issued_steps = ints(waves, -1)  # of those that are not resident
        self._ordered_cycles = ints(waves, 0)  # when each last issued an ordered instruction

        self._recorder = recorder
        self._private_bytes = private_bytes
        self._executed_steps = ints(waves, 0)
        self._last_steps = ints(waves, -1)  # how many each has in all, once it has ended
        self._heads = ints(waves, -1)  # the first cell
        self._tails = ints(waves, -1)  # the cell to write next
        self._chunks = 0
        self._is_withheld = False
        self._chunks_freed = 0  # when it was withheld

    def withhold(self) -> None:
        """Until `publish`, timing sees no further record, and the engine no further issue."""
        self._is_withheld = True
        self._chunks_freed = self._recorder.chunks.reader.freed[self.number]

    def publish(self) -> None:
        self._is_withheld = False
        for row in range(self.waves):
            self._count_steps(row, 0)

    def executed(self, rows: Rows, count: int) -> None:
        numbers: Ints = ints_of(rows)
        for i in range(len(numbers)):
            self._count_steps(self._checked(numbers[i]), count)

    def executed_one(self, row: int, count: int) -> None:
        self._count_steps(self._checked(row), count)

    def jumped(self, rows: Rows, pc: int, ahead: int, targets: NDArray[np.int64]) -> None:
        op: Op = self._recorder.ops[pc]
        numbers: Ints = ints_of(rows)
        places: Ints = ints_of(targets)
        if len(places) != len(numbers):
            raise ValueError("every wave needs a target")
        for i in range(len(numbers)):
            self._push_jump(self._checked(numbers[i]), op, ahead, places[i])

    def jumped_alike(self, rows: Rows, pc: int, ahead: int, target: int) -> None:
        op: Op = self._recorder.ops[pc]
        if target != op.usual_target or target == ENDED:
            numbers: Ints = ints_of(rows)
            for i in range(len(numbers)):
                self._push_jump(self._checked(numbers[i]), op, ahead, target)

    def jumped_one(self, row: int, pc: int, ahead: int, target: int) -> None:
        self._push_jump(self._checked(row), self._recorder.ops[pc], ahead, target)

    def accessed(
        self,
        rows: Rows,
        pc: int,
        base: int,
        offsets: NDArray[np.uint32],
        active: NDArray[np.uint64],
    ) -> None:
        op: Op = self._recorder.ops[pc]
        numbers: Ints = ints_of(rows)
        flat: Offsets = offsets_of(offsets)
        lanes: Masks = masks_of(active)
        columns: int = offsets.shape[1]
        if not len(numbers) == len(lanes) == len(offsets):
            raise ValueError("every wave needs its offsets and its mask")
        for i in range(len(numbers)):
            row = self._checked(numbers[i])
            start = i * columns
            same_lanes: bool = i > 0 and lanes[i] == lanes[i - 1]
            if not (same_lanes and self._reuse(op, flat, start, columns, lanes[i])):
                self._coalesce(row, op, flat, start, columns, base, lanes[i])
            self._push_access(row, op)

    def accessed_again(
        self,
        rows: Rows,
        pc: int,
        base: int,
        offsets: NDArray[np.uint32],
        active: NDArray[np.uint64],
        notes: dict[object, Ints],
    ) -> None:
        op: Op = self._recorder.ops[pc]
        if op.kind != SHARED:
            self.accessed(rows, pc, base, offsets, active)
            return
        # Moving every lane by whole words changes the banks, but not who shares one.
        key = (base & 3, op.is_load, op.is_atomic)
        numbers: Ints = ints_of(rows)
        passes: Ints
        if key not in notes:
            self.accessed(rows, pc, base, offsets, active)
            passes = notes[key] = ints(len(numbers), 0)
            for i in range(len(numbers)):
                passes[i] = self._recorder.chunks.cells[self._tails[numbers[i]] - 1]
            return
        passes = notes[key]
        if len(passes) != len(numbers):
            raise ValueError("the notes are of other waves")
        for i in range(len(numbers)):
            self._push(self._checked(numbers[i]), passes[i])

    def accessed_one(
        self, row: int, pc: int, base: int, offsets: NDArray[np.uint32], active: Mask
    ) -> None:
        flat: Offsets = offsets_of(offsets)
        op: Op = self._recorder.ops[pc]
        self._coalesce(self._checked(row), op, flat, 0, len(flat), base, active)
        self._push_access(row, op)

    def held_bytes(self) -> int:
        if not self._is_withheld:
            self._chunks_freed = self._recorder.chunks.reader.freed[self.number]
        return CHUNK_BYTES * (self._chunks - self._chunks_freed)

    def issued_at(self, row: int) -> int:
        return self._ordered_cycles[self._checked(row)]

    def issued_counts(self) -> NDArray[np.int64]:
        for row in range(self.waves):
            if self._resident[row] >= 0:
                self._issued_steps[row] = self._recorder.waves[self._resident[row]].steps
        return np.array(self._issued_steps, dtype=np.int64)

    @out_of_line
    def has_more_for(self, wave: Wave) -> bool:
        """Tells a wave how far its records now go, and says whether that is beyond its place."""
        wave.steps_logged = self._published_steps[wave.row]
        wave.records_end = self._published_ends[wave.row]
        if wave.next_record < 0 <= wave.records_end:
            wave.next_record = self._heads[wave.row]
        return wave.steps < wave.steps_logged

    @out_of_line
    def steps_known(self, row: int) -> int:
        return self._published_steps[row]

    @out_of_line
    def is_complete(self, row: int) -> bool:
        return self._published_steps[row] == self._last_steps[row]

    @out_of_line
    def note_start(self, wave: Wave) -> None:
        self._resident[wave.row] = wave.number

    @out_of_line
    def note_ordered(self, wave: Wave, now: int) -> None:
        self._ordered_cycles[wave.row] = now

    @out_of_line
    def note_done(self, wave: Wave) -> None:
        self._resident[wave.row] = -1
        self._issued_steps[wave.row] = wave.steps
        self.unfinished -= 1

    def _checked(self, row: int) -> int:
        if not 0 <= row < self.waves:
            raise IndexError("the log has no such row")
        return row

    def _count_steps(self, row: int, count: int) -> None:
        self._executed_steps[row] += count
        if not self._is_withheld:
            self._published_steps[row] = self._executed_steps[row]
            self._published_ends[row] = self._tails[row]

    def _next_to_write(self, row: int, cell: int) -> int:
        if cell & LINK != LINK:
            return cell
        chunk = self._recorder.chunks.new_chunk()
        self._chunks += 1
        if cell < 0:
            self._heads[row] = chunk
        else:
            self._recorder.chunks.cells[cell] = chunk
        return chunk

    def _push(self, row: int, record: int) -> None:
        cell = self._next_to_write(row, self._tails[row])
        self._recorder.chunks.cells[cell] = record
        self._tails[row] = cell + 1

    def _push_jump(self, row: int, op: Op, ahead: int, target: int) -> None:
        if target == ENDED:
            self._last_steps[row] = self._executed_steps[row] + ahead + 1
        if op.usual_target == NEVER:
            op.usual_target = target
        elif target != op.usual_target:
            self._push(row, jump_record(self._executed_steps[row] + ahead, target))

    @out_of_line
    def _coalesce(
        self, row: int, op: Op, offsets: Offsets, start: int, columns: int, base: int, active: Mask
    ) -> None:
        if columns > MOST_COLUMNS:
            raise ValueError("an access has more columns than any instruction can")
        if op.kind == SHARED:
            self._recorder.banks.record(op, offsets, start, columns, base, active)
            return
        if op.is_private:
            base += self._recorder.private_start + (self.first_wave + row) * self._private_bytes
        self._recorder.coalescer.record(op, offsets, start, columns, base, active)

    def _reuse(self, op: Op, offsets: Offsets, start: int, columns: int, active: Mask) -> bool:
        """Most waves' addresses are their neighbour's, moved along: its record nearly fits."""
        if op.is_private or not active or lowest_bit(active) >= columns:
            return False
        at = start + lowest_bit(active)
        here: int = offsets[at]
        distance = here - offsets[at - columns]
        unit = 4 if op.kind == SHARED else self._recorder.coalescer.period
        if unit < NEVER and op.kind != SHARED and self._recorder.coalescer.strict:
            unit *= op.access_words  # its segments are that much longer
        if distance & (unit - 1) or not repeats_row(offsets, start, columns):
            return False
        if op.kind != SHARED:
            self._recorder.coalescer.move(distance)
        return True

    def _push_access(self, row: int, op: Op) -> None:
        if op.kind == SHARED:
            self._push(row, self._recorder.banks.entry)
            return
        cell = self._tails[row]
        for i in range(self._recorder.coalescer.length):
            cell = self._next_to_write(row, cell)
            self._recorder.chunks.cells[cell] = self._recorder.coalescer.entries[i]
            cell += 1
        self._tails[row] = cell
