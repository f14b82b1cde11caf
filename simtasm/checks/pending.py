"""Accesses that a history has not entered yet.

Many never have to be: a barrier or the end of their launch comes first, or a quick look shows that
a later access cannot meet them.
"""

import numpy as np

from simtasm.checks.clocks import Clocks
from simtasm.checks.touch import Touch

SMALL_TOUCH = 1024  # in lanes; each costs as much as this while it is pending
_MOST_LANES = 1 << 22
_TOUCHES_FOR_A_LOOK = 4  # of one batch
_UNITS_FOR_A_LOOK = 64  # of the object, for each lane that looks


class Pending:
    def __init__(self, units: int) -> None:
        self._units = units
        self._clocks: Clocks | None = None  # of the latest batch
        self._latest: list[Touch] = []
        self._earlier: list[tuple[Clocks, list[Touch]]] = []  # of other batches, oldest first
        self._earlier_span = range(0)  # it has all their units
        self._lanes = 0

    @property
    def is_full(self) -> bool:
        return self._lanes > _MOST_LANES

    def turn_to(self, clocks: Clocks) -> bool:
        """Sets another batch's touches aside. Gives False if they are better entered."""
        if clocks is self._clocks:
            return True
        if self._latest:
            assert self._clocks is not None
            is_many = len(self._latest) > _TOUCHES_FOR_A_LOOK
            if is_many or any(touch.size < SMALL_TOUCH for touch in self._latest):
                return False
            spans = [touch.span for touch in self._latest]
            if self._earlier:
                spans.append(self._earlier_span)
            self._earlier_span = range(min(s.start for s in spans), max(s.stop for s in spans))
            self._earlier.append((self._clocks, self._latest))
        self._clocks, self._latest = clocks, []
        return True

    def add(self, touch: Touch, clocks: Clocks) -> None:
        """The latest touches must be of this batch, as they are after `turn_to` or `take`."""
        self._clocks = clocks
        if self._latest and self._latest[-1].places is touch.places:
            self._drop_retraced(touch)
        if touch.is_light:
            touch.lighten()
        self._latest.append(touch)
        self._lanes += _weight(touch)

    def take(self) -> list[tuple[Clocks, list[Touch]]]:
        """All the touches, by batch and oldest first."""
        taken = self._earlier
        if self._latest:
            assert self._clocks is not None
            taken.append((self._clocks, self._latest))
        self.clear()
        return taken

    def clear(self) -> None:
        self._earlier, self._latest, self._lanes = [], [], 0

    def stays_clear_of(self, touch: Touch, clocks: Clocks) -> bool:
        """Turns to a touch's batch, and takes a quick look for other threads on its units."""
        if not self._lanes or touch.size < SMALL_TOUCH or not self.turn_to(clocks):
            return False
        # Each batch of a grid that goes through its data in order has a part to itself.
        earlier = self._earlier_span
        if self._earlier and touch.span.start < earlier.stop and earlier.start < touch.span.stop:
            return False
        return not self._may_meet_latest(touch)

    def _may_meet_latest(self, touch: Touch) -> bool:
        """In a step of a reduction, lanes store to what they loaded, and not to what others did."""
        others = [each for each in self._latest if each.places is not touch.places]
        if len(others) < len(self._latest) and touch.repeats:
            return True
        if not others:
            return False
        if len(others) > _TOUCHES_FOR_A_LOOK or self._units > _UNITS_FOR_A_LOOK * touch.size:
            return True
        is_touched = np.zeros(self._units, bool)
        is_touched[touch.flat(touch.units)] = True
        return any(np.count_nonzero(is_touched.take(each.flat(each.units))) for each in others)

    def _drop_retraced(self, touch: Touch) -> None:
        """Drops a touch by the same lanes, if this one will stand for it."""
        latest, dropped = self._latest, -1
        if touch.values is not None:
            changed = touch.flat(touch.values != latest[-1].values)
            if count := np.count_nonzero(changed):
                dropped = -2
                if count < len(changed) or len(latest) < 2 or latest[-2].places is not touch.places:
                    return
        del latest[dropped]
        self._lanes -= _weight(touch)


def _weight(touch: Touch) -> int:
    """The memory that it takes, in lanes."""
    return max(4 * len(touch.stamps) if touch.is_light else touch.size, SMALL_TOUCH)
