"""Shadow memory: the accesses of one manner to one object that a later access may race with.

An access is forgotten only when others *stand for* it: whatever races with it races with one of
them. So every access that races is found, and memory does not grow with lines or launches.

- Nothing need stand for one that every present and future launch comes after.
- A later access that it precedes stands for it. For a store, that takes one of the same value or
  two of different values, since stores of one value do not race.
- In a sealed grid, two accesses from different groups stand for all of that grid's, and two from
  different waves of a group stand for that group's so far. So do two from different
  independent lanes, if no `sync` can order them. For stores, values must agree.

Three layers hold what most words need, and a ledger holds the rest, such as the many readers of a
word in a kernel whose fences may order some of them and not others.
"""

from collections import deque
from functools import partial
from operator import attrgetter

import numpy as np

from simtasm.checks.clocks import Clocks, GridOrder
from simtasm.checks.happens_before import HappensBefore
from simtasm.checks.ledger import Ledger, Match, Run
from simtasm.checks.pending import SMALL_TOUCH, Pending
from simtasm.checks.stamps import CLOCK_BITS, WAVE_BITS, WAVE_SHIFT
from simtasm.checks.touch import Entries, Layer, Touch, ascending, joined, run_starts
from simtasm.engine.lanes import Array
from simtasm.engine.pages import Pages

MANY_WAVES = -1
_LARGE_TOUCH = 4096  # such a load is searched for lanes that others stand for
_ENTERED_TOGETHER = 1 << 15  # of what is left of them
_RECENT_LANES = 1 << 14
_RECENT_TOUCHES = 512


class History:
    def __init__(self, order: HappensBefore, size: int, pages: Pages | None, groups: int) -> None:
        self._order = order
        self._size = size
        self._pages = pages
        self._clocks: Clocks | None = None  # of the touches entered last
        self.forget()
        # Summaries, which spare most accesses a look at the layers.
        self.only_wave = MANY_WAVES  # the key of the one wave that matters here, if so
        self.touched_groups = np.zeros(groups, bool)  # of shared memory, since their last barriers

    def forget(self) -> None:
        self.stamps_below = 0
        self._thread_bits = WAVE_BITS  # enough to tell apart the threads of every grid in here
        self._pending = Pending(self._size)
        self._latest = Layer()
        self._unlike = Layer()  # a store of another value, which precedes the latest
        self._rival = Layer()  # an access by another thread, if possible of another wave or group
        self._ledger: Ledger | None = None
        self._recent: deque[Touch] = deque()
        self._recent_lanes = 0

    def add(self, touch: Touch, clocks: Clocks) -> None:
        if self.stamps_below <= self._order.past:
            self._pending.clear()
            self._ledger = None
        if not self._pending.turn_to(clocks):
            self.flush()
        self.stamps_below = max(self.stamps_below, clocks.stamps_below)
        self._pending.add(touch, clocks)
        if self._pending.is_full:
            self.flush()
        lanes, recent = touch.size, self._recent
        if lanes <= _RECENT_LANES:
            recent.append(touch)
            self._recent_lanes += lanes
            while self._recent_lanes > _RECENT_LANES or len(recent) > _RECENT_TOUCHES:
                self._recent_lanes -= recent.popleft().size

    def flush(self) -> None:
        """Enters what is pending. That must happen before its waves learn of more."""
        for clocks, touches in self._pending.take():
            self._clocks = clocks
            self._enter_touches(touches, clocks.order)

    def _enter_touches(self, pending: list[Touch], order: GridOrder) -> None:
        first = pending[0]
        self._thread_bits |= order.thread_bits
        entries = Touch.entries_in_blocks if order.independent else attrgetter("entries")
        if len(pending) > 1 and first.values is None and first.size < SMALL_TOUCH:
            self._enter(joined([entries(touch) for touch in pending]), may_repeat=True)
            return
        pending.reverse()
        may_thin = order.only_barriers and first.values is None
        thinned: list[Entries] = []
        count = 0
        while pending:
            touch = pending.pop()
            outer = touch.outer_entries() if may_thin and touch.size >= _LARGE_TOUCH else None
            if outer is not None:
                thinned.append(outer)
                count += len(outer.slots)
            if thinned and (outer is None or not pending or count > _ENTERED_TOGETHER):
                self._enter(joined(thinned), may_repeat=True)
                thinned, count = [], 0
            if outer is None:
                new = entries(touch)
                self._enter(new, touch.repeats if len(new.values) else not ascending(new.slots))

    def races(self, touch: Touch, clocks: Clocks) -> list[Match]:
        """At least one match for each lane that races with an access in here."""
        if self._pending.stays_clear_of(touch, clocks) and not self._entered_races(touch, clocks):
            return []
        self.flush()  # also before a report, which should name the latest accesses
        return self._entered_races(touch, clocks)

    def _entered_races(self, touch: Touch, clocks: Clocks) -> list[Match]:
        slots, settled, thread_bits = touch.slots, clocks.order.settled, clocks.order.thread_bits
        matches, is_store = [], touch.values is not None
        precedes = partial(self._order.precedes, clocks)
        for layer in (self._latest, self._rival, self._unlike):
            if not len(layer.stamps) or (layer is self._unlike and not is_store):
                continue
            if self._pages is not None:
                layer.fit(self._pages.capacity, Entries(slots, slots, layer.pcs, layer.values))
            stamps = layer.stamps.take(slots)
            suspect = stamps >= settled
            if not np.count_nonzero(suspect):
                continue
            now = touch.entries
            suspect &= (stamps ^ now.stamps) & thread_bits != 0
            if not np.count_nonzero(suspect):
                continue
            if is_store and len(layer.values):
                suspect &= layer.values.take(slots) != now.values
            later = suspect.nonzero()[0]
            later = later[~precedes(stamps[later], now.stamps[later])]
            if len(later):
                matches.append(Match(later, layer.get(slots[later])))
        if self._ledger is not None and len(clean := _unmatched(len(slots), matches)):
            for run in self._ledger.runs(settled, self._needed):
                if found := list(run.races(touch.entries, clean, precedes, thread_bits)):
                    matches += found
                    clean = _unmatched(len(slots), matches)
        return matches

    def recent_races(self, touch: Touch, racing: Array, clocks: Clocks) -> list[Match]:
        """Matches among the last few accesses, forgotten or not, so as to name more lines."""
        if not self._recent:
            return []
        recent = Run(joined([each.entries for each in self._recent]))
        precedes = partial(self._order.precedes, clocks)
        return list(recent.races(touch.entries, racing, precedes, clocks.order.thread_bits))

    def _enter(self, new: Entries, may_repeat: bool) -> None:
        latest = self._fitted(self._latest, new)
        stamps = latest.stamps.take(new.slots)
        before = latest.get(new.slots, stamps) if stamps.max() >= self._order.past else None
        latest.put(new)
        winners = new
        losers: list[Entries | None] = []
        if may_repeat:
            stamps = latest.stamps.take(new.slots)
            if np.count_nonzero(stamps != new.stamps):
                winners = latest.get(new.slots, stamps)
                losers.append(self._unless_preceding(new, winners))
        if before is not None and len(new.values):
            losers += self._displace_stores(before, winners)
        elif before is not None:
            losers.append(self._unless_preceding(before, winners))
        for some in losers:
            if some is not None and len(some.slots):
                self._keep(some)

    def _unless_preceding(self, entries: Entries, winners: Entries) -> Entries | None:
        """Those that the winners do not stand for."""
        needed = ~self._precedes(entries.stamps, winners.stamps)
        if len(entries.values):
            needed |= (entries.values != winners.values) & (entries.stamps != 0)
        return entries.where(needed) if np.count_nonzero(needed) else None

    def _displace_stores(self, before: Entries, winners: Entries) -> list[Entries]:
        behind = self._precedes(before.stamps, winners.stamps)
        changed = behind & (before.values != winners.values)
        if count := np.count_nonzero(changed):
            moving = before if count == len(changed) else before.where(changed)
            self._fitted(self._unlike, before).put(moving)
        if np.count_nonzero(behind) == len(behind):
            return []
        losers = [before.where(~behind)]
        if len(self._unlike.stamps):
            unlike = self._fitted(self._unlike, before).get(losers[0].slots)
            self._unlike.stamps[unlike.slots] = 0
            losers.append(unlike.where(unlike.stamps != 0))
        return losers

    def _keep(self, losers: Entries) -> None:
        """Makes one the rival in each slot, and files those that the layers do not stand for."""
        assert self._clocks is not None
        rivals, order = self._fitted(self._rival, losers), self._clocks.order
        winners, before = self._latest.get(losers.slots), rivals.get(losers.slots)
        open_ = ~self._stand_for(losers, winners, before)
        if not np.count_nonzero(open_):
            return
        if np.count_nonzero(open_) < len(open_):
            chosen = open_.nonzero()[0]
            losers, winners, before = (each.where(chosen) for each in (losers, winners, before))
        rivals.put(losers)
        apart = losers.stamps ^ winners.stamps
        for shift in (*[WAVE_SHIFT] * order.independent, self._order.directory.group_shift):
            if 0 < np.count_nonzero(far := apart >= 1 << shift) < len(far):
                rivals.put(losers.where(far))
        chosen_rivals = rivals.get(losers.slots)
        left: list[Entries | None] = [
            losers.where(~self._stand_for(losers, winners, chosen_rivals))
        ]
        if np.count_nonzero(before.stamps):
            needed = ~self._stand_for(before, winners, chosen_rivals)
            left.append(self._unless_preceding(before.where(needed), winners.where(needed)))
        for some in left:
            if some is not None and len(some.slots):
                self._ledger = self._ledger or Ledger()
                moments = some.stamps & (self._thread_bits | CLOCK_BITS)
                first = run_starts(some.slots, moments, some.values)
                self._ledger.add(some.where(first), order.settled, self._needed)

    def _stand_for(self, entries: Entries, winners: Entries, rivals: Entries) -> Array:
        assert self._clocks is not None
        order, one_group = self._clocks.order, 1 << self._order.directory.group_shift
        own, first, second = entries.stamps, winners.stamps, rivals.stamps
        not_later = own & CLOCK_BITS <= second & CLOCK_BITS
        stand: Array = ((own ^ second) & self._thread_bits == 0) & not_later
        if order.sealed:
            apart = first ^ second
            both = (apart >= one_group) & self._order.made(order, second)
            if np.count_nonzero(both) < len(both):
                unordered = apart & (WAVE_BITS if order.syncs else order.thread_bits) != 0
                both |= unordered & (apart | own ^ first < one_group) & not_later
            both &= self._order.made(order, own)
            stand |= both & (entries.values == winners.values) if len(entries.values) else both
        if len(entries.values):
            stand &= entries.values == rivals.values
        return stand

    def _needed(self, entries: Entries) -> Entries:
        """The ledger's entries, without some that others stand for."""
        assert self._clocks is not None
        entries, order = _last_of_each_thread(entries, self._thread_bits), self._clocks.order
        if not self._order.made(order, entries.stamps).all():
            return self._outer_groups(self._not_outlived(entries))
        return self._outer_groups(entries) if order.sealed else entries

    def _not_outlived(self, entries: Entries) -> Entries:
        """Without those that the layers' accesses from later launches stand for."""
        precedes = self._order.launch_precedes
        latest = self._fitted(self._latest, entries).get(entries.slots)
        over = precedes(entries.stamps, latest.stamps)
        if len(entries.values) and np.count_nonzero(over):
            unlike = self._fitted(self._unlike, entries).stamps.take(entries.slots)
            over &= (entries.values == latest.values) | precedes(entries.stamps, unlike)
        return entries.where(~over)

    def _outer_groups(self, entries: Entries) -> Entries:
        """Of a sealed grid's groups, the first and the last stand for those between."""
        grids = self._order.sealed_grids(entries.stamps)
        values = entries.values if len(entries.values) else grids
        order = np.lexsort((grids, values, entries.slots))  # stable, so stamps stay in order
        starts = run_starts(entries.slots[order], values[order], grids[order])
        run = starts.cumsum() - 1
        groups = entries.stamps[order] >> self._order.directory.group_shift
        outer = (groups == groups[starts][run]) | (groups == groups[np.roll(starts, -1)][run])
        return entries.where(order[outer | (grids[order] < 0)])

    def _precedes(self, earlier: Array, later: Array) -> Array:
        assert self._clocks is not None
        return self._order.precedes(self._clocks, earlier, later)

    def _fitted(self, layer: Layer, like: Entries) -> Layer:
        return layer.fit(self._size if self._pages is None else self._pages.capacity, like)


def _unmatched(lanes: int, matches: list[Match]) -> Array:
    clean = np.ones(lanes, bool)
    for match in matches:
        clean[match.later] = False
    return clean.nonzero()[0]


def _last_of_each_thread(entries: Entries, thread_bits: int) -> Entries:
    """A thread's last access stands for its others, with the last that stored another value."""
    threads = entries.stamps & thread_bits
    keys = (-entries.stamps,) if thread_bits == WAVE_BITS else (-entries.stamps, -threads)
    order = np.lexsort((*keys, entries.slots))
    last = run_starts(entries.slots[order], threads[order])
    if len(entries.values):
        changes = (last | run_starts(entries.values[order])).nonzero()[0]
        last[changes[1:][last[changes[:-1]]]] = True
    return entries.where(order[last])
