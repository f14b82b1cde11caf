"""A cache with least-recently-used replacement: which sectors it holds, and since when."""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.coalescer import FIELD, MOST_COLUMNS
from simtasm.timing.model.grid import CONSTANT_HITS, L1_HITS, L2_HITS, TEXTURE_HITS
from simtasm.timing.model.native import (
    Ints,
    in_python,
    ints,
    lowest_bit,
    out_of_line,
    prefetch,
)

# A slot's mask has the sectors present, then the dirty ones, then those seen to have arrived.
_DIRTY_SHIFT: Final = 16
ARRIVED_SHIFT: Final = 32


class Cache:
    """Sets are made on demand. Each is a run of *slots*, one for each of its ways."""

    def __init__(self, machine: Machine, name: str, size: int) -> None:
        self.size = size
        lines: int = size // machine["line_bytes"]
        self.ways: int = min(machine[f"{name}.ways"], lines)
        self.sets: int = lines // self.ways if lines else 0
        self.latency: int = machine[f"{name}.latency"]
        self.hit_counter: int = {
            "l1": L1_HITS,
            "l2": L2_HITS,
            "texture": TEXTURE_HITS,
            "constant": CONSTANT_HITS,
        }[name]
        self.line_sectors: int = machine["line_bytes"] // machine["sector_bytes"]
        # The usual near cache is made whole, so that a set needs no finding.
        self.is_small: bool = self.ways == 4 and self.sets in (1, 2, 4, 8, 16, 32, 64, 128, 256)
        self.sets_made = 0
        self.starts = ints(0, -1)  # each set's first slot
        self.capacity = 0
        self.used = 0
        self.clock = 0
        self.emptied_at = 0  # by that clock
        # For each slot:
        self.tags = ints(0, -1)  # the number of its line
        self.stamps = ints(0, 0)  # the clock at its latest use, above the slot's own lowest field
        self.masks = ints(0, 0)
        self.arrivals = ints(0, 0)  # of each sector
        # The slot in which a line was last seen, or another with the same hash: it spares a search.
        self.hints = ints(0, 0)
        self.hint_mask = -1
        # Of the lines that `use_hits` took:
        self.slots_hit = ints(MOST_COLUMNS, 0)  # the next record often has the same lines
        self.last_arrival = 0
        for index in range(self.sets if self.is_small else 0):
            self._make_set(index)

    @out_of_line
    def use_hits(self, lines: Ints, count: int, now: int) -> int:
        """Uses the first lines of a record for as long as they hit, and says how many did.

        Unlike `look_up`, this needs nothing of the other cores.
        """
        clock = self.clock
        self.last_arrival = 0
        taken: int = 0
        while taken < count:
            line = lines[taken] >> 16
            slot = self.slots_hit[taken]
            if self.tags[slot] != line:
                slot = self.slots_hit[taken] = self._likely_slot(line)
                if self.tags[slot] != line:
                    break
            awaited = lines[taken] & FIELD & ~(self.masks[slot] >> ARRIVED_SHIFT)
            if awaited:
                if awaited & ~self.masks[slot]:
                    break
                self._await_sectors(slot, awaited, now)
            clock += FIELD + 1
            self.stamps[slot] = clock | slot & FIELD
            taken += 1
        self.clock = clock
        return taken

    @out_of_line
    def look_up(self, lines: Ints, wanted: Ints, first: int, count: int, answers: Ints) -> None:
        """From `first` on, uses each line that has sectors `wanted`, and counts them as present.

        An answer is the sectors that were absent, and above them the cell of the line's first
        arrival. The caller fills in those arrivals, in the order of the lines.
        """
        if self.is_small:
            for i in range(first, count):
                if wanted[i] & FIELD:
                    line = lines[i] >> 16
                    slot = self._search(4 * (line & (self.sets - 1)), line, 4)
                    answers[i] = self._answer(slot, wanted[i] & FIELD)
            return
        if self.ways != 8:
            for i in range(first, count):
                if wanted[i] & FIELD:
                    answers[i] = self._answer(self._use(lines[i] >> 16), wanted[i] & FIELD)
            return
        # The host fetches all the sets at once, and the C compiler unrolls their searches.
        for i in range(first, count):
            if wanted[i] & FIELD:
                answers[i] = self._find_set(lines[i] >> 16)
                prefetch(self.tags, answers[i])
                prefetch(self.stamps, answers[i])
                prefetch(self.masks, answers[i])
        for i in range(first, count):
            if wanted[i] & FIELD:
                line = lines[i] >> 16
                slot = self._search(answers[i], line, 8)
                answers[i] = self._answer(slot, wanted[i] & FIELD)
                prefetch(self.arrivals, answers[i] >> 16)

    def write(self, entry: int, now: int) -> int:
        """Makes a line's sectors present and dirty, and gives those that were not dirty."""
        slot = self._use(entry >> 16)
        sectors = entry & FIELD
        held = self.masks[slot]
        self.masks[slot] = held | sectors | sectors << _DIRTY_SHIFT
        absent = sectors & ~held
        while absent:
            self.arrivals[slot * self.line_sectors + lowest_bit(absent)] = now
            absent &= absent - 1
        return sectors & ~(held >> _DIRTY_SHIFT)

    @out_of_line
    def empty(self) -> None:
        if self.clock > self.emptied_at:
            for slot in range(self.used):
                self.tags[slot] = -1
        self.emptied_at = self.clock

    @out_of_line
    def put(self, line: int, mask: int) -> None:
        """Uses a line, and gives it this mask."""
        slot = self._use(line)
        self.masks[slot] = mask

    @out_of_line
    def are_recent(self, lines: Ints, wanted: Ints, count: int) -> bool:
        """Whether each line that has sectors `wanted` is in the later used half of its set."""
        for i in range(count):
            if wanted[i] & FIELD:
                first = self._find_set(lines[i] >> 16)
                stamp: int = -1
                for slot in range(first, first + self.ways):
                    stamp = self.stamps[slot] if self.tags[slot] == lines[i] >> 16 else stamp
                later: int = 0
                for slot in range(first, first + self.ways):
                    later += self.stamps[slot] > stamp
                if later >= self.ways // 2:
                    return False
        return True

    def _await_sectors(self, slot: int, sectors: int, now: int) -> None:
        arrival: int = 0
        left = sectors
        while left:
            arrival = max(arrival, self.arrivals[slot * self.line_sectors + lowest_bit(left)])
            left &= left - 1
        self.masks[slot] |= sectors * (arrival <= now) << ARRIVED_SHIFT
        self.last_arrival = max(self.last_arrival, arrival)

    def _answer(self, slot: int, sectors: int) -> int:
        held = self.masks[slot]
        self.masks[slot] = held | sectors
        return slot * self.line_sectors << 16 | sectors & ~held

    def _likely_slot(self, line: int) -> int:
        if not self.is_small:
            return self.hints[self._hash(line)]
        first = 4 * (line & (self.sets - 1))
        way: int = 0
        for other in range(1, 4):
            way += other * (self.tags[first + other] == line)  # no branch
        return first + way

    def _use(self, line: int) -> int:
        """The slot of a line, which takes the oldest one's place if it is not in the set."""
        if self.used:
            slot = self.hints[self._hash(line)]
            if self.tags[slot] == line:
                self._stamp(slot)
                return slot
        return self._search_and_hint(line)

    @out_of_line
    def _search_and_hint(self, line: int) -> int:
        first = self._find_set(line)
        slot = (
            self._search(first, line, 8) if self.ways == 8 else self._search(first, line, self.ways)
        )
        self.hints[self._hash(line)] = slot
        return slot

    def _hash(self, line: int) -> int:
        return (line ^ line >> 11) & self.hint_mask

    def _search(self, first: int, line: int, ways: int) -> int:
        """The same as `_use`, with no branch that depends on where the line is."""
        lowest = self.stamps[first]
        for way in range(ways):
            is_there: int = self.tags[first + way] == line
            lowest = min(lowest, self.stamps[first + way] - (is_there << 62))  # below any other
        slot = first + ((lowest - first) & FIELD)  # a stamp ends in the low bits of its slot
        self.masks[slot] &= lowest >> 63  # all ones if the line was there
        self.tags[slot] = line
        self._stamp(slot)
        return slot

    def _stamp(self, slot: int) -> None:
        self.clock += FIELD + 1
        self.stamps[slot] = self.clock | slot & FIELD

    def _find_set(self, line: int) -> int:
        sets = self.sets
        index = line % sets if sets & (sets - 1) else line & (sets - 1)
        if index >= self.sets_made or self.starts[index] < 0:
            self._make_set(index)
        return self.starts[index]

    @out_of_line
    def _make_set(self, index: int) -> None:
        if index >= self.sets_made or self.used == self.capacity:
            self._grow(index)
        self.starts[index] = self.used
        for slot in range(self.used, self.used + self.ways):
            self.stamps[slot] = slot & FIELD
        self.used += self.ways

    @in_python
    def _grow(self, index: int) -> None:
        if index >= self.sets_made:
            made = min(self.sets, 2 * index + 1024)
            self.starts.extend(ints(made - self.sets_made, -1))
            self.sets_made = made
        if self.used == self.capacity:
            growth = min(3 * self.capacity + 16 * self.ways, self.sets * self.ways - self.capacity)
            self.tags.extend(ints(growth, -1))
            self.stamps.extend(ints(growth, 0))
            self.masks.extend(ints(growth, 0))
            self.arrivals.extend(ints(growth * self.line_sectors, 0))
            self.capacity += growth
            while self.hint_mask < self.capacity:
                self.hint_mask = max(2 * self.hint_mask + 1, 1)
            self.hints = ints(self.hint_mask + 1, 0)
