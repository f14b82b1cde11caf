"""What an idle machine keeps from earlier launches, so that a repeat of one can be passed over.

By rule 9 a wave is done only when its sectors have arrived, DRAM has served it and the pipes that
it held are free. The last launch's end frees all room, the next one's start begins a period of
DRAM, and under either policy an empty scheduler starts with its oldest wave. So all that can tell
on a later launch is what `Lasting.read` gives.
"""

from typing import Final

import numpy as np

from simtasm.timing.model.cache import ARRIVED_SHIFT, Cache
from simtasm.timing.model.core import Core
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.grid import COUNTER_COUNT, Grid
from simtasm.timing.model.memory import Memory
from simtasm.timing.model.native import NEVER, Ints, bit, in_python, ints_of
from simtasm.timing.model.ops import STATE_COUNT, Op
from simtasm.timing.model.words import BusyWords
from simtasm.timing.results import Leftovers, Tallies

# The columns of `Tallies`, after the states.
_REQUESTS: Final = 9
_TRANSFERS: Final = 10
_FEWEST_TRANSFERS: Final = 11
_WAITS: Final = 12  # and one further for each access's PC


class Lasting:
    def __init__(self, dispatcher: Dispatcher, memory: Memory) -> None:
        self.dispatcher = dispatcher
        self.memory = memory
        self.held: tuple[tuple[int, bytes], ...] = ()  # by each cache
        self.held_since = -1  # how many waves had been dispatched when that was true

    @in_python
    def read(self, now: int) -> Leftovers:
        if self.held_since != self.dispatcher.dispatched:
            self.held = tuple([_lines_held(each) for each in self._caches()])
            self.held_since = self.dispatcher.dispatched
        cores = []
        core: Core
        for core in self.dispatcher.cores:
            cores.append((core.first_for_port, max(core.next_pass - now, 0)))
        words: BusyWords = self.memory.busy_words
        busy = []
        for place in range(words.places):
            if words.cells[2 * place + 1] > now:
                busy.append((words.cells[2 * place], words.cells[2 * place + 1] - now))
        l2_queue = max(self.memory.l2_booked - now * self.memory.l2_rate, 0)
        return Leftovers(l2_queue, cores, sorted(busy), self.held)

    @in_python
    def write(self, left: Leftovers, now: int) -> None:
        """Call `read` first. No core has been added since `left` was read."""
        self.memory.l2_booked = now * self.memory.l2_rate + left.l2_queue
        for word, cycles in left.busy_words:
            self.memory.busy_words.book(word, now + cycles, 0, now)
        for number in range(self.dispatcher.core_count):
            core: Core = self.dispatcher.cores[number]
            core.first_for_port = left.cores[number][0]
            core.next_pass = now + left.cores[number][1]
            if core.l1.size != left.caches[3 * number][0]:
                self.dispatcher.resize_l1(core, left.caches[3 * number][0])
        for cache, before, after in zip(self._caches(), self.held, left.caches, strict=True):
            if before != after:
                _hold_lines(cache, after[1])
        self.held = left.caches

    @in_python
    def pass_over(self, grid: Grid, earlier: Grid) -> None:
        """Takes the only waiting grid out of the line, with the figures of an earlier one."""
        self.dispatcher.first_waiting += 1
        self.dispatcher.unfinished -= 1
        self.dispatcher.next_try = NEVER
        grid.groups_logged = grid.groups_dispatched = grid.groups_done = grid.groups
        grid.start = earlier.start + grid.due - earlier.due
        grid.end = earlier.end + grid.due - earlier.due
        grid.wave_cycles = earlier.wave_cycles
        grid.bundles = earlier.bundles
        grid.slots_used = earlier.slots_used
        for state in range(STATE_COUNT):
            grid.states[state] = earlier.states[state]
        for counter in range(COUNTER_COUNT):
            grid.counters[counter] = earlier.counters[counter]

    @in_python
    def tallies(self) -> Tallies:
        found = Tallies()
        op: Op
        for op in self.dispatcher.ops:
            counts = [op.states[state] for state in range(STATE_COUNT)]
            counts += [op.requests, op.transfers, op.fewest_transfers]
            for column, count in enumerate(counts):
                if count:
                    found[op.pc, column] = count
            for at in range(0, op.wait_cells, 2):
                found[op.pc, _WAITS + op.waits[at]] = op.waits[at + 1]
        return found

    @in_python
    def add_tallies(self, tallies: Tallies) -> None:
        column: int
        count: int
        for (pc, column), count in tallies.items():
            op: Op = self.dispatcher.ops[pc]
            if column < STATE_COUNT:
                op.states[column] += count
            elif column >= _WAITS:
                op.blame(column - _WAITS, count)
            op.requests += count * (column == _REQUESTS)
            op.transfers += count * (column == _TRANSFERS)
            op.fewest_transfers += count * (column == _FEWEST_TRANSFERS)

    @in_python
    def _caches(self) -> list[Cache]:
        caches = []
        core: Core
        for core in self.dispatcher.cores:
            caches += [core.l1, core.texture_cache, core.constant_cache]
        return [*caches, self.memory.l2]


@in_python
def _lines_held(cache: Cache) -> tuple[int, bytes]:
    """Its size, and each line with its sectors: set by set, and in a set the oldest first."""
    if cache.clock == cache.emptied_at:
        return cache.size, b""
    starts = np.asarray(cache.starts)
    starts = starts[starts >= 0, None]
    slots = starts + np.asarray(cache.stamps)[starts + np.arange(cache.ways)].argsort()
    tags = np.asarray(cache.tags)
    slots = slots[tags[slots] >= 0]
    sectors = np.asarray(cache.masks)[slots] & (bit(ARRIVED_SHIFT) - 1)
    return cache.size, np.stack((tags[slots], sectors), 1).tobytes()


@in_python
def _hold_lines(cache: Cache, lines: bytes) -> None:
    cache.empty()
    cells: Ints = ints_of(np.frombuffer(lines, np.int64))
    for at in range(0, len(cells), 2):
        cache.put(cells[at], cells[at + 1])
