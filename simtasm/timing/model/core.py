"""One core: its room for groups (rule 1), and what its schedulers share."""

from simtasm.arch.machine import Machine
from simtasm.timing.model.agenda import Sleepers
from simtasm.timing.model.cache import Cache
from simtasm.timing.model.contexts import Contexts
from simtasm.timing.model.grid import Grid, Group
from simtasm.timing.model.heap import Heap
from simtasm.timing.model.native import NEVER, Ints, Table, out_of_line
from simtasm.timing.model.ops import PORT
from simtasm.timing.model.request import Request
from simtasm.timing.model.rota import Rota
from simtasm.timing.model.scheduler import Scheduler
from simtasm.timing.model.wave import Wave


class Core:
    def __init__(
        self, number: int, machine: Machine, pipe_units: list[int], waves: Table[Wave], links: Ints
    ) -> None:
        self.now = 0  # the latest cycle that it has begun
        self.next_cycle: int = NEVER  # the one to begin, or to go on with
        self.horizon = 0  # it may run ahead of the machine's clock up to this cycle
        self.rota = Rota(machine["schedulers"])
        self.sleepers = Sleepers(links)
        self.contexts = Contexts(machine)
        self.request = Request()
        self.departures = Heap()  # the cycles in which its ended groups leave
        self.waves = waves
        self.number = number
        self.scheduler_count: int = machine["schedulers"]
        self.schedulers: Table[Scheduler] = [
            Scheduler(number, place, machine, pipe_units, waves)
            for place in range(self.scheduler_count)
        ]
        self.groups = 0
        self.max_groups: int = machine["max_groups"]
        self.first_group = -1  # a chain of those that take its room
        self.free_waves: int = machine["max_waves"]
        self.free_shared: int = machine["shared_bytes"]

        self.l1 = Cache(machine, "l1", machine["l1.bytes"])
        self.texture_cache = Cache(machine, "texture", machine["texture.bytes"])
        self.constant_cache = Cache(machine, "constant", machine["constant.bytes"])
        self.next_pass = 0  # the first cycle in which shared memory can start one
        self.first_for_port = 0  # the scheduler after the one that used it last

    @out_of_line
    def fits(self, grid: Grid, placement: Ints) -> bool:
        """Whether a group fits. If so, `placement` gets the scheduler for each of its waves."""
        if (
            self.groups == self.max_groups
            or self.free_waves < grid.group_waves
            or self.free_shared < grid.shared_bytes
        ):
            return False
        for i in range(grid.group_waves):
            placement[i] = self._emptiest_scheduler()
            self._take_for_wave(placement[i], grid, 1)
        enough: bool = True
        for place in range(self.scheduler_count):
            enough = enough and self.schedulers[place].free_registers >= grid.group_registers
        for i in range(grid.group_waves):
            self._take_for_wave(placement[i], grid, -1)
        return enough

    def take_room(self, group: Group, grid: Grid, sign: int) -> None:
        """Takes what a group needs, or with a `sign` of -1 gives it back."""
        self.groups += sign
        self.free_waves -= sign * grid.group_waves
        self.free_shared -= sign * grid.shared_bytes
        for place in range(self.scheduler_count):
            self.schedulers[place].free_registers -= sign * grid.group_registers
        for i in range(grid.group_waves):
            self._take_for_wave(group.placement[i], grid, sign)

    def admit(self, wave: Wave, now: int) -> None:
        """Takes a wave that can go on, before any issues in this cycle."""
        if not wave.may_compete:
            self.contexts.enqueue(wave, now)
            return
        scheduler: Scheduler = self.schedulers[wave.place]
        scheduler.offer_now(wave)
        self.rota.bring_forward(wave.place, max(now, scheduler.pipes.free(wave.pipe)))

    def wake_sleepers(self, now: int) -> None:
        while self.sleepers.soonest == now:
            wave: Wave = self.waves[self.sleepers.take()]
            self.admit(wave, now)

    def grant_contexts(self, now: int) -> None:
        while self.contexts.next_grant == now:
            wave: Wave = self.waves[self.contexts.grant()]
            wave.settle(self.schedulers[wave.place].pipes, now)
            wave.has_context = wave.may_compete = True
            self.admit(wave, now)

    def expect_departure(self, cycle: int) -> None:
        """Another group may come then, so the core must not run past it on its own."""
        self.departures.push(cycle, 0, 0)
        self.horizon = min(self.horizon, cycle)

    def port_is_promised(self, asking: Scheduler, now: int) -> bool:
        """Whether a scheduler that issues later in this cycle wants the port, and comes first."""
        if not asking.place < self.first_for_port < self.scheduler_count:
            return False  # those that come first have had their chance
        return self._has_rival(now)

    @out_of_line
    def _has_rival(self, now: int) -> bool:
        for later in range(self.first_for_port, self.scheduler_count):
            rival: Scheduler = self.schedulers[later]
            if self.rota.cycle(later) == now:
                rival.wake_waves(now)
                position = rival.favourite(now, True)
                if position >= 0 and self.waves[rival.order[position]].pipe == PORT:
                    return True
        return False

    def hold_port(self, user: Scheduler, now: int, cycles: int) -> None:
        for place in range(self.scheduler_count):
            scheduler: Scheduler = self.schedulers[place]
            scheduler.hold(PORT, now, cycles)
        self.first_for_port = user.place + 1

    @out_of_line
    def reset(self) -> None:
        self.l1.empty()
        self.texture_cache.empty()
        self.constant_cache.empty()
        self.first_for_port = 0

    def _emptiest_scheduler(self) -> int:
        best: int = 0
        fewest: int = NEVER
        for number in range(self.scheduler_count):
            scheduler: Scheduler = self.schedulers[number]
            if scheduler.resident < fewest:
                best = number
                fewest = scheduler.resident
        return best

    def _take_for_wave(self, number: int, grid: Grid, sign: int) -> None:
        scheduler: Scheduler = self.schedulers[number]
        scheduler.resident += sign
        scheduler.free_registers -= sign * grid.wave_registers
