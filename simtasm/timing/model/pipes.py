"""Rule 5: when one scheduler's pipes are free."""

from typing import Final

from simtasm.timing.model.native import few_ints, ints, out_of_line

_MOST_UNITS: Final = 8
_MOST_PIPES: Final = 34  # those that a machine names, the port and the texture pipe


class Pipes:
    """A pipe is *blocked* in a cycle if it is held from an earlier one.

    Keeping a running total of those cycles lets a waiting wave tell `pipe` from `not_selected`
    by subtraction, without being looked at in every cycle.
    """

    def __init__(self, units: list[int]) -> None:
        self.count: int = len(units)
        self.units = few_ints(_MOST_PIPES)
        for pipe in range(self.count):
            self.units[pipe] = units[pipe]
        self.unit_free = ints(self.count * _MOST_UNITS, 0)
        self.free = few_ints(_MOST_PIPES)
        self.blocked_from = few_ints(_MOST_PIPES)  # the latest stretch lasts from here to `free`
        self.blocked = few_ints(_MOST_PIPES)  # that stretch included
        self.all_free = 0

    def hold(self, pipe: int, now: int, cycles: int) -> None:
        free = now + cycles if self.units[pipe] == 1 else self._hold_a_unit(pipe, now + cycles)
        self.free[pipe] = free
        self.all_free = max(self.all_free, free)
        if free > now:
            self.blocked_from[pipe] = now + 1
            self.blocked[pipe] += free - now - 1

    def blocked_before(self, pipe: int, cycle: int) -> int:
        """The running total up to `cycle`, which is not before the latest `hold`."""
        still_to_come = self.free[pipe] - max(cycle, self.blocked_from[pipe])
        return self.blocked[pipe] - max(still_to_come, 0)

    def blocked_before_issues(self, pipe: int, cycle: int) -> int:
        """The same, for a cycle that is after the latest `hold`."""
        return self.blocked[pipe] - max(self.free[pipe] - cycle, 0)

    @out_of_line
    def _hold_a_unit(self, pipe: int, until: int) -> int:
        """Takes the copy that has been free longest, and says when one is free again."""
        # The copies are kept in the order in which they come free.
        at = pipe * _MOST_UNITS
        last = at + self.units[pipe] - 1
        while at < last and self.unit_free[at + 1] < until:
            self.unit_free[at] = self.unit_free[at + 1]
            at += 1
        self.unit_free[at] = until
        return self.unit_free[pipe * _MOST_UNITS]
