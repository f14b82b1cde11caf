"""Rule 8: how long an access takes behind a core's port, in caches, DRAM and contended words."""

from simtasm.arch.machine import Machine
from simtasm.timing.model.cache import Cache
from simtasm.timing.model.coalescer import FIELD, MOST_COLUMNS, SECTORS_A_LINE
from simtasm.timing.model.grid import DRAM_BYTES, L2_HITS, Grid
from simtasm.timing.model.native import NEVER, Ints, count_bits, ints, lowest_bit, out_of_line
from simtasm.timing.model.request import Request, count_sectors
from simtasm.timing.model.words import BusyWords


class Dram:
    """A queue of sectors. It counts thousandths of a byte, so that its rate may be a fraction."""

    def __init__(self, machine: Machine) -> None:
        self.idle_latency: int = machine["dram.latency"]
        self.latency: int = self.idle_latency  # in the present period
        self.growth: int = round(1000 * machine["dram.latency_growth"])
        self.period: int = 2 * self.idle_latency
        self.period_end: int = self.period if self.growth else NEVER
        self.period_sectors = 0  # with each written one counted `write_weight` times
        self.write_weight: int = machine["dram.write_weight"]
        self.sector_size: int = 1000 * machine["sector_bytes"]
        sustained = machine["dram.bytes_per_cycle"] * machine["dram.efficiency"]
        self.rate: int = round(1000 * sustained)
        self.sector_cycles: int = self.sector_size // self.rate
        self.sector_rest: int = self.sector_size % self.rate
        self.cycle = 0  # the first with room left
        self.taken = 0  # of that cycle
        self.sectors = 0  # of the access at hand

    def start_afresh(self, now: int) -> None:
        """A launch on an idle machine begins a period, with no load before it."""
        self.latency = self.idle_latency
        self.period_end = now + self.period if self.growth else NEVER
        self.period_sectors = 0

    def begin_access(self, now: int) -> None:
        self.sectors = 0
        if self.cycle < now:
            self.cycle = now
            self.taken = 0
        if self.cycle >= self.period_end:
            self._begin_period()

    def serve(self, latency: int) -> int:
        """Queues a sector. It is done when it is through, and `latency` after DRAM starts on it."""
        self.sectors += 1
        started = self.cycle
        taken = self.taken + self.sector_rest
        carry: int = taken >= self.rate
        self.taken = taken - (self.rate & -carry)
        self.cycle += self.sector_cycles + carry
        return max(started + latency, self.cycle + (self.taken > 0))

    @out_of_line
    def _begin_period(self) -> None:
        """The busier DRAM was in the period before this one, the longer its latency."""
        skipped = (self.cycle - self.period_end) // self.period
        busy: int = 0 if skipped else self.period_sectors * self.sector_size // self.rate
        self.latency = self.idle_latency + self.growth * busy // 2000
        self.period_end += (skipped + 1) * self.period
        self.period_sectors = 0


class Memory:
    """What the cores share."""

    def __init__(self, machine: Machine) -> None:
        self.l2 = Cache(machine, "l2", machine["l2.bytes"])
        self.l2_rate: int = machine["l2.bytes_per_cycle"] if self.l2.sets else 0
        self.far_latency: int = machine["l2.far_latency"] if self.l2.sets else 0
        self.l2_booked = 0  # the bytes that L2 could have served by the time its queue is empty
        self.dram = Dram(machine)
        self.sector_bytes: int = machine["sector_bytes"]
        self.atomic_cycles: int = machine["atomic.cycles"]
        self.busy_words = BusyWords()
        self.in_near = ints(MOST_COLUMNS, 0)  # the answers of `Cache.look_up`
        self.in_l2 = ints(MOST_COLUMNS, 0)
        # When each sector arrives, for an access that skips L1 and so cannot note it there.
        self.arrivals = ints(MOST_COLUMNS * SECTORS_A_LINE, 0)

    def read(self, near: Cache, request: Request, grid: Grid, now: int) -> int:
        """When every sector has come, by way of a core's own cache if it has that one."""
        if request.is_served:
            return request.arrival
        if not near.sets:
            return self.read_past(near, request, grid, now)
        for i in range(request.hits):
            self.in_near[i] = 0
        near.look_up(request.lines, request.lines, request.hits, request.count, self.in_near)
        return max(request.arrival, self._collect(near, near.arrivals, request, grid, now))

    def read_past(self, near: Cache, request: Request, grid: Grid, now: int) -> int:
        """The same, straight from L2."""
        for i in range(request.count):
            self.in_near[i] = i * SECTORS_A_LINE << 16 | request.lines[i] & FIELD
        return self._collect(near, self.arrivals, request, grid, now)

    @out_of_line
    def write(self, request: Request, grid: Grid, now: int) -> int:
        """When the write of a store or an atomic completes."""
        self.dram.begin_access(now)
        done = now + self.l2.latency if request.count else 0
        if self.l2_rate:
            done = max(done, self._queue_at_l2(count_sectors(request.lines, request.count), now))
        for i in range(request.count):
            entry = request.lines[i]
            newly_dirty = self.l2.write(entry, now) if self.l2.sets else entry & FIELD
            for _sector in range(count_bits(newly_dirty)):
                done = max(done, self.dram.serve(0))
        self.dram.period_sectors += self.dram.sectors * self.dram.write_weight
        grid.counters[DRAM_BYTES] += self.dram.sectors * self.sector_bytes
        return done

    def update(self, entry: int, now: int) -> int:
        """After `read_past`: when the last lane on one word finishes its atomic."""
        arrival = self.arrivals[entry >> 16 & FIELD]
        cycles = (entry & FIELD) * self.atomic_cycles
        return self.busy_words.book(entry >> 32, arrival, cycles, now) + cycles - self.atomic_cycles

    @out_of_line
    def _queue_at_l2(self, sectors: int, now: int) -> int:
        """The soonest that L2 can be done with so many sectors, or 0 if there are none."""
        if not sectors:
            return 0
        self.l2_booked = max(self.l2_booked, now * self.l2_rate) + sectors * self.sector_bytes
        return (self.l2_booked - self.sector_bytes) // self.l2_rate + self.l2.latency

    @out_of_line
    def _collect(self, near: Cache, arrivals: Ints, request: Request, grid: Grid, now: int) -> int:
        """Notes in `arrivals` when each missing sector comes, and gives the latest of all."""
        first = request.hits
        count = request.count
        soonest: int = 0
        if self.l2_rate:
            soonest = self._queue_at_l2(count_sectors(self.in_near, count), now)
        if self.far_latency and not self.l2.are_recent(request.lines, self.in_near, count):
            soonest = max(soonest, now + self.far_latency)
        if self.l2.sets:
            self.l2.look_up(request.lines, self.in_near, first, count, self.in_l2)
        self.dram.begin_access(now)
        near_answers = now + near.latency
        l2_answers = max(soonest, now + self.l2.latency)
        slowest: int = soonest
        near_hits: int = 0
        l2_hits: int = 0
        for i in range(first, count):
            here = self.in_near[i] >> 16
            missing = self.in_near[i] & FIELD
            hits = request.lines[i] & FIELD ^ missing
            while hits:
                near_hits += 1
                slowest = max(slowest, near_answers, arrivals[here + lowest_bit(hits)])
                hits &= hits - 1
            if not missing:
                continue
            in_l2: int = self.in_l2[i] if self.l2.sets else missing
            there = in_l2 >> 16
            from_dram = in_l2 & FIELD
            from_l2 = missing ^ from_dram
            while from_dram:
                arrival = self.dram.serve(self.dram.latency)
                if self.l2.sets:
                    self.l2.arrivals[there + lowest_bit(from_dram)] = arrival
                arrivals[here + lowest_bit(from_dram)] = max(arrival, soonest)
                slowest = max(slowest, arrival)
                from_dram &= from_dram - 1
            while from_l2:
                l2_hits += 1
                arrival = max(l2_answers, self.l2.arrivals[there + lowest_bit(from_l2)])
                arrivals[here + lowest_bit(from_l2)] = arrival
                slowest = max(slowest, arrival)
                from_l2 &= from_l2 - 1
        self.dram.period_sectors += self.dram.sectors
        grid.counters[near.hit_counter] += near_hits
        grid.counters[L2_HITS] += l2_hits
        grid.counters[DRAM_BYTES] += self.dram.sectors * self.sector_bytes
        return slowest
