"""A started grid with its counters, and one of its resident groups."""

from typing import Final

from simtasm.arch.occupancy import Demand
from simtasm.timing.model.native import few_ints, in_python, ints
from simtasm.timing.model.ops import STATE_COUNT

# Positions in MEMORY_COUNTERS. The count of a request's sectors or passes is at the next position.
GLOBAL_REQUESTS: Final = 0
L1_HITS: Final = 2
L2_HITS: Final = 3
DRAM_BYTES: Final = 4
SHARED_REQUESTS: Final = 5
TEXTURE_REQUESTS: Final = 7
TEXTURE_HITS: Final = 9
CONSTANT_REQUESTS: Final = 10
CONSTANT_HITS: Final = 12
COUNTER_COUNT: Final = 13


class Grid:
    def __init__(
        self, number: int, first_pc: int, groups: int, needs: Demand, private_bytes: int, due: int
    ) -> None:
        self.number = number
        self.first_pc = first_pc
        self.group_waves: int = needs.waves
        self.wave_registers: int = needs.wave_registers
        self.group_registers: int = needs.group_registers
        self.shared_bytes: int = needs.shared_bytes
        self.private_bytes = private_bytes
        self.l1_bytes = 0  # what its groups leave of a core's L1
        self.due = due  # the first cycle in which a group may start

        self.groups = groups
        self.groups_logged = 0
        self.groups_dispatched = 0
        self.groups_done = 0
        self.first_log = -1  # a chain of those with groups still to dispatch
        self.last_log = -1

        self.start = -1
        self.end = -1
        self.wave_cycles = 0  # of the waves that are done
        self.states = few_ints(STATE_COUNT)
        self.counters = few_ints(COUNTER_COUNT)
        self.bundles = 0
        self.slots_used = 0


class Group:
    """When it has left its core, the object serves a later group."""

    def __init__(self) -> None:
        self.grid = 0  # its place among the dispatcher's
        self.core = 0
        self.stay_end = -1  # its cell in the dispatcher's `stays`, if those are kept
        self.placement = ints(0, 0)  # each wave's scheduler
        self.most_waves = 0  # that it has room for
        self.unfinished = 0
        self.running = 0  # neither ended nor at the barrier
        self.first_at_barrier = -1  # a chain of wave numbers
        self.barrier_opens = 0
        self.done = 0  # when all that its ended waves issued is over
        self.leaves = 0  # once all have ended
        self.next_in_chain = -1  # of a core's groups, or of the spare ones
        self.stays_until = 0  # it is known not to leave its core before this cycle
        self.steps_left = 0  # of all its waves, when `Outlook` last looked
        self.held_by = 0  # the latest sprint that one of its waves had a part in

    @in_python
    def make_room(self, waves: int) -> None:
        self.placement = ints(waves, 0)
        self.most_waves = waves

    def stay_until(self, cycle: int) -> None:
        self.stays_until = max(self.stays_until, cycle)
