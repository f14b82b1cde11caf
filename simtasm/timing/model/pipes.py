"""Rule 5: when one scheduler's pipes are free."""

from typing import Final

from simtasm.timing.model.native import Mask, bit, few_ints, ints, out_of_line
from simtasm.timing.model.ops import PORT

_MOST_UNITS: Final = 8

# The cells of a pipe, side by side so that the host fetches them together.
_FREE: Final = 0
_BLOCKED_FROM: Final = 1  # the latest stretch lasts from here until it is free
_BLOCKED: Final = 2  # the running total, that stretch included
_UNITS: Final = 3
_PIPE_CELLS: Final = 4
_MOST_CELLS: Final = 144  # for the 33 that a machine may name, the port, textures and constants


class Pipes:
    """A pipe is *blocked* in a cycle if it is held from an earlier one.

    Keeping a running total of those cycles lets a waiting wave tell `pipe` from `not_selected`
    by subtraction, without being looked at in every cycle.
    """

    def __init__(self, units: list[int]) -> None:
        self.count: int = len(units)
        self.unit_free = ints(self.count * _MOST_UNITS, 0)
        self.own_free = 0  # when all but the port are free
        self.lately_held: Mask = 0  # no other pipe but the port can be held now
        self.cells = few_ints(_MOST_CELLS)
        for pipe in range(self.count):
            self.cells[pipe * _PIPE_CELLS + _UNITS] = units[pipe]

    def free(self, pipe: int) -> int:
        return self.cells[pipe * _PIPE_CELLS + _FREE]

    def blocked_from(self, pipe: int) -> int:
        return self.cells[pipe * _PIPE_CELLS + _BLOCKED_FROM]

    def blocked(self, pipe: int) -> int:
        return self.cells[pipe * _PIPE_CELLS + _BLOCKED]

    def hold(self, pipe: int, now: int, cycles: int) -> None:
        at = pipe * _PIPE_CELLS
        free = now + cycles
        if self.cells[at + _UNITS] > 1:
            free = self._hold_a_unit(pipe, self.cells[at + _UNITS], free)
        self.cells[at + _FREE] = free
        if pipe != PORT:
            is_overlapping: Mask = self.own_free > now
            self.lately_held = self.lately_held * is_overlapping | bit(pipe)
            self.own_free = max(self.own_free, free)
        if free > now:
            self.cells[at + _BLOCKED_FROM] = now + 1
            self.cells[at + _BLOCKED] += free - now - 1

    def blocked_before(self, pipe: int, cycle: int) -> int:
        """The running total up to `cycle`, which is not before the latest `hold`."""
        cycle = max(cycle, self.blocked_from(pipe))
        at = pipe * _PIPE_CELLS
        return self.cells[at + _BLOCKED] - max(self.cells[at + _FREE] - cycle, 0)

    @out_of_line
    def _hold_a_unit(self, pipe: int, units: int, until: int) -> int:
        """Takes the copy that has been free longest, and says when one is free again."""
        # The copies are kept in the order in which they come free.
        at = pipe * _MOST_UNITS
        last = at + units - 1
        while at < last and self.unit_free[at + 1] < until:
            self.unit_free[at] = self.unit_free[at + 1]
            at += 1
        self.unit_free[at] = until
        return self.unit_free[pipe * _MOST_UNITS]
