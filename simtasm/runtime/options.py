"""How a run is made."""

from typing import NamedTuple

from simtasm import limits


class Options(NamedTuple):
    timing: bool = True
    check: bool = True
    strict: bool = False
    batch: bool = True
    max_steps: int = limits.DEFAULT_MAX_STEPS
    max_instructions: int = limits.DEFAULT_MAX_INSTRUCTIONS

    @property
    def raises_a_limit(self) -> bool:
        """Whether a limit is above its default. Such a run is never cut short as endless."""
        return (
            self.max_steps > limits.DEFAULT_MAX_STEPS
            or self.max_instructions > limits.DEFAULT_MAX_INSTRUCTIONS
        )
