"""The few primitives that the compiled build replaces with those of `native.pxi`."""

from contextlib import nullcontext
from operator import sub
from typing import Any, TypeVar

from numpy.typing import NDArray

Mask = int
Ints = list[int]
Masks = list[int]
Offsets = list[int]
Table = list  # of objects, none of which is dropped or replaced while the model runs

NEVER = 1 << 56  # which leaves room for a few bits beside a cycle

_Method = TypeVar("_Method")


def out_of_line(method: _Method) -> _Method:
    """Marks a method that is long or seldom run. The others are compiled into their callers."""
    return method


def in_python(method: _Method) -> _Method:
    """Marks a function that makes or uses Python's objects. The others need no GIL."""
    return method


without_gil = nullcontext


def ints(length: int, fill: int) -> Ints:
    return [fill] * length


def few_ints(length: int) -> Ints:
    """Zeros for an attribute. `length` names a constant, so C can keep them in the object."""
    return [0] * length


def lengthen(cells: Ints, count: int) -> None:
    """Adds cells that will be written before they are read."""
    cells += [0] * count


def masks(length: int) -> Masks:
    return [0] * length


def ints_of(values: NDArray[Any]) -> Ints:
    flat: Ints = values.ravel().tolist()
    return flat


masks_of = offsets_of = ints_of

bit = [1 << position for position in range(64)].__getitem__


def repeats_row(offsets: Offsets, start: int, columns: int) -> bool:
    """Whether the row at `start` is the row before it with one number added to all."""
    row, before = offsets[start : start + columns], offsets[start - columns : start]
    return len(set(map(sub, row, before))) == 1


def is_evenly_spaced(offsets: Offsets, start: int, columns: int) -> bool:
    """Whether each offset of a row is one and the same step, up or down, from the one before."""
    row = offsets[start : start + columns]
    return len(set(map(sub, row[1:], row))) <= 1


count_bits = int.bit_count  # of at most 16


def prefetch(cells: Ints, position: int) -> None:
    """Has the host start to fetch a cell, which need not exist."""


def rotated(mask: Mask, first: int) -> Mask:
    """Its 64 bits, going round from `first`."""
    return (mask >> first | mask << (64 - first)) & 0xFFFFFFFFFFFFFFFF


def lowest_bit(mask: Mask) -> int:
    return (mask & -mask).bit_length() - 1
