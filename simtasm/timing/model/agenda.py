"""What is due in which cycle, so that idle cycles and idle cores cost nothing."""

from typing import Final

from simtasm.timing.model.heap import Heap
from simtasm.timing.model.native import NEVER, Ints, Mask, bit, ints, lowest_bit, masks, out_of_line

_SPOKES: Final = 1024  # one for each cycle: longer than most accesses take
_LAST_SPOKE: Final = 1023  # a literal, so that C has a constant


class Wheel:
    """Which of the coming cycles have something due. What is due later waits in a heap."""

    def __init__(self) -> None:
        self.busy_spokes = masks(_SPOKES >> 6)
        self.later = Heap()

    def fill(self, cycle: int) -> int:
        """Gives the cycle's spoke."""
        spoke = cycle & _LAST_SPOKE
        self.busy_spokes[spoke >> 6] |= bit(spoke & 63)
        return spoke

    def pass_by(self, now: int) -> int:
        """Clears the present spoke, and gives the next cycle with anything due."""
        spoke = now & _LAST_SPOKE
        self.busy_spokes[spoke >> 6] &= ~bit(spoke & 63)
        cycle = now
        ahead = self.busy_spokes[spoke >> 6] >> (spoke & 63)
        while not ahead and cycle < now + _SPOKES:
            cycle = (cycle | 63) + 1
            ahead = self.busy_spokes[(cycle & _LAST_SPOKE) >> 6]
        return min(self.later.lowest, cycle + lowest_bit(ahead) if ahead else NEVER)


class Sleepers:
    """Waves by the cycle that they wait for. `links` has a cell for each wave of the machine."""

    def __init__(self, links: Ints) -> None:
        self.soonest: int = NEVER
        self.wheel = Wheel()
        self.first = ints(_SPOKES, -1)  # each spoke's chain of wave numbers
        self.links = links

    def add(self, number: int, cycle: int, now: int) -> None:
        self.soonest = min(self.soonest, cycle)
        if cycle - now >= _SPOKES:
            self.wheel.later.push(cycle, 0, number)
            return
        spoke = self.wheel.fill(cycle)
        self.links[number] = self.first[spoke]
        self.first[spoke] = number

    def take(self) -> int:
        """Once `soonest` has come: one of its waves, in no particular order."""
        spoke = self.soonest & _LAST_SPOKE
        number = self.first[spoke]
        if number >= 0:
            self.first[spoke] = self.links[number]
        else:
            number = self.wheel.later.pop()
        if self.first[spoke] < 0:
            self.soonest = self.wheel.pass_by(self.soonest)
        return number


class Agenda:
    """The machine's clock, with the cores that wait for it and the waves that have ended."""

    def __init__(self, cores: int) -> None:
        self.now = 0
        self.links = ints(0, -1)
        self.draining = Sleepers(self.links)
        self.wheel = Wheel()
        self.words: int = (cores + 63) >> 6
        self.due_cores = masks(_SPOKES * self.words)  # [spoke, word]
        self.word = -1  # of the cores that are having their turns
        self.still_due: Mask = 0  # of those 64

    def wake_core(self, number: int, cycle: int) -> None:
        if cycle - self.now >= _SPOKES:
            self.wheel.later.push(cycle, 0, number)
        else:
            self.due_cores[self.wheel.fill(cycle) * self.words + (number >> 6)] |= bit(number & 63)

    def take_core(self) -> int:
        """The lowest core that is due now, or -1."""
        while not self.still_due:
            if self.word + 1 == self.words:
                return -1
            self.word += 1
            at = (self.now & _LAST_SPOKE) * self.words + self.word
            self.still_due = self.due_cores[at]
            self.due_cores[at] = 0
        due = self.still_due
        self.still_due = due & (due - 1)
        return 64 * self.word + lowest_bit(due)

    def advance(self, latest: int) -> None:
        """Goes on to the next cycle with anything due, or to `latest` if that is sooner."""
        self.now = min(latest, self.draining.soonest, self.wheel.pass_by(self.now))
        self.word = -1
        if self.wheel.later.lowest == self.now:
            self._wake_late_cores()

    @out_of_line
    def _wake_late_cores(self) -> None:
        while self.wheel.later.size and self.wheel.later.lowest == self.now:
            self.wake_core(self.wheel.later.pop(), self.now)
