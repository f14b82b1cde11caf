"""A resident wave: what it waits for, and the state that each of its cycles is charged to."""

from typing import Final

from simtasm.timing.model.grid import Grid
from simtasm.timing.model.native import Ints, Mask, Table, in_python, out_of_line
from simtasm.timing.model.ops import KIND_BITS, LOAD, Op
from simtasm.timing.model.pipes import Pipes
from simtasm.timing.results import WaveHistory

# Positions in WAVE_STATES.
ISSUED: Final = 0
NOT_SELECTED: Final = 1
DEPENDENCY: Final = 2
MEMORY: Final = 3
PIPE: Final = 4
CONTROL: Final = 5
BARRIER: Final = 6
NO_CONTEXT: Final = 7
DRAIN: Final = 8

UNMARKED: Final = -1


class Wave:
    """Its cycles are charged late, a stretch at a time: `since` is the first that is not yet.

    Between two issues a wave passes through control, barrier, memory, dependency and no_context
    in that order, any of which may be empty. Then it is ready but for its pipe.

    When it is done, the object serves a later wave. Its times are then all in the past, and so are
    those of its scoreboard, so they need no clearing.

    A scoreboard's entry is twice the cycle at which it is ready, plus 1 if an access makes it so.
    Then that access's `signature` is among the `writers`, which the host seldom has to fetch.
    """

    def __init__(
        self, number: int, scoreboards: Ints, entries: int, ops: Table[Op], grids: Table[Grid]
    ) -> None:
        # Fields that are used together are declared together, to share the host's cache lines.
        self.position = 0  # in its scheduler's order
        self.masks_at = 0  # the row of its scheduler's masks that it is in
        self.bit: Mask = 0  # in those
        self.pipe = 0  # of its next instruction
        self.blocked_mark = 0  # see `mark`
        self.may_compete = False  # it has a context, or its next instruction needs none
        self.is_offered = False  # to its scheduler, which knows when it will be ready
        self.has_ended = False
        self.is_watched = False

        self.pc = 0  # of the next to issue; of `.end` once that has issued
        self.number = number
        self.grid = 0  # its place in `grids`
        self.steps = 0  # issued
        self.steps_logged = 0  # when it last looked
        self.scoreboards = scoreboards
        self.scoreboard: int = number * 2 * entries  # where its own begins
        self.since = 0
        self.control_until = 0
        self.barrier_until = 0
        self.memory_until = 0
        self.operands_until = 0
        self.completes = 0  # when all that it has issued is over
        self.next_record = -1  # a cell of the chunks
        self.records_end = -1  # when it last looked

        self.writers: int = self.scoreboard + entries
        self.awaited_access = -1  # the PC of the slowest access that it waits for
        self.awaits_global = False
        self.has_context = False
        self.core = 0
        self.place = 0  # of its scheduler, in its core
        self.group = 0
        self.log = 0
        self.row = 0
        self.next_in_chain = -1  # of the waves at a barrier, or of the spare ones
        self.is_resident = False
        self.age = 0  # how many waves were dispatched before it
        self.dispatched = 0
        self.ops = ops
        self.grids = grids
        self.history: WaveHistory | None = None
        self.watched_from = 0  # the history's cycles, where C can compare them
        self.watched_to = 0

    def begin(self, first: Op, has_context: bool, now: int) -> None:
        self.is_resident = True
        self.is_watched = self.has_ended = self.awaits_global = False
        self.steps = self.steps_logged = 0
        self.next_record = self.records_end = -1
        self.dispatched = self.since = now
        self.has_context = has_context
        self.may_compete = has_context or not first.needs_context
        self.pc = first.pc
        self.pipe = first.pipe

    def compute(self, op: Op, now: int) -> int:
        """Rule 5, for an instruction that is no access. Gives the cycle of its result."""
        done = now + op.latency
        self.control_until = done * op.stalls_wave
        self.write(op.destination, done)
        return done

    def write(self, entry: int, cycle: int) -> None:
        """Notes that the instruction at hand makes a scoreboard entry ready at `cycle`."""
        self.scoreboards[self.scoreboard + entry] = 2 * cycle

    def load(self, op: Op, entry: int, cycle: int) -> None:
        """The same, for an access."""
        self.scoreboards[self.scoreboard + entry] = 2 * cycle + 1
        self.scoreboards[self.writers + entry] = op.signature

    def postpone(self, op: Op, entry: int, cycle: int) -> None:
        """The same, for an entry that an earlier access may hold for longer."""
        if cycle > self._entry(entry) >> 1:
            self.load(op, entry, cycle)

    def await_operands(self, op: Op, soonest: int) -> None:
        """Rule 4: finds when the next instruction's registers are ready."""
        first_two = max(self._entry(op.firsts[0]), self._entry(op.firsts[1]))
        next_two = max(self._entry(op.firsts[2]), self._entry(op.firsts[3]))
        self.operands_until = max(soonest, max(first_two, next_two) >> 1)
        if op.has_many_operands or (op.may_await_access and self.operands_until > soonest):
            self._await_each(op, soonest)

    def _entry(self, entry: int) -> int:
        return self.scoreboards[self.scoreboard + entry]

    @out_of_line
    def _await_each(self, op: Op, soonest: int) -> None:
        for i in range(op.operand_count):
            entry = self._entry(op.operands[i])
            cycle = entry >> 1
            self.operands_until = max(self.operands_until, cycle)
            if cycle * (entry & 1) > soonest:
                writer = self.scoreboards[self.writers + op.operands[i]]
                self.awaits_global |= writer & ((1 << KIND_BITS) - 1) >= LOAD
                if cycle > self.memory_until:
                    self.memory_until = cycle
                    self.awaited_access = writer >> KIND_BITS

    def ready_from(self) -> int:
        """Of a wave that has been offered: its first cycle as a ready one that is not charged."""
        return max(self.since, self.barrier_until, self.operands_until)

    def mark(self, pipes: Pipes) -> None:
        """Notes its pipe's running total at `ready_from`, before that pipe is held again.

        Until then only the latest hold can have blocked it, and most waves issue before another.
        """
        self.blocked_mark = pipes.blocked_before(self.pipe, self.ready_from())

    def _mark_or_total(self, pipes: Pipes, ready_from: int) -> int:
        unmarked = pipes.blocked_before(self.pipe, ready_from)
        return unmarked if self.blocked_mark == UNMARKED else self.blocked_mark

    @out_of_line
    def settle(self, pipes: Pipes, until: int) -> None:
        """Charges every cycle before `until`."""
        self._charge(CONTROL, min(self.control_until, until))
        if self.barrier_until > self.since:
            self._charge(BARRIER, min(self.barrier_until, until))
        if self.memory_until > self.since and until > self.since:
            end = min(self.memory_until, until)
            self.ops[self.pc].blame(self.awaited_access, end - self.since)
            self._charge(MEMORY, end)
        self._charge(DEPENDENCY, min(self.operands_until, until))
        if not self.is_offered:
            self._charge(DRAIN if self.has_ended else NO_CONTEXT, until)
            return
        blocked = pipes.blocked_before(self.pipe, until) - self._mark_or_total(pipes, self.since)
        if blocked > 0:
            if self.blocked_mark != UNMARKED:
                self.blocked_mark += blocked
            if self.is_watched:
                blocked = self._charge_up_to_latest_hold(pipes, blocked, until)
            self._charge(PIPE, self.since + blocked)
        self._charge(NOT_SELECTED, until)

    def charge_to_issue(self, op: Op, grid: Grid, pipes: Pipes, now: int) -> None:
        """Charges every cycle up to this one, in which the wave issues."""
        since = self.since
        if since > now or self.is_watched:
            self._settle_and_issue(pipes, now)
            return
        # The usual case of `settle`, in a straight line.
        silent_until = loaded = max(since, self.control_until)
        if max(self.barrier_until, self.memory_until) > silent_until:
            released = max(silent_until, self.barrier_until)
            loaded = max(released, self.memory_until)
            _add_cycles(op, grid, BARRIER, released - silent_until)
            _add_cycles(op, grid, MEMORY, loaded - released)
            if loaded > released:
                op.blame(self.awaited_access, loaded - released)
        ready_from = max(loaded, self.operands_until)
        if pipes.free(self.pipe) > ready_from or self.blocked_mark != UNMARKED:
            blocked = pipes.blocked(self.pipe) - self._mark_or_total(pipes, ready_from)
            _add_cycles(op, grid, PIPE, blocked)
        else:
            blocked = 0
        _add_cycles(op, grid, CONTROL, silent_until - since)
        _add_cycles(op, grid, DEPENDENCY, ready_from - loaded)
        _add_cycles(op, grid, NOT_SELECTED, now - ready_from - blocked)
        _add_cycles(op, grid, ISSUED, 1)
        self.since = now + 1

    @out_of_line
    def _settle_and_issue(self, pipes: Pipes, now: int) -> None:
        self.settle(pipes, now)
        self._charge(ISSUED, now + 1)
        if self.is_watched and self.watched_from <= now <= self.watched_to:
            self._note_issue(now)

    @out_of_line
    def _charge_up_to_latest_hold(self, pipes: Pipes, blocked: int, until: int) -> int:
        """Puts a history's states in order, and gives the blocked cycles that are left.

        A watched wave is settled at each hold of its pipe, so any earlier ones are before it was.
        """
        begins = max(pipes.blocked_from(self.pipe), self.since)
        latest = max(min(pipes.free(self.pipe), until) - begins, 0)
        self._charge(PIPE, self.since + blocked - latest)
        self._charge(NOT_SELECTED, min(begins, until))
        return latest

    def _charge(self, state: int, until: int) -> None:
        """Adding nothing is quicker than a branch that the host cannot predict."""
        since = self.since
        cycles = max(until - since, 0)
        _add_cycles(self.ops[self.pc], self.grids[self.grid], state, cycles)
        self.since = since + cycles
        if self.is_watched and max(since, self.watched_from) < self.since:
            self._note_interval(since, state)

    @in_python
    def _note_issue(self, now: int) -> None:
        assert self.history is not None
        self.history.add_issue(now, self.steps, self.pc)

    @in_python
    def _note_interval(self, start: int, state: int) -> None:
        assert self.history is not None
        if start <= self.watched_to:
            self.history.add_interval(start, self.since, state, self.pc)

    def state_at(self, pipes: Pipes, now: int) -> int:
        if self.since > now:
            return ISSUED
        if self.has_ended:
            return DRAIN
        if max(self.control_until, self.barrier_until) > now:
            return CONTROL if self.control_until > now else BARRIER
        if max(self.memory_until, self.operands_until) > now:
            return MEMORY if self.memory_until > now else DEPENDENCY
        if not self.is_offered:
            return NO_CONTEXT
        is_blocked: bool = pipes.blocked_from(self.pipe) <= now < pipes.free(self.pipe)
        return PIPE if is_blocked else NOT_SELECTED


def _add_cycles(op: Op, grid: Grid, state: int, cycles: int) -> None:
    op.states[state] += cycles
    grid.states[state] += cycles
