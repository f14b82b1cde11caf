"""Waves that stand at one PC and execute together.

A cohort is a dictionary of cells (see cells.py), each fetched from the batch at its first use and
written back when the waves part. Values are replaced, never changed in place, so cells may share
them. Instructions are written once, against `Cohort`: a `Crowd` keeps masks in arrays, and a
`LoneWave` in Python ints, since one numpy call on a single mask is all overhead.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simtasm.engine import cells, lanes
from simtasm.engine.batch import Batch
from simtasm.engine.lanes import U32, Array, Mask

Target = int | NDArray[np.integer[Any]]  # where waves go next: one PC for all, or a PC for each

_ZERO = np.zeros((), U32)


class Cohort(dict[int, Any], ABC):
    __slots__ = (
        "_active",
        "_fetched",
        "active_count",
        "batch",
        "exec",
        "footprints",
        "frame",
        "full",
        "index",
        "pc",
        "rows",
        "shape",
        "size",
        "step_offset",
        "unreported",
    )

    exec: Mask
    active_count: int  # over all its waves
    full: bool  # every lane of every wave is active
    _active: Array | None

    def __init__(self, batch: Batch, rows: Array) -> None:
        self.batch = batch
        self.pc: int = batch.pc.item(rows.item(0))
        self.frame: int = batch.frame.item(rows.item(0))
        self.unreported = 0  # instructions executed that batch.steps does not hold yet
        self.step_offset = 0  # see Site.step_numbers
        self._fetched: dict[int, Any] = {}
        self._set_rows(rows)
        self.set_exec(self[cells.EXEC])

    def _set_rows(self, rows: Array) -> None:
        self.rows = rows
        self.size = len(rows)
        self.footprints: dict[object, Any] = {}  # see footprints.py
        # Its waves in any order, as the quickest index.
        is_whole = self.size == self.batch.size
        self.index = rows.item() if self.size == 1 else slice(None) if is_whole else rows
        self.shape = (self.size, self.batch.width)

    def _changed_cells(self) -> list[tuple[int, Any]]:
        fetched = self._fetched
        return [(key, value) for key, value in self.items() if value is not fetched.get(key)]

    @property
    def active(self) -> Array:
        """exec as [waves, width] booleans."""
        if self._active is None:
            self._active = self.unpack(self.exec)
        return self._active

    def spread(self, value: Array, columns: int = 0) -> Array:
        """A value with a row for each wave, and a column for each lane unless told otherwise."""
        shape = (self.size, columns) if columns else self.shape
        if value.shape == shape:
            return value
        spread = np.empty(shape, value.dtype)
        spread[...] = value
        return spread

    def write_lanes(self, key: int, value: Array) -> None:
        """Writes the active lanes of a vector register."""
        if not self.full:
            self[key] = self.blend(value.view(U32), self[key].view(U32))
        else:
            self[key] = value if value.shape == self.shape else self.spread(value)

    def close_block(self, first_cell: int) -> None:
        """Forgets a block's cells, so that they are not carried around."""
        for key in range(first_cell, first_cell + cells.BLOCK_CELLS):
            self.pop(key, None)
            self._fetched.pop(key, None)

    @abstractmethod
    def set_exec(self, mask: Mask) -> None: ...

    @abstractmethod
    def blend(self, active: Array, inactive: Array) -> Array:
        """One uint32 value in the active lanes and another in the rest."""

    @abstractmethod
    def only_active(self, value: Array) -> Array:
        """A uint32 value in the active lanes, and zero in the rest."""

    @abstractmethod
    def pack(self, truths: Array) -> Mask: ...

    @abstractmethod
    def unpack(self, mask: Mask) -> Array: ...

    @abstractmethod
    def mask_of(self, bits: Mask) -> Mask:
        """A mask that is the same in every wave, or is one already, in this cohort's form."""

    def each(self, bits: Mask) -> Array:
        """A mask or a target as a new array with one for each wave, even for a lone one."""
        return np.full(self.size, bits, np.uint64)

    @abstractmethod
    def from_each(self, bits: Array) -> Mask: ...

    @abstractmethod
    def count(self, truth: Any) -> int:
        """In how many waves a mask is not empty, or a test on masks holds."""

    @abstractmethod
    def choose(self, truth: Any, if_true: Target, if_false: Target) -> Target: ...

    @abstractmethod
    def record_access(self, pc: int, base: int, offsets: Array, active: Mask) -> None: ...

    @abstractmethod
    def record_jump(self, pc: int, target: Target) -> None:
        """Of the latest instruction that `unreported` counts."""

    @abstractmethod
    def report_steps(self) -> None: ...

    @abstractmethod
    def write_back(self) -> None: ...

    def park(self, status: int) -> None:
        """Leaves the waves in the batch, at `pc`."""
        batch, rows = self.batch, self.index
        self.report_steps()
        batch.pc[rows], batch.frame[rows], batch.status[rows] = self.pc, self.frame, status


class Crowd(Cohort):
    """Several waves. A scalar that they all agree on has the shape [1, 1]."""

    __slots__ = ("_selector",)

    _selector: Array | None

    def __missing__(self, key: int) -> Array:
        value = self.batch.cell(key).take(self.rows, axis=0)
        is_scalar = value.ndim == 2 and value.shape != self.shape
        if is_scalar and not np.count_nonzero(value != value.item(0)):
            value = value[:1]  # numpy broadcasts one value far faster than a column
        self[key] = self._fetched[key] = value
        return value

    def set_exec(self, mask: Mask) -> None:
        self.exec = self[cells.EXEC] = mask
        self.active_count = int(np.add.reduce(np.bitwise_count(mask), dtype=np.int64))
        self.full = self.active_count == self.size * self.batch.width
        self._active = self._selector = None

    def blend(self, active: Array, inactive: Array) -> Array:
        # Unlike np.where, this takes the same time however ragged the mask is.
        blended = self.spread(active ^ inactive)
        blended &= self._ones_where_active()
        blended ^= inactive
        return blended

    def only_active(self, value: Array) -> Array:
        kept: Array = value & self._ones_where_active()
        return kept

    def _ones_where_active(self) -> Array:
        if self._selector is None:
            self._selector = np.negative(self.active.view(np.int8)).astype(np.int32).view(U32)
        return self._selector

    def pack(self, truths: Array) -> Mask:
        return lanes.pack(self.spread(truths))

    def unpack(self, mask: Mask) -> Array:
        return lanes.unpack(self.mask_of(mask), self.batch.width)

    def mask_of(self, bits: Mask) -> Array:
        return np.full(self.size, bits, np.uint64) if isinstance(bits, int) else bits

    def from_each(self, bits: Array) -> Mask:
        return bits

    def count(self, truth: Any) -> int:
        return int(np.count_nonzero(truth))

    def choose(self, truth: Any, if_true: Target, if_false: Target) -> Target:
        holds = np.count_nonzero(truth)
        if holds == truth.size:
            return if_true
        return np.where(truth.ravel(), if_true, if_false) if holds else if_false

    def record_access(self, pc: int, base: int, offsets: Array, active: Mask) -> None:
        if self.batch.log is not None:
            self.batch.log.accessed(self.rows, pc, base, offsets, self.mask_of(active))

    def record_jump(self, pc: int, target: Target) -> None:
        if (log := self.batch.log) is None:
            return
        if isinstance(target, int):
            log.jumped_alike(self.rows, pc, self.unreported - 1, target)
        else:
            log.jumped(self.rows, pc, self.unreported - 1, np.full(self.size, target, np.int64))

    def report_steps(self) -> None:
        if not self.unreported:
            return
        self.batch.steps[self.index] += self.unreported
        if self.batch.log is not None:
            self.batch.log.executed(self.rows, self.unreported)
        self.unreported = 0

    def write_back(self) -> None:
        for key, value in self._changed_cells():
            self.batch.cell(key).view(value.dtype)[self.rows] = value

    def keep(self, staying: Array) -> None:
        """Carries on with some of the waves, and writes the others' cells back."""
        stay, leave = staying.nonzero()[0], (~staying).nonzero()[0]
        leaving_rows = self.rows[leave]
        changed = self._changed_cells()
        self.clear()
        self._fetched.clear()
        for key, value in changed:
            uniform = len(value) == 1
            cell = self.batch.cell(key).view(value.dtype)
            cell[leaving_rows] = value if uniform else value.take(leave, axis=0)
            self[key] = value if uniform else value.take(stay, axis=0)
        self._set_rows(self.rows[stay])
        self.set_exec(self[cells.EXEC])


class LoneWave(Cohort):
    __slots__ = ("row",)

    exec: int

    def __init__(self, batch: Batch, rows: Array) -> None:
        self.row: int = rows.item()
        super().__init__(batch, rows)

    def __missing__(self, key: int) -> Any:
        cell, row = self.batch.cell(key), self.row
        value = cell.item(row) if key >= cells.MASKS else cell[row : row + 1].copy()
        self[key] = self._fetched[key] = value
        return value

    def set_exec(self, mask: Mask) -> None:
        assert isinstance(mask, int)
        self.exec = self[cells.EXEC] = mask
        self.active_count = mask.bit_count()
        self.full = mask == self.batch.every_lane
        self._active = None

    def blend(self, active: Array, inactive: Array) -> Array:
        return np.where(self.active, active, inactive)

    def only_active(self, value: Array) -> Array:
        return np.where(self.active, value, _ZERO)

    def pack(self, truths: Array) -> Mask:
        return lanes.pack_one(self.spread(truths).tobytes())

    def unpack(self, mask: Mask) -> Array:
        return lanes.unpack_one(int(mask), self.batch.width)

    def mask_of(self, bits: Mask) -> Mask:
        return bits

    def from_each(self, bits: Array) -> Mask:
        return int(bits.item())

    def count(self, truth: Any) -> int:
        return 1 if truth else 0

    def choose(self, truth: Any, if_true: Target, if_false: Target) -> Target:
        return if_true if truth else if_false

    def record_access(self, pc: int, base: int, offsets: Array, active: Mask) -> None:
        if self.batch.log is not None:
            self.batch.log.accessed_one(self.row, pc, base, offsets, int(active))

    def record_jump(self, pc: int, target: Target) -> None:
        if self.batch.log is not None:
            self.batch.log.jumped_one(self.row, pc, self.unreported - 1, int(target))

    def report_steps(self) -> None:
        self.batch.steps[self.row] += self.unreported
        if self.batch.log is not None:
            self.batch.log.executed_one(self.row, self.unreported)
        self.unreported = 0

    def write_back(self) -> None:
        for key, value in self._changed_cells():
            self.batch.cell(key)[self.row] = value if key >= cells.MASKS else value.view(U32)
            self._fetched[key] = value  # or a later change back to the old value would be missed


def lone_wave(batch: Batch, row: int) -> LoneWave:
    wave = batch.lone_waves.get(row)
    if not isinstance(wave, LoneWave):
        wave = batch.lone_waves[row] = LoneWave(batch, batch.rows[row : row + 1])
    wave.pc = batch.pc.item(row)
    wave.frame = batch.frame.item(row)
    return wave


def gather(batch: Batch, rows: Array) -> Cohort:
    """Waves that stand at one PC, as a cohort. They keep the order of `rows`."""
    if len(rows) == 1:
        return lone_wave(batch, rows.item())
    for wave in batch.lone_waves.values():
        wave.write_back()
    batch.lone_waves.clear()
    return Crowd(batch, rows)
