"""From the addresses of a wave's lanes to bank passes, sectors and contended words."""

from typing import Final

from simtasm.arch.machine import Machine
from simtasm.timing.model.native import (
    NEVER,
    Mask,
    Offsets,
    bit,
    ints,
    is_evenly_spaced,
    lowest_bit,
    out_of_line,
)
from simtasm.timing.model.ops import CONSTANT, TEXTURE, Op

MOST_COLUMNS: Final = 512  # eight texels for each of 64 lanes
SECTORS_A_LINE: Final = 16  # at most
FIELD: Final = 0xFFFF  # records pack their numbers into fields of 16 bits
_TABLE_MASK: Final = 1023


def first_lanes(count: int) -> Mask:
    """From 1 to 64 of them."""
    return (bit(count - 1) << 1) - 1


class Numbering:
    """Numbers the distinct keys of one access from 0, in the order that they first come."""

    def __init__(self) -> None:
        self.count = 0
        self.zero = 1  # a cell holds this plus its number. Lower ones are empty: clearing is free
        self.cells = ints(_TABLE_MASK + 1, 0)
        self.keys = ints(MOST_COLUMNS, 0)

    def clear(self) -> None:
        self.zero += self.count
        self.count = 0

    def number(self, key: int) -> int:
        cell = (key ^ key >> 9 ^ key >> 18) & _TABLE_MASK
        while (number := self.cells[cell] - self.zero) >= 0:
            if self.keys[number] == key:
                return number
            cell = (cell + 1) & _TABLE_MASK
        number = self.count
        self.cells[cell] = self.zero + number
        self.keys[number] = key
        self.count = number + 1
        return number

    def is_new(self, key: int) -> bool:
        before = self.count
        return self.number(key) == before


class Banks:
    """Makes the record of a shared access in `entry`."""

    def __init__(self, machine: Machine) -> None:
        self.banks: int = machine["banks"]
        self.served_together: int = min(machine["shared.lanes"], machine.wave_width)
        self.multicast: bool = machine["shared.multicast"]
        self.serves_pairs: bool = machine["shared.pairs"]
        self.epoch = 0
        self.epochs = ints(self.banks, 0)
        self.first_word = ints(self.banks, 0)
        self.depths = ints(self.banks, 0)
        self.further_words = Numbering()
        self.words_served = 0
        self.entry = 0  # the passes, and the fewest that could serve as many words

    def record(
        self, op: Op, offsets: Offsets, start: int, columns: int, base: int, active: Mask
    ) -> None:
        passes: int = 0
        fewest: int = 0
        first: int = 0
        words = op.access_words
        together = (self.served_together + words - 1) // words  # halves or quarters, if it is wide
        if words > 1 and self.serves_pairs and op.is_load:
            is_paired: bool = self._are_paired(offsets, start, columns, active, 1)
            if is_paired or self._are_paired(offsets, start, columns, active, 2):
                together *= 2
        while first < columns:
            lanes = min(together, columns - first)
            part = active >> first
            depth = self._deepest(offsets, start + first, lanes, words, base, part, op.is_atomic)
            if self.words_served > self.banks:
                fewest += (self.words_served + self.banks - 1) // self.banks
            elif self.words_served:
                fewest += 1
            if not self.multicast and self.words_served > words:
                depth = self._deepest(offsets, start + first, lanes, words, base, part, True)
            passes += depth
            first += lanes
        self.entry = passes | fewest << 16

    def _are_paired(
        self, offsets: Offsets, start: int, columns: int, active: Mask, apart: int
    ) -> bool:
        for lane in range(columns):
            other = lane ^ apart
            are_active: bool = other < columns and active >> lane & active >> other & 1 != 0
            if are_active and offsets[start + lane] != offsets[start + other]:
                return False
        return True

    def _deepest(
        self,
        offsets: Offsets,
        start: int,
        lanes: int,
        words: int,
        base: int,
        active: Mask,
        every_lane: bool,
    ) -> int:
        """The most words that these lanes ask of one bank."""
        self.epoch += 1
        self.further_words.clear()
        epoch = self.epoch
        banks = self.banks
        power_of_two: bool = banks & (banks - 1) == 0
        served: int = 0
        deepest: int = 1
        lane_shift = words >> 1  # the logarithm of 1, 2 or 4
        for i in range(lanes * words):
            lane = i >> lane_shift
            if active >> lane & 1:
                word = ((base + offsets[start + lane]) >> 2) + (i & (words - 1))
                bank = word & (banks - 1) if power_of_two else word % banks
                if self.epochs[bank] != epoch:
                    self.epochs[bank] = epoch
                    self.first_word[bank] = word
                    self.depths[bank] = 1
                    served += 1
                elif every_lane or (
                    self.first_word[bank] != word and self.further_words.is_new(word)
                ):
                    self.depths[bank] += 1
                    deepest = max(deepest, self.depths[bank])
                    served += 1
        self.words_served = served
        return deepest if served else 0


class Coalescer:
    """Makes the record of a global access in `entries`.

    First comes a header: the numbers of lines and of sectors, the fewest sectors that could hold
    the same bytes (for a constant load, the distinct addresses), and the number of words.
    Then for each line its number and a mask of its
    sectors. Then, for an atomic, each word with the place of its sector among those lines and its
    number of lanes.

    Where lines are evenly spaced and have the same sectors, only the first is listed, and the
    header has their spacing in place of the number of words. An atomic's are always listed.
    """

    def __init__(self, machine: Machine) -> None:
        self.width: int = machine.wave_width
        self.served_together: int = min(machine["memory.lanes"], machine.wave_width)
        self.strict: bool = machine["memory.coalescing"] == "strict"
        self.sector_shift: int = machine["sector_bytes"].bit_length() - 1
        self.line_shift: int = machine["line_bytes"].bit_length() - 1
        # Moving every address by a multiple of this changes only the numbers of lines and words.
        segment = 4 * self.served_together if self.strict else 4
        is_power_of_two = segment & (segment - 1) == 0
        self.period: int = max(machine["line_bytes"], segment) if is_power_of_two else NEVER
        self.numbering = Numbering()
        self.entries = ints(1 + 2 * MOST_COLUMNS, 0)
        self.length = 0
        self.sectors = 0
        self.ascending_sectors = ints(MOST_COLUMNS, 0)
        # For each active lane of the access at hand:
        self.touched = 0
        self.in_own_sectors = False  # so that no two can have one address
        self.addresses = ints(MOST_COLUMNS, 0)
        self.lane_of = ints(MOST_COLUMNS, 0)
        self.place_of = ints(MOST_COLUMNS, 0)

    def record(
        self, op: Op, offsets: Offsets, start: int, columns: int, base: int, active: Mask
    ) -> None:
        """For private memory, `base` counts the bytes of one lane in each earlier wave too."""
        whole_wave: bool = op.kind in (TEXTURE, CONSTANT)
        # A lane's words lie in one sector, unless they are interleaved or sectors are tiny.
        by_words: bool = op.access_words > 1 and (
            op.is_private or (op.access_bytes > 1 << self.sector_shift and op.kind != TEXTURE)
        )
        is_plain: bool = not (
            self.strict or op.is_private or op.is_atomic or whole_wave or by_words
        )
        in_one_part: bool = is_plain and columns <= self.served_together
        if in_one_part and self._record_ascending(op, offsets, start, columns, base, active):
            self._abridge()
            return
        self.length = 1
        self.sectors = 0
        self.touched = 0
        together = self.width if whole_wave else self.served_together
        first: int = 0
        while first < columns:
            lanes = min(together, columns - first)
            begin = self.touched
            self._gather(offsets, start + first, lanes, base, active, first % self.width)
            if op.is_private:
                self._interleave(begin)
            merge: bool = not self.strict or self._in_lane_order(op, begin, first)
            if by_words:
                self._split_into_words(begin, op.access_words, self.width if op.is_private else 1)
            if not whole_wave:
                self._add_lines(begin, merge)
            first += lanes
        if whole_wave:
            self._add_lines(0, True)
        lines = self.length - 1
        distinct: int = self._distinct() if lines else 0
        self._write_header(op, distinct // op.access_words if by_words else distinct)
        if op.is_atomic:
            self._add_words()
            self.entries[0] |= self.length - 1 - lines << 48
        else:
            self._abridge()

    def move(self, distance: int) -> None:
        """Makes the record that of the same access, a multiple of `period` bytes further on."""
        lines = min(self.entries[0] & FIELD, self.length - 1)
        for i in range(1, 1 + lines):
            self.entries[i] += (distance >> self.line_shift) * (1 << 16)
        for i in range(1 + lines, self.length):
            self.entries[i] += (distance >> 2) * (1 << 16) * (1 << 16)

    @out_of_line
    def _record_ascending(
        self, op: Op, offsets: Offsets, start: int, columns: int, base: int, active: Mask
    ) -> bool:
        """Where addresses never fall from lane to lane, repeats are neighbours. Else gives up."""
        sector_shift = self.sector_shift
        line_sectors = 1 << self.line_shift - sector_shift
        lines: int = 0
        active &= first_lanes(columns)
        is_even: bool = active == first_lanes(columns) and is_evenly_spaced(offsets, start, columns)
        if is_even and self._list_close_sectors(offsets, start, columns, base):
            distinct = columns if offsets[start] != offsets[start + columns - 1] else 1
        else:
            distinct = self._list_ascending_sectors(offsets, start, base, active)
            if distinct < 0:
                return False
        entry: int = -1
        for i in range(self.sectors):
            sector = self.ascending_sectors[i]
            line = sector >> self.line_shift - sector_shift << 16
            starts_line: int = line != entry & ~FIELD
            lines += starts_line
            entry = entry & (starts_line - 1) | line | bit(sector & (line_sectors - 1))
            self.entries[lines] = entry
        self.length = 1 + lines
        self._write_header(op, distinct)
        return True

    def _list_close_sectors(self, offsets: Offsets, start: int, columns: int, base: int) -> bool:
        """Evenly spaced lanes, if they are close, use every sector from the first to the last."""
        first = base + offsets[start]
        last = base + offsets[start + columns - 1]
        if not 0 <= last - first <= (columns - 1) << self.sector_shift:
            return False
        self.sectors = (last >> self.sector_shift) - (first >> self.sector_shift) + 1
        for i in range(self.sectors):
            self.ascending_sectors[i] = (first >> self.sector_shift) + i
        return True

    def _list_ascending_sectors(self, offsets: Offsets, start: int, base: int, active: Mask) -> int:
        """Gives the number of distinct addresses, or -1 if one falls."""
        sector_shift = self.sector_shift
        sectors: int = 0
        distinct: int = 0
        previous: int = -1
        previous_sector: int = -1
        while active:
            address = base + offsets[start + lowest_bit(active)]
            active &= active - 1
            if address < previous:
                return -1
            distinct += address != previous
            previous = address
            sector = address >> sector_shift
            self.ascending_sectors[sectors] = sector
            sectors += sector != previous_sector
            previous_sector = sector
        self.sectors = sectors
        return distinct

    def _abridge(self) -> None:
        step = self.entries[2] - self.entries[1]
        if self.length < 3 or step & FIELD or step <= 0 or step >> 31:
            return
        for i in range(3, self.length):
            if self.entries[i] - self.entries[i - 1] != step:
                return
        self.entries[0] |= step << 32
        self.length = 2

    def _write_header(self, op: Op, addresses: int) -> None:
        fewest = (addresses * op.access_bytes + (1 << self.sector_shift) - 1) >> self.sector_shift
        if op.kind == CONSTANT:
            fewest = addresses
        self.entries[0] = self.length - 1 | self.sectors << 16 | fewest << 32

    def _gather(
        self, offsets: Offsets, start: int, lanes: int, base: int, active: Mask, first_lane: int
    ) -> None:
        touched = self.touched
        active = active >> first_lane & first_lanes(lanes)
        while active:
            lane = lowest_bit(active)
            active &= active - 1
            self.addresses[touched] = base + offsets[start + lane]
            self.lane_of[touched] = first_lane + lane
            touched += 1
        self.touched = touched

    @out_of_line
    def _interleave(self, begin: int) -> None:
        """Puts each lane's word n beside its neighbours' word n."""
        for i in range(begin, self.touched):
            address = self.addresses[i]
            self.addresses[i] = (address & ~3) * self.width + 4 * self.lane_of[i] + (address & 3)

    @out_of_line
    def _split_into_words(self, begin: int, words: int, step: int) -> None:
        """Puts in each address's place those of its words, which are `step` words apart."""
        count = self.touched - begin
        for i in range(count * words - 1, -1, -1):
            self.addresses[begin + i] = self.addresses[begin + i // words] + 4 * step * (i % words)
        self.touched = begin + count * words

    def _in_lane_order(self, op: Op, begin: int, first_lane: int) -> bool:
        """Whether each lane k of these takes element k, a word or more, of one aligned segment."""
        if op.access_bytes < 4 or begin == self.touched:
            return False
        size = 4 if op.is_private else op.access_bytes
        segment = self.addresses[begin] - self.addresses[begin] % (size * self.served_together)
        for i in range(begin, self.touched):
            if self.addresses[i] != segment + size * (self.lane_of[i] - first_lane):
                return False
        return True

    @out_of_line
    def _add_lines(self, begin: int, merge: bool) -> None:
        """Without `merge`, every lane asks for a line of its own."""
        self.numbering.clear()
        first_entry = length = self.length
        sector_shift = self.sector_shift
        line_shift = self.line_shift - sector_shift
        in_line_mask = (1 << line_shift) - 1
        sectors: int = 0
        previous: int = -1
        place: int = 0
        for i in range(begin, self.touched):
            sector = self.addresses[i] >> sector_shift
            if sector != previous or not merge:
                previous = sector
                line = sector >> line_shift
                in_line = sector & in_line_mask
                entry = first_entry + self.numbering.number(line) if merge else length
                if entry == length:
                    self.entries[entry] = line << 16 | bit(in_line)
                    length += 1
                    sectors += 1
                else:
                    sectors += ~self.entries[entry] >> in_line & 1
                    self.entries[entry] |= bit(in_line)
                place = (entry - 1) * SECTORS_A_LINE + in_line
            self.place_of[i] = place
        self.length = length
        self.sectors += sectors
        self.in_own_sectors = merge and sectors == self.touched

    def _distinct(self) -> int:
        if self.in_own_sectors:
            return self.touched
        distinct: int = 1
        for i in range(1, self.touched):
            if self.addresses[i] > self.addresses[i - 1]:
                distinct += 1
            elif self.addresses[i] < self.addresses[i - 1]:
                return self._distinct_out_of_order()
        return distinct

    def _distinct_out_of_order(self) -> int:
        self.numbering.clear()
        for i in range(self.touched):
            self.numbering.number(self.addresses[i])
        return self.numbering.count

    @out_of_line
    def _add_words(self) -> None:
        self.numbering.clear()
        first_entry = self.length
        for i in range(self.touched):
            word = self.addresses[i] >> 2
            entry = first_entry + self.numbering.number(word)
            if entry == self.length:
                self.entries[entry] = word << 32 | self.place_of[i] << 16
                self.length += 1
            self.entries[entry] += 1
