"""Where records wait: a queue for each wave, in chunks of one array.

The engine's thread may write while timing's reads. Each has an object of its own, and in the array
they never meet, since the reader goes only as far as has been published.
"""

from collections.abc import Callable
from typing import Final

from simtasm.timing.model.native import (
    NEVER,
    Ints,
    in_python,
    ints,
    lengthen,
    out_of_line,
    prefetch,
)
from simtasm.timing.model.ops import Op
from simtasm.timing.model.wave import Wave

LINK: Final = 31  # the last cell of a chunk says where the next one begins
CHUNK_BYTES: Final = 256
ENDED: Final = -1  # `records.WAVE_ENDED`, where C can use it
_FIRST_CELLS: Final = 1024
_TARGET_BITS: Final = 20  # signed, with room for any PC below `limits.INSTRUCTIONS`


def jump_record(step: int, target: int) -> int:
    """It is negative, unlike the first record of an access."""
    return ~(step << _TARGET_BITS | target + (1 << (_TARGET_BITS - 1)))


class ChunkReader:
    def __init__(self) -> None:
        self.cells = ints(_FIRST_CELLS, 0)
        self.first_freed = -1  # a chain of chunks
        self.last_freed = -1
        self.freed = ints(0, 0)  # how many, for each log

    def take(self, wave: Wave) -> int:
        """The wave's oldest record."""
        cell = self._next_cell(wave)
        wave.next_record = cell + 1
        return self.cells[cell]

    def target(self, wave: Wave, op: Op) -> int:
        """Where the jump that a wave stands at sends it. `pass_jump` must follow its issue."""
        if op.usual_target == NEVER:
            raise ValueError("a jump was executed without its record")
        jump = self._jump_ahead(wave)
        if jump >> _TARGET_BITS != wave.steps:
            return op.usual_target
        return (jump & ((1 << _TARGET_BITS) - 1)) - (1 << (_TARGET_BITS - 1))

    def pass_jump(self, wave: Wave, op: Op, target: int) -> None:
        wave.next_record += target != op.usual_target

    def usual_steps(self, wave: Wave) -> int:
        """How many instructions come before an unusual jump, if no access comes first."""
        jump = self._jump_ahead(wave)
        return (jump >> _TARGET_BITS) - wave.steps if jump >= 0 else NEVER

    def take_many(self, wave: Wave, count: int, records: Ints) -> None:
        taken: int = 0
        while taken < count:
            cell = self._next_cell(wave)
            run = min(count - taken, LINK - (cell & LINK))
            for i in range(run):
                records[taken + i] = self.cells[cell + i]
            taken += run
            wave.next_record = cell + run

    def free_chunk(self, wave: Wave) -> None:
        """Frees the chunk that a wave has been reading."""
        self.cells[wave.next_record | LINK] = self.first_freed
        chunk = wave.next_record & ~LINK
        if self.first_freed < 0:
            self.last_freed = chunk
        self.first_freed = chunk
        self.freed[wave.log] += 1

    def _jump_ahead(self, wave: Wave) -> int:
        """The step and target in the wave's oldest record. Negative if that is not a jump's."""
        if wave.next_record == wave.records_end:
            return -1
        wave.next_record = self._next_cell(wave)
        return ~self.cells[wave.next_record]

    def _next_cell(self, wave: Wave) -> int:
        cell = wave.next_record
        if cell == wave.records_end or cell & LINK == LINK:
            return self._next_chunk(wave)
        return cell

    @out_of_line
    def _next_chunk(self, wave: Wave) -> int:
        if wave.next_record == wave.records_end:
            raise ValueError("an instruction was executed without its record")
        following = self.cells[wave.next_record]
        self.free_chunk(wave)
        for ahead in range(8, LINK + 9, 8):
            prefetch(self.cells, following + ahead)
        return following


class ChunkWriter:
    def __init__(self, reader: ChunkReader) -> None:
        self.reader = reader
        self.cells: Ints = reader.cells
        self.capacity: int = _FIRST_CELLS
        self.used = 0
        self.spare = -1  # a chain of chunks
        self.is_beside_reader = False  # which is then on another thread
        self.await_reader: Callable[[], None] | None = None

    def new_chunk(self) -> int:
        if self.spare < 0 and not self.is_beside_reader:
            self.take_back_freed()
        chunk = self.spare
        if chunk >= 0:
            self.spare = self.cells[chunk + LINK]
            prefetch(self.cells, self.spare + LINK)
            return chunk
        if self.used == self.capacity:
            self.reserve(min(self.capacity, 1 << 17))
        self.used += LINK + 1
        return self.used - LINK - 1

    def take_back_freed(self) -> None:
        if self.reader.first_freed >= 0:
            self.cells[self.reader.last_freed + LINK] = self.spare
            self.spare = self.reader.first_freed
            self.reader.first_freed = -1

    @in_python
    def reserve(self, cells: int) -> None:
        """Makes room for so many more. The array may move, so nobody may be reading it."""
        if self.used + cells > self.capacity:
            if self.await_reader is not None:
                self.await_reader()
            lengthen(self.cells, self.used + cells - self.capacity)
            self.capacity = self.used + cells
