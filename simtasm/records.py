"""What the engine tells the timing model. Neither imports the other.

The engine runs a *batch*: consecutive whole groups of one grid. A *row* is a wave's position in
its batch, so row = group in the batch * waves a group + wave in the group. Each batch writes to
its own log, and the timing model issues from it, wave by wave.

A wave starts at its kernel's first instruction and goes on to the next one unless a record says
otherwise. Records of one wave arrive in program order, always before the `executed` call that
covers their instruction. `print` is not an instruction here: it is never counted or recorded, and
a wave that stands at one is, for timing, at the first instruction after it.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]  # every array here is C-contiguous and may be read-only

WAVE_ENDED = -1  # where a kernel's `.end` goes, once its wave has no other path


def after_barrier(pc: int) -> int:
    """The target of a wave that waits for its group and then goes on at `pc`; and the reverse."""
    return -2 - pc


class WaveLog(Protocol):
    """Each `_one` method is its namesake for a lone wave, without arrays to set up."""

    def executed(self, rows: Rows, count: int) -> None:
        """These waves have executed `count` more instructions, which may now issue."""

    def executed_one(self, row: int, count: int) -> None: ...

    def jumped(self, rows: Rows, pc: int, ahead: int, targets: NDArray[np.int64]) -> None:
        """Where each wave went. Made for every instruction whose opcode `may_jump`.

        `ahead` is how many instructions before this one have yet to be covered by `executed`.
        """

    def jumped_alike(self, rows: Rows, pc: int, ahead: int, target: int) -> None: ...

    def jumped_one(self, row: int, pc: int, ahead: int, target: int) -> None: ...

    def accessed(
        self,
        rows: Rows,
        pc: int,
        base: int,
        offsets: NDArray[np.uint32],
        active: NDArray[np.uint64],
    ) -> None:
        """The memory that `ld`, `st`, `atom` or `tex` touches. Made even with no lane active.

        `offsets` is [waves, columns]. Lane i touches the byte address `base + offsets[wave, i]`
        if bit i of `active[wave]` is set; other lanes' offsets are rubbish. A scalar access has
        one column. `tex` has a whole multiple of the wave width, a set of columns for each texel
        that a lane reads, and the bit for column i is i mod width. A private address is the
        position in the lane's own memory, from 0 up to `Program.footprint`.
        """

    def accessed_again(
        self,
        rows: Rows,
        pc: int,
        base: int,
        offsets: NDArray[np.uint32],
        active: NDArray[np.uint64],
        notes: dict[object, Any],
    ) -> None:
        """The same, for waves, lanes and offsets that may recur with another base.

        `notes` comes with them each time, and the log keeps there what it can use again.
        """

    def accessed_one(
        self, row: int, pc: int, base: int, offsets: NDArray[np.uint32], active: int
    ) -> None:
        """`offsets` is [1, columns]."""

    def held_bytes(self) -> int:
        """The size of the records that have not been issued yet."""

    def issued_at(self, row: int) -> int:
        """The cycle in which a wave issued its latest order-dependent instruction."""

    def issued_counts(self) -> NDArray[np.int64]:
        """For each row, how many instructions have issued; -1 if it has not been dispatched."""
