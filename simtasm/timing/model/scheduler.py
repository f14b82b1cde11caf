"""Rule 3: which of a scheduler's ready waves issues."""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.native import (
    NEVER,
    Mask,
    Table,
    bit,
    in_python,
    ints,
    lowest_bit,
    masks,
    out_of_line,
    rotated,
)
from simtasm.timing.model.ops import PORT
from simtasm.timing.model.pipes import Pipes
from simtasm.timing.model.wave import UNMARKED, Wave

FORESIGHT: Final = 64  # a wave may be offered for any of so many cycles, starting from this one

# `rows` has a row of masks for every 64 waves.
READY: Final = 0  # all that wait for nothing but their pipe and their turn
_MARKED: Final = 1  # those of them that have a `blocked_mark`
_WANTS: Final = 2  # for each pipe, the offered waves whose next instruction takes it
DUE: Final = 64  # for each coming cycle, the waves that become ready in it
_ROW: Final = 128
_ALL_BUT_FIRST: Final = 0xFFFFFFFFFFFFFFFE


class Scheduler:
    """Its waves stand in order of age, with a bit in each of its masks.

    So a wave is not looked at from one issue to the next, unless its wait is long.
    """

    def __init__(
        self, core: int, place: int, machine: Machine, pipe_units: list[int], waves: Table[Wave]
    ) -> None:
        self.due_cycles: Mask = 0  # which of its masks from `DUE` on have waves
        self.pipes = Pipes(pipe_units)
        self.order = ints(64, -1)  # wave numbers, with -1 where waves have left
        self.words = 1
        self.rows = masks(_ROW)
        self.chosen = -1  # the number of the wave that is issuing
        self.choices = 0  # that it has issued in this cycle, where it may issue several
        self.greedy: bool = machine["policy"] == "gto"
        # The waves to try first, counted from the one that issued last. gto prefers that wave
        # itself, and lrr prefers those after it.
        self.preference: Mask = 1 if self.greedy else _ALL_BUT_FIRST
        self.after_last = 0  # the position after that of the wave that issued last
        self.preferred: Mask = 0  # what follows from those two, while it has one row
        self.next_sprint = 0  # the first cycle in which to try one

        self.core = core
        self.place = place  # in its core
        self.waves = waves
        self.watched = 0  # how many of its waves are
        self.length = 0  # of the order
        self.rest = 0  # between its latest tries at a sprint
        self.free_registers: int = machine["registers"] // machine["schedulers"]
        self.resident = 0  # for dispatch, which counts a wave until its group is done

    @out_of_line
    def append(self, wave: Wave) -> None:
        """Makes a wave the youngest."""
        if self.length == 64 * self.words:
            self._close_holes()
        _put_at(wave, self.length)
        self.order[self.length] = wave.number
        self.length += 1

    def remove(self, wave: Wave) -> None:
        self.order[wave.position] = -1

    @out_of_line
    def send_to_back(self, wave: Wave) -> None:
        """Makes the wave that issued last the youngest, and takes its turn away."""
        self.remove(wave)
        self.append(wave)
        self.after_last = 0
        self.preferred = self._preferred_in(0)

    def offer(self, wave: Wave, cycle: int) -> None:
        """Takes a wave that is ready from `cycle` on. The scheduler must then have a turn."""
        self._take(wave, DUE + (cycle & (FORESIGHT - 1)))
        self.due_cycles |= bit(cycle & (FORESIGHT - 1))

    def offer_now(self, wave: Wave) -> None:
        self._take(wave, READY)

    def wake_waves(self, now: int) -> None:
        due = DUE + (now & (FORESIGHT - 1))
        self.due_cycles &= ~bit(now & (FORESIGHT - 1))
        self._make_ready(0, due)
        for word in range(1, self.words):
            self._make_ready(word * _ROW, due)

    def hold(self, pipe: int, now: int, cycles: int) -> None:
        if self.watched:
            self._settle_watched(pipe, now)
        for word in range(self.words):
            row = word * _ROW
            unmarked = self.rows[row + READY] & self.rows[row + _WANTS + pipe]
            unmarked &= ~self.rows[row + _MARKED]
            self.rows[row + _MARKED] |= unmarked
            while unmarked:
                self.waves[self.order[64 * word + lowest_bit(unmarked)]].mark(self.pipes)
                unmarked &= unmarked - 1
        self.pipes.hold(pipe, now, cycles)

    def favourite(self, now: int, may_use_port: bool) -> int:
        """The position of the wave that the policy would issue now, or -1."""
        if self.words > 1:
            return self._favourite_of_many(now, may_use_port)
        ready = self._unblocked(0, now, may_use_port)
        if not ready:
            return -1
        preferred = ready & self.preferred
        has_none: Mask = not preferred
        return lowest_bit(preferred | ready * has_none)

    @out_of_line
    def choose_without_port(self, now: int) -> bool:
        position = self.favourite(now, False)
        if position >= 0:
            self.choose(self.waves[self.order[position]])
        return position >= 0

    def choose(self, wave: Wave) -> None:
        self.rows[wave.masks_at + READY] ^= wave.bit
        self.rows[wave.masks_at + _MARKED] &= ~wave.bit
        self.rows[wave.masks_at + _WANTS + wave.pipe] ^= wave.bit
        self.chosen = wave.number
        self.note_last(wave.position)

    def note_last(self, position: int) -> None:
        self.after_last = position + 1
        self.preferred = self.preference << (position & 63)

    def next_turn(self, soonest: int) -> int:
        """The first cycle from `soonest` on in which it may have a wave to issue."""
        if self.words > 1 or self.pipes.own_free > soonest:
            cycle = self._first_wanted_pipe_free(soonest)
        elif self.rows[READY] & ~self.rows[_WANTS + PORT]:
            return soonest
        else:
            cycle = max(self.pipes.free(PORT), soonest) if self.rows[READY] else NEVER
        if not self.due_cycles:
            return cycle
        return min(cycle, soonest + lowest_bit(rotated(self.due_cycles, soonest & (FORESIGHT - 1))))

    def is_calm(self, now: int) -> bool:
        """Whether some wave is ready, and no pipe has any bearing on which of them issues."""
        if self.words > 1 or self.watched or self.pipes.own_free > now:
            return False
        return self.rows[READY] != 0 and self.rows[_MARKED] | self.rows[_WANTS + PORT] == 0

    def resume(self, cycle: int) -> None:
        """After a sprint up to `cycle`, which has kept only the masks of who is ready when."""
        self.due_cycles = 0
        for pipe in range(self.pipes.count):
            self.rows[_WANTS + pipe] = 0
        for position in range(self.length):
            if self.order[position] >= 0:
                wave: Wave = self.waves[self.order[position]]
                if wave.is_offered:
                    wave.pipe = wave.ops[wave.pc].pipe
                    self.rows[_WANTS + wave.pipe] |= wave.bit
                    self.due_cycles |= bit(max(wave.ready_from(), cycle) & (FORESIGHT - 1))

    def _preferred_in(self, word: int) -> Mask:
        """Of 64 waves, those that the policy takes before the oldest."""
        last = self.after_last - 1 - 64 * word
        if 0 <= last < 64:
            return self.preference << last
        return self.preference | 1 if last < 0 and not self.greedy else 0

    def _unblocked(self, row: int, now: int, may_use_port: bool) -> Mask:
        """Of 64 waves, the ready ones whose pipe is free."""
        lacks_port: Mask = (self.pipes.free(PORT) > now) | (not may_use_port)
        blocked = self.rows[row + _WANTS + PORT] * lacks_port  # no branch
        held: Mask = self.pipes.lately_held if self.pipes.own_free > now else 0
        while held:
            is_held: Mask = self.pipes.free(lowest_bit(held)) > now
            blocked |= self.rows[row + _WANTS + lowest_bit(held)] * is_held
            held &= held - 1
        return self.rows[row + READY] & ~blocked

    @out_of_line
    def _favourite_of_many(self, now: int, may_use_port: bool) -> int:
        oldest: int = -1
        for word in range(self.words):
            ready = self._unblocked(word * _ROW, now, may_use_port)
            preferred = ready & self._preferred_in(word)
            if preferred:
                return 64 * word + lowest_bit(preferred)
            if ready and oldest < 0:
                oldest = 64 * word + lowest_bit(ready)
        return oldest

    @out_of_line
    def _first_wanted_pipe_free(self, soonest: int) -> int:
        """The first cycle from `soonest` on in which a ready wave's pipe is free, if any is."""
        first: int = NEVER
        for word in range(self.words):
            if self._unblocked(word * _ROW, soonest, True):
                return soonest
            ready = self.rows[word * _ROW + READY]
            held: Mask = (self.pipes.lately_held | bit(PORT)) if ready else 0
            while held:
                pipe = lowest_bit(held)
                is_unwanted: int = not ready & self.rows[word * _ROW + _WANTS + pipe]
                first = min(first, self.pipes.free(pipe) + is_unwanted * NEVER)
                held &= held - 1
        return first

    def _make_ready(self, row: int, due: int) -> None:
        self.rows[row + READY] |= self.rows[row + due]
        self.rows[row + due] = 0

    def _take(self, wave: Wave, when: int) -> None:
        wave.is_offered = True
        wave.blocked_mark = UNMARKED
        self._flip(wave, when)

    def _flip(self, wave: Wave, when: int) -> None:
        """Puts a wave into its pipe's mask and the one that says when it is ready, or out."""
        self.rows[wave.masks_at + _WANTS + wave.pipe] ^= wave.bit
        self.rows[wave.masks_at + when] ^= wave.bit

    @out_of_line
    def _settle_watched(self, pipe: int, now: int) -> None:
        for position in range(self.length):
            if self.order[position] >= 0:
                wave: Wave = self.waves[self.order[position]]
                in_sight: bool = wave.watched_from <= now and wave.since <= wave.watched_to
                if wave.is_watched and in_sight and wave.is_offered and wave.pipe == pipe:
                    wave.settle(self.pipes, now)

    def _close_holes(self) -> None:
        length: int = 0
        after_last: int = 0
        for position in range(self.length):
            if self.order[position] >= 0:
                # When the wave that issued last has left, lrr goes on from its place. gto does not.
                if position + 1 == self.after_last or (
                    position < self.after_last and not self.greedy
                ):
                    after_last = length + 1
                self._move(self.waves[self.order[position]], length)
                length += 1
        self.length = length
        self.after_last = after_last
        self.preferred = self._preferred_in(0)
        if self.words != length // 48 + 1:
            self._resize(length // 48 + 1)

    def _move(self, wave: Wave, position: int) -> None:
        self.order[position] = wave.number
        if not wave.is_offered:
            _put_at(wave, position)
            return
        is_ready: bool = self.rows[wave.masks_at + READY] & wave.bit != 0
        when = READY if is_ready else DUE + (wave.ready_from() & (FORESIGHT - 1))
        self._flip(wave, when)
        self.rows[wave.masks_at + _MARKED] &= ~wave.bit
        _put_at(wave, position)
        self._flip(wave, when)
        if wave.blocked_mark != UNMARKED:
            self.rows[wave.masks_at + _MARKED] |= wave.bit

    @in_python
    def _resize(self, words: int) -> None:
        self.order = (self.order + ints(64 * words, -1))[: 64 * words]
        self.rows = (self.rows + masks(_ROW * words))[: _ROW * words]
        self.words = words


def _put_at(wave: Wave, position: int) -> None:
    wave.position = position
    wave.masks_at = (position >> 6) * _ROW
    wave.bit = bit(position & 63)
