"""Under lrr, enough waves of arithmetic issue in a fixed round, which needs no choosing.

If a round takes at least as long as any latency in it, every wave is ready again at its turn, and
only the instruction just before can have held it up. So each wave goes through many rounds alone.
"""

from typing import Final

from simtasm.timing.model.chunks import ChunkReader
from simtasm.timing.model.dispatcher import Dispatcher
from simtasm.timing.model.grid import Grid
from simtasm.timing.model.native import NEVER, Table, few_ints, out_of_line
from simtasm.timing.model.ops import Op
from simtasm.timing.model.scheduler import DUE, FORESIGHT, READY, Scheduler
from simtasm.timing.model.wave import CONTROL, DEPENDENCY, ISSUED, NOT_SELECTED, Wave

_FEWEST_ROUNDS: Final = 3  # that are quicker this way
_MOST_MEMBERS: Final = 64


class Rounds:
    """Part of a sprint: it keeps up only the scheduler's masks of who is ready when."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.ops: Table[Op] = dispatcher.ops
        self.waves: Table[Wave] = dispatcher.waves
        self.records: ChunkReader = dispatcher.records
        self.length = 0  # of a round, in waves and in cycles
        self.members = few_ints(_MOST_MEMBERS)  # wave numbers, in the order of their turns

    @out_of_line
    def issue(self, scheduler: Scheduler, grid: Grid, now: int, horizon: int) -> int:
        """Issues whole rounds from `now` on, if it can, and gives the number of instructions."""
        if scheduler.greedy:
            return 0
        self.length = 0
        self._take_members(scheduler, scheduler.after_last, scheduler.length)
        self._take_members(scheduler, 0, scheduler.after_last)
        rounds = (horizon - now) // self.length if self.length else 0
        for turn in range(self.length):
            rounds = self._most_rounds(self.waves[self.members[turn]], now + turn, rounds)
            if rounds < _FEWEST_ROUNDS:
                return 0
        scheduler.rows[READY] = 0
        end = now + rounds * self.length
        for turn in range(self.length):
            wave: Wave = self.waves[self.members[turn]]
            scheduler.rows[DUE + (wave.ready_from() & (FORESIGHT - 1))] &= ~wave.bit
            self._go_round(scheduler, wave, grid, now + turn, rounds)
            due = DUE + (wave.operands_until & (FORESIGHT - 1))
            scheduler.rows[due if wave.operands_until > end else READY] |= wave.bit
            scheduler.note_last(wave.position)
        return end - now

    def _take_members(self, scheduler: Scheduler, first: int, end: int) -> None:
        for position in range(first, end):
            number = scheduler.order[position]
            if number >= 0 and self.waves[number].is_offered:
                self.members[self.length] = number
                self.length += 1

    def _most_rounds(self, wave: Wave, first_issue: int, most: int) -> int:
        """How many a wave can take part in, and then still stand at such an instruction."""
        if max(wave.ready_from(), wave.completes) > first_issue:
            return 0
        most = min(most, wave.steps_logged - wave.steps, self.records.usual_steps(wave))
        pc = wave.pc
        for taken in range(most + 1):
            if pc < 0 or pc == NEVER or self.ops[pc].shortest_round > self.length:
                return taken - 1
            pc = self.ops[pc].usual_target
        return most

    def _go_round(
        self, scheduler: Scheduler, wave: Wave, grid: Grid, now: int, rounds: int
    ) -> None:
        pc = wave.pc
        wave.charge_to_issue(self.ops[pc], grid, scheduler.pipes, now)
        silent: int = 0
        held_up: int = 0
        for _round in range(1, rounds):
            before: Op = self.ops[pc]
            pc = before.usual_target
            op: Op = self.ops[pc]
            op.states[CONTROL] += before.silence
            op.states[DEPENDENCY] += before.delay - before.silence
            op.states[NOT_SELECTED] += self.length - 1 - before.delay
            op.states[ISSUED] += 1
            silent += before.silence
            held_up += before.delay
        grid.states[CONTROL] += silent
        grid.states[DEPENDENCY] += held_up - silent
        grid.states[NOT_SELECTED] += (rounds - 1) * (self.length - 1) - held_up
        grid.states[ISSUED] += rounds - 1

        last: Op = self.ops[pc]
        now += (rounds - 1) * self.length
        wave.steps += rounds
        wave.since = now + 1
        wave.completes = wave.compute(last, now)
        wave.pc = self.ops[last.usual_target].pc
        wave.operands_until = now + 1 + last.delay
