"""Accesses as the race check holds them. Its *unit* is the smallest `ld`, `st` or `atom`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from simtasm.checks.stamps import BLOCK, ONCE, WAVE_SHIFT
from simtasm.engine.lanes import U32, Array
from simtasm.engine.pages import Pages, grown
from simtasm.engine.shifted import Shifted

_NO_VALUES = np.zeros(0, U32)
_WIDEST_SPAN = 1 << 22  # in units, of a load that is searched for repeats


class Entries(NamedTuple):
    """Accesses of one unit each, as flat arrays."""

    slots: Array  # where the units are in the shadow
    stamps: Array
    pcs: Array
    values: Array  # empty unless these are stores

    def where(self, chosen: Array | slice) -> "Entries":
        if not isinstance(chosen, slice) and chosen.dtype == bool:
            chosen = chosen.nonzero()[0]  # once, and not for each array
        values = self.values[chosen] if len(self.values) else _NO_VALUES
        return Entries(self.slots[chosen], self.stamps[chosen], self.pcs[chosen], values)


def joined(parts: Sequence[Entries]) -> Entries:
    return parts[0] if len(parts) == 1 else Entries(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(eq=False, repr=False)
class Touch:
    """One instruction's accesses. Flat arrays cover its active columns, and are made if needed."""

    pc: Array  # as an array, for its type
    pages: Pages | None  # None where a unit is its own slot
    places: Shifted  # its units, as [waves, columns]
    active: Array | None
    stamps: Array  # for each wave
    lanes: Array  # for each column
    values: Array | None  # of a store
    _slots: Array | None = None
    _entries: Entries | None = None
    _repeats: bool | None = None
    _span: range | None = None

    @property
    def units(self) -> Array:
        return self.places.array

    @property
    def size(self) -> int:
        return self.places.origin.size

    @property
    def is_light(self) -> bool:
        """Whether it is a load that need hold no array of its own but its waves' stamps."""
        return bool(self.places.shift) and self.values is None

    def lighten(self) -> None:
        self.places.forget()
        self._slots = self._entries = None

    def flat(self, array: Array) -> Array:
        """An array that broadcasts to [waves, columns], for the active ones."""
        if array.shape != self.places.origin.shape:
            array, narrow = np.empty(self.places.origin.shape, array.dtype), array
            array[...] = narrow
        return array.ravel() if self.active is None else array[self.active]

    def retraces(self, last: "Touch") -> bool:
        """Whether the same lanes touch the same units. If so, the two share what they can."""
        mine, theirs = self.places, last.places
        if (
            mine.last != theirs.last
            or mine.origin.shape != theirs.origin.shape
            or (mine.origin is theirs.origin and mine.shift != theirs.shift)
            or (self.active is None) != (last.active is None)
            or np.count_nonzero(self.stamps ^ last.stamps >= 1 << WAVE_SHIFT)
            or (
                mine.origin is not theirs.origin
                and np.count_nonzero(mine.array != theirs.work_out())
            )
            or (self.active is not last.active and np.count_nonzero(self.active != last.active))
        ):
            return False
        self.places, self._slots, self._repeats = theirs, last._slots, last._repeats
        self._span = last._span
        return True

    def without_values(self) -> "Touch":
        return Touch(self.pc, self.pages, self.places, self.active, self.stamps, self.lanes, None)

    def made_once(self) -> "Touch":
        """Of a scalar access that has been spread over the lanes: one for each wave again."""
        parts = self._units_of_a_lane
        active = self.active
        if active is not None:
            active = np.count_nonzero(active, axis=1, keepdims=True).repeat(parts, axis=1) > 0
        units, lanes = self.units[:, :parts].copy(), np.full(parts, ONCE)
        return Touch(self.pc, self.pages, Shifted(units), active, self.stamps, lanes, None)

    @property
    def _units_of_a_lane(self) -> int:
        return int(self.lanes.searchsorted(self.lanes.item(0), "right"))

    @property
    def slots(self) -> Array:
        if self._slots is None:
            units = self.flat(self.units)
            self._slots = units if self.pages is None else self.pages.slots(units)
        return self._slots

    @property
    def span(self) -> range:
        """From its lowest unit to its highest."""
        if self._span is None:
            units = self.flat(self.places.work_out())
            self._span = range(units.item(units.argmin()), units.item(units.argmax()) + 1)
        return self._span

    @property
    def entries(self) -> Entries:
        if self._entries is None:
            stamps = self.flat(self.stamps[:, None] | self.lanes)
            values = _NO_VALUES if self.values is None else self.flat(self.values)
            pcs = np.empty(len(stamps), self.pc.dtype)
            pcs.fill(self.pc)
            self._entries = Entries(self.slots, stamps, pcs, values)
        return self._entries

    def outer_entries(self) -> Entries | None:
        """Of a load, the entries of the first and the last lane on each unit, if it has many.

        They stand for those between, in a grid that only barriers order.
        """
        origin, notes = self.places.origin, self.places.notes
        if Touch not in notes:
            notes[Touch] = self._outer_lanes()
        if notes[Touch] is None:
            return None
        waves, columns = notes[Touch]
        units = origin[waves, columns] + self.places.shift
        slots = units if self.pages is None else self.pages.slots(units)
        stamps = self.stamps[waves] | self.lanes[columns]
        return Entries(slots, stamps, np.full(len(slots), self.pc), _NO_VALUES)

    def _outer_lanes(self) -> tuple[Array, Array] | None:
        units = self.flat(self.places.origin)
        if ascending(units) or not ascending(self.stamps):
            return None
        units = units - units.item(units.argmin())
        if (span := units.item(units.argmax()) + 1) > _WIDEST_SPAN:
            return None
        lanes, winners = np.arange(len(units), dtype=np.int32), np.empty(span, np.int32)
        winners[units] = lanes  # numpy assigns in order
        is_outer = winners.take(units) == lanes
        distinct = units[is_outer]
        if 4 * len(distinct) > len(units):
            return None
        winners[units[::-1].copy()] = lanes[::-1].copy()
        is_outer[winners.take(distinct)] = True
        outer = is_outer.nonzero()[0]
        outer = outer if self.active is None else np.flatnonzero(self.active)[outer]
        return np.divmod(outer, len(self.lanes))

    def entries_in_blocks(self) -> Entries:
        """Its entries, with one for each block of lanes that do the same."""
        if self._repeats is False or not (levels := self._blocks()):
            return self.entries
        parts = self._units_of_a_lane
        stamps = self.stamps[:, None] | self.lanes[::parts]
        kept = np.ones(stamps.shape, bool)
        for level, blocks in enumerate(levels):
            half, end = 1 << level, blocks.shape[1] << level + 1
            kept[:, half : end : 2 * half] &= ~blocks
            stamps[:, : end : 2 * half] |= blocks * (BLOCK | half - 1)
        if parts > 1:
            kept, stamps = kept.repeat(parts, axis=1), stamps.repeat(parts, axis=1)
        if self.active is not None:
            kept &= self.active
        units = self.units[kept]
        slots = units if self.pages is None else self.pages.slots(units)
        values = _NO_VALUES if self.values is None else self.values[kept]
        return Entries(slots, stamps[kept], np.full(len(slots), self.pc), values)

    def _blocks(self) -> list[Array]:
        """For blocks of 2, 4, 8 and so on, while there are any: which do the same in every lane."""
        shape = (len(self.units), -1, self._units_of_a_lane)
        alike = [self.units.reshape(shape)[:, :, :1]]
        alike += [] if self.values is None else [self.values.reshape(shape)]
        agree: Array | None = None if self.active is None else self.active.reshape(shape)[:, :, 0]
        levels: list[Array] = []
        while end := alike[0].shape[1] // 2 * 2:
            lows, highs = np.s_[:, :end:2], np.s_[:, 1:end:2]
            tests = [(each[lows] == each[highs]).all(axis=2) for each in alike]
            tests += [] if agree is None else [agree[lows], agree[highs]]
            agree = np.asarray(reduce(np.logical_and, tests))
            if not np.count_nonzero(agree):
                break
            levels.append(agree)
            alike = [each[lows] for each in alike]
        return levels

    @property
    def repeats(self) -> bool:
        """Whether two lanes meet on a unit."""
        if self._repeats is None:
            slots = self.slots
            self._repeats = not ascending(slots) and not ascending(np.sort(slots.astype(np.int32)))
        return self._repeats


class Layer:
    """One entry for each slot. A stamp of 0 is none."""

    def __init__(self) -> None:
        self.stamps = self.pcs = np.zeros(0, np.int64)
        self.values = _NO_VALUES

    def fit(self, capacity: int, like: Entries) -> "Layer":
        if len(self.stamps) < capacity:
            self.stamps = grown(self.stamps, capacity)
            self.pcs = grown(self.pcs.astype(like.pcs.dtype, copy=False), capacity)
            self.values = grown(self.values, capacity if len(like.values) else 0)
        return self

    def get(self, slots: Array, stamps: Array | None = None) -> Entries:
        """`stamps` are those of the slots, if the caller has them already."""
        values = self.values.take(slots) if len(self.values) else _NO_VALUES
        stamps = self.stamps.take(slots) if stamps is None else stamps
        return Entries(slots, stamps, self.pcs.take(slots), values)

    def put(self, entries: Entries) -> None:
        """Of several for one slot, the last stays."""
        self.stamps[entries.slots] = entries.stamps
        self.pcs[entries.slots] = entries.pcs
        if len(self.values):
            self.values[entries.slots] = entries.values


def ascending(array: Array) -> bool:
    return not np.count_nonzero(array[1:] <= array[:-1])


def run_starts(*keys: Array) -> Array:
    """Whether each place is the first, or differs from the one before in any key."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        if len(key):
            starts[1:] |= key[1:] != key[:-1]
    return starts
