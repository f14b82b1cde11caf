"""A priority queue of numbers."""

from simtasm.timing.model.native import NEVER, in_python, ints, out_of_line


class Heap:
    """Items by lowest key, then lowest tie."""

    def __init__(self) -> None:
        self.size = 0
        self.capacity = 8
        self.cells = ints(3 * self.capacity, 0)  # key, tie and item
        self.lowest: int = NEVER

    @out_of_line
    def push(self, key: int, tie: int, item: int) -> None:
        if self.size == self.capacity:
            self._grow()
        self.size += 1
        self._rise(self.size - 1, key, tie, item)

    @out_of_line
    def pop(self) -> int:
        item = self.cells[2]
        self.size -= 1
        # The emptied root moves down to a leaf. The heap's last entry then moves up from there.
        hole: int = 0
        child: int = 1
        while child < self.size:
            at = 3 * child
            if child + 1 < self.size and self._before(self.cells[at + 3], self.cells[at + 4], at):
                child += 1
            self._move(3 * child, 3 * hole)
            hole = child
            child = 2 * hole + 1
        last = 3 * self.size
        self._rise(hole, self.cells[last], self.cells[last + 1], self.cells[last + 2])
        if not self.size:
            self.lowest = NEVER
        return item

    def clear(self) -> None:
        self.size = 0
        self.lowest = NEVER

    @in_python
    def _grow(self) -> None:
        self.cells.extend(ints(3 * self.capacity, 0))
        self.capacity *= 2

    def _rise(self, hole: int, key: int, tie: int, item: int) -> None:
        while hole:
            parent = (hole - 1) >> 1
            if not self._before(key, tie, 3 * parent):
                break
            self._move(3 * parent, 3 * hole)
            hole = parent
        self.cells[3 * hole] = key
        self.cells[3 * hole + 1] = tie
        self.cells[3 * hole + 2] = item
        self.lowest = self.cells[0]

    def _before(self, key: int, tie: int, at: int) -> bool:
        return key < self.cells[at] or (key == self.cells[at] and tie < self.cells[at + 1])

    def _move(self, source: int, target: int) -> None:
        self.cells[target] = self.cells[source]
        self.cells[target + 1] = self.cells[source + 1]
        self.cells[target + 2] = self.cells[source + 2]
