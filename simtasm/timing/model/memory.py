"""Rule 8: the caches, DRAM and contended words behind the cores' ports."""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.coalescer import FIELD, MOST_COLUMNS, SECTORS_A_LINE
from simtasm.timing.model.grid import DRAM_BYTES, L1_HITS, L2_HITS, TEXTURE_HITS, Grid
from simtasm.timing.model.native import Ints, Mask, count_bits, ints, lowest_bit, out_of_line
from simtasm.timing.model.words import BusyWords

# The cells of a cached line. Two masks of sectors, and then when each sector arrives.
_PRESENT: Final = 0
_DIRTY: Final = 1
_ARRIVALS: Final = 2


class Cache:
    """A set, made on demand, is its lines' tags and then their cells.

    Tags stand in order of use, the latest first. Each holds a line's number, as records do, and
    in the lowest field the way that has its cells.
    """

    def __init__(self, machine: Machine, name: str) -> None:
        lines: int = machine[f"{name}.bytes"] // machine["line_bytes"]
        self.ways: int = min(machine[f"{name}.ways"], lines)
        self.sets: int = lines // self.ways if lines else 0
        self.latency: int = machine[f"{name}.latency"]
        self.hit_counter: int = {"l1": L1_HITS, "l2": L2_HITS, "texture": TEXTURE_HITS}[name]
        self.line_cells: int = _ARRIVALS + machine["line_bytes"] // machine["sector_bytes"]
        self.set_cells: int = self.ways * (1 + self.line_cells)
        self.sets_made = 0
        self.starts = ints(0, -1)
        self.capacity = 0
        self.used = 0
        self.cells = ints(0, 0)

    def touch(self, line: int) -> int:
        """The first cell of a line, which takes the oldest one's place if it is not there."""
        sets = self.sets
        index = line % sets if sets & (sets - 1) else line & (sets - 1)
        if index >= self.sets_made or self.starts[index] < 0:
            self._make_set(index)
        first = self.starts[index]
        end = first + self.ways
        tag = self.cells[first]
        later = first + 1
        while tag >> 16 != line and later < end:
            newer = tag
            tag = self.cells[later]
            self.cells[later] = newer
            later += 1
        self.cells[first] = line << 16 | tag & FIELD
        at = end + (tag & FIELD) * self.line_cells
        if tag >> 16 != line:
            self.cells[at + _PRESENT] = 0
            self.cells[at + _DIRTY] = 0
        return at

    def add_sectors(self, at: int, sectors: Mask) -> Mask:
        """Marks sectors of a line as present, and gives those that were not."""
        present: Mask = self.cells[at + _PRESENT]
        self.cells[at + _PRESENT] = present | sectors
        return sectors & ~present

    @out_of_line
    def _make_set(self, index: int) -> None:
        if index >= self.sets_made:
            made = min(self.sets, 2 * index + 64)
            self.starts.extend(ints(made - self.sets_made, -1))
            self.sets_made = made
        if self.used == self.capacity:
            growth = self.capacity + self.set_cells
            self.cells.extend(ints(growth, 0))
            self.capacity += growth
        self.starts[index] = self.used
        for way in range(self.ways):
            self.cells[self.used + way] = ~FIELD | way  # no line has a negative number
        self.used += self.set_cells


class Memory:
    """What the cores share: L2 and DRAM."""

    def __init__(self, machine: Machine) -> None:
        self.l2 = Cache(machine, "l2")
        self.dram_latency: int = machine["dram.latency"]
        self.sector_bytes: int = machine["sector_bytes"]
        self.atomic_cycles: int = machine["atomic.cycles"]
        # DRAM counts thousandths of a byte, so that its rate may be a fraction.
        sustained = machine["dram.bytes_per_cycle"] * machine["dram.efficiency"]
        self.dram_rate: int = round(1000 * sustained)
        self.sector_cycles: int = 1000 * self.sector_bytes // self.dram_rate
        self.sector_rest: int = 1000 * self.sector_bytes % self.dram_rate
        self.dram_cycle = 0  # the first cycle with room left
        self.dram_taken = 0  # of that cycle
        self.dram_served = 0  # when the latest sector is through
        self.arrivals = ints(MOST_COLUMNS * SECTORS_A_LINE, 0)  # of the latest access's sectors
        self.busy_words = BusyWords()

    def read(self, near: Cache, entry: int, grid: Grid, now: int) -> int:
        """When a line's sectors have all come, by way of a core's own cache."""
        line = entry >> 16
        sectors: Mask = entry & FIELD
        at = near.touch(line)
        missing = near.add_sectors(at, sectors)
        slowest: int = 0
        if missing:
            slowest = self._fetch(line, missing, near.cells, at + _ARRIVALS, grid, now)
        hits = sectors ^ missing
        while hits:
            grid.counters[near.hit_counter] += 1
            arrival = near.cells[at + _ARRIVALS + lowest_bit(hits)]
            slowest = max(slowest, arrival, now + near.latency)
            hits &= hits - 1
        return slowest

    def read_far(self, entry: int, position: int, grid: Grid, now: int) -> int:
        """The same, straight from L2. `position` is the line's among those of its access."""
        first = position * SECTORS_A_LINE
        return self._fetch(entry >> 16, entry & FIELD, self.arrivals, first, grid, now)

    def write(self, entry: int, grid: Grid, now: int) -> int:
        """When a store to a line's sectors completes."""
        sectors: Mask = entry & FIELD
        if self.l2.sets:
            at = self.l2.touch(entry >> 16)
            missing = self.l2.add_sectors(at, sectors)
            while missing:
                self.l2.cells[at + _ARRIVALS + lowest_bit(missing)] = now
                missing &= missing - 1
            dirty: Mask = self.l2.cells[at + _DIRTY]
            self.l2.cells[at + _DIRTY] = dirty | sectors
            sectors &= ~dirty
        for _ in range(count_bits(sectors)):
            self._serve(grid, now)
        return max(now + self.l2.latency, self.dram_served if sectors else 0)

    def update(self, entry: int, now: int) -> int:
        """When the last lane on one word of the latest access finishes its atomic."""
        arrival = self.arrivals[entry >> 16 & FIELD]
        cycles = (entry & FIELD) * self.atomic_cycles
        return self.busy_words.book(entry >> 32, arrival, cycles, now) + cycles - self.atomic_cycles

    def _fetch(
        self, line: int, sectors: Mask, arrivals: Ints, first: int, grid: Grid, now: int
    ) -> int:
        """Notes when each sector comes from L2 or DRAM in `arrivals`, and gives the latest."""
        l2: Cache = self.l2
        at = l2.touch(line) if l2.sets else -1
        missing = l2.add_sectors(at, sectors) if at >= 0 else sectors
        slowest: int = 0
        while sectors:
            sector = lowest_bit(sectors)
            sectors &= sectors - 1
            if missing >> sector & 1:
                started = self._serve(grid, now)
                arrival = max(started + self.dram_latency, self.dram_served)
                if at >= 0:
                    l2.cells[at + _ARRIVALS + sector] = arrival
            else:
                grid.counters[L2_HITS] += 1
                arrival = max(now + l2.latency, l2.cells[at + _ARRIVALS + sector])
            arrivals[first + sector] = arrival
            slowest = max(slowest, arrival)
        return slowest

    def _serve(self, grid: Grid, now: int) -> int:
        """Queues a sector for DRAM, and gives the cycle in which DRAM starts on it."""
        grid.counters[DRAM_BYTES] += self.sector_bytes
        started = max(self.dram_cycle, now)
        taken = self.sector_rest + (self.dram_taken if self.dram_cycle >= now else 0)
        carry: int = taken >= self.dram_rate
        self.dram_taken = taken - carry * self.dram_rate
        self.dram_cycle = started + self.sector_cycles + carry
        self.dram_served = self.dram_cycle + (self.dram_taken > 0)
        return started
