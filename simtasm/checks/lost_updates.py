"""Finds a store that writes back a stale value, where no two accesses conflict in the usual way:
all are volatile, or the stores agree and a barrier, `sync` or lockstep follows the loads."""

from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simtasm.analysis.ordering import reachable_objects
from simtasm.analysis.steering import find_steering
from simtasm.analysis.updates import Update, find_updates
from simtasm.checks.happens_before import HappensBefore
from simtasm.checks.ledger import Match
from simtasm.checks.stamps import WAVE_SHIFT
from simtasm.checks.touch import Entries, Layer, Touch
from simtasm.engine.access import Access
from simtasm.engine.batch import Batch
from simtasm.engine.code import Code
from simtasm.engine.lanes import U32, Array
from simtasm.engine.shifted import Shifted

_NOWHERE = 0xFFFFFFFF
_MOST_PENDING = 16  # loads under one tag


class Conflict(Enum):
    UNORDERED = auto()  # with another wave, or another independent lane
    COLLISION = auto()  # lanes of one store write different values
    LANES_UPDATE = auto()  # lanes of one store write back a word that they read together
    LOST = auto()  # a store writes back a word that another thread has changed since it was read
    NEARLY_LOST = auto()  # it was read after the other's change, but only by luck


class Loss(NamedTuple):
    conflict: Conflict
    match: Match  # the stores, with the writes that they undo
    load_pc: int


class _Load(NamedTuple):
    rows: Array
    active: Array | None
    start: int  # the object's address
    offsets: Shifted
    values: Array | None


class _Loaded:
    """What each lane of a batch last loaded under one tag: of a wide load, one word."""

    def __init__(self, batch: Batch, keeps_values: bool) -> None:
        self._addresses = np.full((batch.size, batch.width), _NOWHERE, U32)
        self._values = np.zeros((batch.size, batch.width), U32) if keeps_values else None
        self.pcs = np.zeros(batch.size, np.int64)
        self._pending: deque[_Load] = deque()  # few are ever asked for, so they are entered late
        self._pending_lanes = 0

    def note(self, access: Access) -> None:
        rows, pending = access.cohort.rows, self._pending
        if pending and pending[-1].rows is rows and pending[-1].active is access.active:
            self._pending_lanes -= pending.pop().offsets.origin.size
        self.pcs[rows] = access.pc
        values = None if self._values is None else _contents(access)
        start = access.storage.declared.address
        pending.append(_Load(rows, access.active, start, access.shifted_offsets(), values))
        self._pending_lanes += pending[-1].offsets.origin.size
        while len(pending) > _MOST_PENDING or self._pending_lanes > 2 * self._addresses.size:
            self._enter_oldest()

    def addresses_and_values(self, rows: Array) -> tuple[Array, Array | None]:
        while self._pending:
            self._enter_oldest()
        return self._addresses[rows], None if self._values is None else self._values[rows]

    def _enter_oldest(self) -> None:
        load = self._pending.popleft()
        self._pending_lanes -= load.offsets.origin.size
        _write(load, self._addresses, load.offsets.array + load.start)
        if self._values is not None and load.values is not None:
            _write(load, self._values, load.values)


class LostUpdates:
    def __init__(self, code: Code, order: HappensBefore) -> None:
        self._program = program = code.program
        self._order = order
        self._stores, self.loads = find_updates(program, code.structure, code.may_split)
        exposed = [
            (pc, update.tag)
            for pc, updates in self._stores.items()
            for update in updates
            if update.exposed
        ]
        self._exposed_tags = {tag for _, tag in exposed}
        self._exposed_objects = {
            number
            for pc, _ in exposed
            for number in reachable_objects(program, program.instructions[pc])
        }

    @cached_property
    def _may_wait(self) -> bool:
        """Whether waves can take turns by what they read from each other."""
        program, steering = self._program, find_steering(self._program)
        return any(
            not steering.objects.isdisjoint(reachable_objects(program, found))
            for found in program.instructions
            if found.opcode.synchronizes and found.destination
        )

    def loaded(self, access: Access) -> None:
        cohort, tag = access.cohort, self.loads[access.pc]
        parts: dict[int, _Loaded] = cohort.batch.shadows.setdefault((self, tag), {})
        if access.part not in parts:
            parts[access.part] = _Loaded(cohort.batch, tag in self._exposed_tags)
        parts[access.part].note(access)

    def wrote(self, access: Access, touch: Touch, shadow_size: int) -> list[Loss]:
        """Call it for every store, before it takes effect, and for every atomic that writes."""
        writers: Layer | None = None
        if access.storage.analysed_as in self._exposed_objects:
            writers = access.storage.shadows.setdefault(self, Layer())
            entries = _bare(touch)  # first, since it may add pages
            writers.fit(shadow_size if touch.pages is None else touch.pages.capacity, entries)
        losses: list[Loss] = []
        for update in self._stores.get(access.pc, ()):
            if update.exposed or touch.repeats:
                for record in access.cohort.batch.shadows.get((self, update.tag), {}).values():
                    losses += self._check(access, touch, update, record, writers)
        if writers is not None:
            writers.put(_bare(touch))
        return losses

    def _check(
        self, access: Access, touch: Touch, update: Update, record: _Loaded, writers: Layer | None
    ) -> Iterator[Loss]:
        assert access.values is not None
        cohort, storage = access.cohort, access.storage
        step = touch.units.shape[1] // access.columns  # a lane is judged by its first unit
        own = _bare(touch).where(slice(None, None, step))
        other = own._replace(stamps=np.zeros_like(own.stamps))
        if update.exposed and writers is not None:
            other = writers.get(own.slots)
        memory = found = access.of_active(_contents(access))
        stored = access.of_active(access.values) & (1 << 8 * access.size) - 1
        together = np.zeros(len(stored), bool)  # after another lane of this very store
        if touch.repeats:
            order = own.slots.argsort(kind="stable")
            meets = (own.slots[order[1:]] == own.slots[order[:-1]]).nonzero()[0]
            first, second = order[meets], order[meets + 1]
            other, found = other._replace(pcs=other.pcs.copy()), found.copy()
            other.stamps[second], other.pcs[second] = own.stamps[first], access.pc
            found[second], together[second] = stored[first], True

        same_wave = other.stamps ^ own.stamps < 1 << WAVE_SHIFT
        clocks = self._order.clocks(cohort.batch)
        # Independent lanes are in step only within one store.
        same_thread = (other.stamps ^ own.stamps) & clocks.order.thread_bits == 0
        in_step = same_thread | same_wave & together
        suspect = together & same_wave & (stored == found)
        if update.exposed:
            suspect |= ~in_step & (other.stamps >= clocks.order.settled)
        if not np.count_nonzero(suspect):
            return
        addresses = access.offsets + storage.declared.address
        loaded_from, values = record.addresses_and_values(cohort.rows)
        suspect &= access.of_active(loaded_from == addresses)
        loaded = memory if values is None else access.of_active(values)
        load_pcs = access.of_active(cohort.spread(record.pcs[cohort.rows, None]))
        agrees, stale = stored == found, found != loaded
        is_volatile = self._program.instructions[access.pc].opcode.synchronizes
        # Stores that disagree race anyway, unless they are volatile and not in step.
        harmful = np.where(agrees, update.accumulates, ~in_step & is_volatile)

        for pc in np.unique(load_pcs[suspect]).tolist():
            load, chosen = self._program.instructions[pc], suspect & (load_pcs == pc)
            if load.opcode.space != storage.declared.space:
                continue
            if load.kind == "scalar":  # the wave makes one update, however many lanes store it
                chosen &= ~in_step
            # A lock around the store alone does not save a volatile load from before it.
            unguarded = load.opcode.synchronizes and update.accumulates
            apart = (chosen & ~in_step).nonzero()[0]
            chosen[apart] = ~self._order.precedes(
                clocks, other.stamps[apart], own.stamps[apart], by_fences=not unguarded
            )
            lost = chosen & stale & harmful
            kinds = {Conflict.LANES_UPDATE: lost & in_step, Conflict.LOST: lost & ~in_step}
            lucky = chosen & ~stale & ~in_step & (stored != loaded)
            if unguarded and is_volatile and np.count_nonzero(lucky) and not self._may_wait:
                kinds[Conflict.NEARLY_LOST] = lucky
            for conflict, lanes in kinds.items():
                if len(later := lanes.nonzero()[0]):
                    yield Loss(conflict, Match(later * step, other.where(later)), pc)


def _bare(touch: Touch) -> Entries:
    return touch.entries._replace(values=touch.entries.values[:0])


def _contents(access: Access) -> Array:
    return access.contents().astype(U32, copy=False)


def _write(load: _Load, table: Array, values: Array) -> None:
    """Sets the load's active lanes."""
    if load.active is not None:
        kept = table[load.rows]
        np.copyto(kept, values, where=load.active)
        values = kept
    table[load.rows] = values
