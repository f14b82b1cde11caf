"""The access at hand of one core, from its record to what the core's own caches make of it."""

from simtasm.timing.model.cache import Cache
from simtasm.timing.model.chunks import ChunkReader
from simtasm.timing.model.coalescer import FIELD, MOST_COLUMNS
from simtasm.timing.model.native import Ints, count_bits, ints, out_of_line
from simtasm.timing.model.ops import Op
from simtasm.timing.model.wave import Wave


class Request:
    """`Coalescer` describes the header and the lines."""

    def __init__(self) -> None:
        self.is_taken = False  # and its instruction has yet to issue
        self.is_served = False  # by hits alone
        self.header = 0
        self.count = 0  # of lines
        self.fewest = 0  # the header's, as it was recorded
        self.hits = 0  # how many of the first lines have hit
        self.arrival = 0  # of the last of those
        self.lines = ints(MOST_COLUMNS, 0)

    def take(self, records: ChunkReader, wave: Wave, op: Op) -> None:
        self.is_taken = True
        self.is_served = False
        self.hits = self.arrival = 0
        self.header = records.take(wave)
        count = self.count = self.header & FIELD
        self.fewest = self.header >> 32 & FIELD
        step = 0 if op.is_atomic else self.header >> 48 << 16
        if not step:
            records.take_many(wave, count, self.lines)
            return
        entry = records.take(wave)
        for i in range(count):
            self.lines[i] = entry
            entry += step

    def try_hits(self, near: Cache, whole_lines: bool, now: int) -> int:
        """Gives the number of sectors that were served."""
        if not near.sets:
            return 0
        if whole_lines:
            self._widen(near.line_sectors)
        if near.used:
            self.hits = near.use_hits(self.lines, self.count, now)
        if self.hits:
            self.arrival = max(now + near.latency, near.last_arrival)
        self.is_served = self.hits == self.count
        if self.is_served:
            return self.header >> 16 & FIELD
        return count_sectors(self.lines, self.hits)

    @out_of_line
    def _widen(self, line_sectors: int) -> None:
        for i in range(self.count):
            self.lines[i] |= (1 << line_sectors) - 1
        fewest_lines = (self.fewest + line_sectors - 1) // line_sectors
        self.header = self.count | self.count * line_sectors << 16
        self.header |= fewest_lines * line_sectors << 32


def count_sectors(lines: Ints, count: int) -> int:
    sectors: int = 0
    for i in range(count):
        sectors += count_bits(lines[i] & FIELD)
    return sectors
