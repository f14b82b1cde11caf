"""Whether some numbers fit a buffer: in count, in shape and in type."""

import math
import sys
from collections.abc import Callable
from itertools import accumulate
from numbers import Real
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simtasm.diagnostics import InputError, Span, counted, error

# Stands for a finite number too large for binary64, which must not pass as an infinity.
HUGE = sys.float_info.max


class Target(NamedTuple):
    """A buffer to be filled, and the file or argument that fills it."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    file: str | None
    subject: str = "the file"

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def type_name(self) -> str:
        return f"{self.dtype.kind}{8 * self.dtype.itemsize}"

    def refuse(self, message: str, hint: str = "", span: Span | None = None) -> InputError:
        place = span or (Span(self.file) if self.file is not None else None)
        return InputError(error("bad-data", message, place, hint))

    def check_shape(self, shape: tuple[int, ...], hint: str = "") -> None:
        """A flat list fits any shape, and any shape a flat buffer; else the rows must agree."""
        count = math.prod(shape)
        if count != self.elements:
            raise self.refuse(
                f"{self.subject} has {counted(count, 'value')}{_dimensions(shape)}, "
                f"but the buffer has {self.elements:,}{_dimensions(self.shape)}",
                hint,
            )
        is_flat = count in shape or count in self.shape or count == 1
        if not is_flat and self.shape[0] not in accumulate(shape, mul):
            raise self.refuse(
                f"{self.subject} has the shape {shape}, but the buffer has {self.shape}",
                "transpose it: a shape is (rows, columns)"
                if shape == self.shape[::-1]
                else "give it the buffer's rows and columns, or make it one flat list",
            )

    def fit(self, array: NDArray[Any], locate: Callable[[int], Span] | None = None) -> NDArray[Any]:
        """Flat, in the buffer's type, and perhaps a view. `locate` finds an element in a text."""
        self.check_shape(array.shape)
        with np.errstate(all="ignore"):
            result = array.astype(self.dtype, order="C", copy=False).reshape(-1)
            if np.can_cast(array.dtype, self.dtype):
                return result
            flat = array.reshape(-1)
            if self.dtype.kind == "f":
                wrong = np.isinf(result) & np.isfinite(flat)
            else:
                # Whatever the cast did, a value fits if it came through unchanged.
                wrong = result.astype(np.float64) != flat
        if not wrong.any():
            return result
        first = int(wrong.argmax())
        span = locate(first) if locate else None
        if span:
            culprit = quoted(span.text[span.column - 1 :][: span.length])
        else:
            index = ", ".join(map(str, np.unravel_index(first, array.shape)))
            value = "too large" if abs(flat[first].item()) == HUGE else str(flat[first])
            culprit = f"element [{index or 0}] of {self.subject}, {value},"
        others = int(wrong.sum()) - 1
        raise self.refuse(
            f"{culprit} does not fit {self.type_name}, which holds {self._range()}"
            + (f" ({others:,} more like it)" if others else ""),
            "change the value, or the buffer's type",
            span,
        )

    def _range(self) -> str:
        if self.dtype.kind == "f":
            return "magnitudes up to about 3.4e38"
        bounds = np.iinfo(self.dtype)
        return f"whole numbers from {bounds.min:,} to {bounds.max:,}"


def convert(
    array_like: object, dtype: np.dtype[Any], shape: tuple[int, ...], what: str
) -> NDArray[Any]:
    """A caller's numbers as a flat array, which may be a view. `what` names them in an error."""
    target = Target(np.dtype(dtype), tuple(shape), None, what)
    mask = getattr(array_like, "mask", None)
    if isinstance(mask, np.ndarray) and mask.any():
        raise target.refuse(f"{what} has masked elements", "give them values with `.filled()`")
    if isinstance(array_like, bytes) and target.dtype == np.uint8:
        array_like = memoryview(array_like)
    try:
        array = np.asarray(array_like)
    except (ValueError, TypeError):
        raise target.refuse(f"{what} is not an array: its rows differ in length") from None
    if array.dtype.kind == "O" and all(isinstance(item, Real) for item in array.flat):
        array = np.array([to_float(item) for item in array.flat]).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise target.refuse(
            f"{what} holds something other than real numbers",
            "pass a numpy array or a list of numbers",
        )
    return target.fit(array)


def to_float(number: Real | int) -> float:
    try:
        return float(number)
    except OverflowError:
        return HUGE


def quoted(text: str) -> str:
    """A piece of a file, short enough for a message."""
    return f"`{text}`" if len(text) <= 40 else f"`{text[:37]}...`"


def _dimensions(shape: tuple[int, ...]) -> str:
    return f" ({' x '.join(map(str, shape))})" if len(shape) > 1 else ""
