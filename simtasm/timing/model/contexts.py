"""Rule 2: a wave that can go on needs one of its core's contexts before a scheduler sees it."""

from simtasm.arch.machine import Machine
from simtasm.timing.model.heap import Heap
from simtasm.timing.model.native import NEVER, in_python, out_of_line
from simtasm.timing.model.wave import Wave


@in_python
def are_scarce(machine: Machine) -> bool:
    """If not, every wave keeps a context, and `Contexts` has no work to do."""
    return bool(machine["contexts"] < machine["max_waves"])


class Contexts:
    def __init__(self, machine: Machine) -> None:
        self.next_grant: int = NEVER  # the cycle in which a waiting wave gets a free context
        self.free: int = machine["contexts"]
        self.queue = Heap()

    @out_of_line
    def enqueue(self, wave: Wave, now: int) -> None:
        self.queue.push(now, wave.age, wave.number)
        if self.free:
            self.next_grant = now

    def release(self, wave: Wave, now: int) -> None:
        if wave.has_context:
            wave.has_context = False
            self.free += 1
            if self.queue.size:
                self.next_grant = now + 1

    def grant(self) -> int:
        """Once `next_grant` has come: the wave that has waited longest."""
        number = self.queue.pop()
        self.free -= 1
        if not (self.free and self.queue.size):
            self.next_grant = NEVER
        return number
