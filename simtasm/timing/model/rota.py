"""The order of turns in a core: by cycle, and within a cycle by scheduler."""

from typing import Final

from simtasm.timing.model.native import NEVER, few_ints

_MOST_SCHEDULERS: Final = 64  # the most that the parameter `schedulers` allows
_PLACE_BITS: Final = 6


class Rota:
    """Each scheduler's next turn is one number, so that the first is found without a branch."""

    def __init__(self, schedulers: int) -> None:
        self.count = schedulers
        self.turns = few_ints(_MOST_SCHEDULERS)
        for place in range(_MOST_SCHEDULERS):
            self.turns[place] = NEVER << _PLACE_BITS

    def first(self) -> int:
        """For `cycle_of` and `place_of`."""
        turn = min(min(self.turns[0], self.turns[1]), min(self.turns[2], self.turns[3]))
        place: int = 4
        while place < self.count:
            turn = min(turn, self.turns[place])
            place += 1
        return turn

    def cycle(self, place: int) -> int:
        return cycle_of(self.turns[place])

    def put(self, place: int, cycle: int) -> None:
        self.turns[place] = cycle << _PLACE_BITS | place

    def bring_forward(self, place: int, cycle: int) -> None:
        self.turns[place] = min(self.turns[place], cycle << _PLACE_BITS | place)


def cycle_of(turn: int) -> int:
    return turn >> _PLACE_BITS


def place_of(turn: int) -> int:
    return turn & (_MOST_SCHEDULERS - 1)
