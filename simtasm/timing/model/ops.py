"""An instruction as the timing model sees it, with the counts that it gathers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from simtasm.arch.machine import Machine
from simtasm.arch.opcode import AccessKind, Flow, OperandKind
from simtasm.program.instruction import Instruction
from simtasm.program.model import Program
from simtasm.timing.costs import ALWAYS_READY, NO_REGISTER, Cost, Costs
from simtasm.timing.model.native import NEVER, few_ints, in_python, ints

# Kinds. The control kinds are neighbours, and so are the accesses, so one comparison finds each.
COMPUTE: Final = 0
FLOW: Final = 1
LAUNCH: Final = 2
SYNCHRONIZE: Final = 3
END: Final = 4
SHARED: Final = 5
CONSTANT: Final = 6
LOAD: Final = 7
STORE: Final = 8
ATOMIC: Final = 9
TEXTURE: Final = 10

STATE_COUNT: Final = 9  # the length of WAVE_STATES
PORT: Final = 0  # the pipe of global accesses

KIND_BITS: Final = 4
FIRST_OPERANDS: Final = 4

_SPACE_KINDS = {"shared": SHARED, "constant": CONSTANT}
_ACCESS_KINDS = {
    AccessKind.LOAD: LOAD,
    AccessKind.STORE: STORE,
    AccessKind.UPDATE: ATOMIC,
    AccessKind.SAMPLE: TEXTURE,
}


class Op:
    def __init__(
        self, pc: int, instruction: Instruction, cost: Cost, ordered: bool, machine: Machine
    ) -> None:
        opcode = instruction.opcode
        self.pc = pc
        self.kind = kind_of(instruction, cost)
        self.signature: int = pc << KIND_BITS | self.kind
        self.pipe: int = cost.pipe
        self.hold: int = cost.hold
        self.latency: int = cost.latency
        self.destination: int = (*cost.destinations, NO_REGISTER)[0]
        self.destination_count: int = len(cost.destinations)
        self.destinations = ints(self.destination_count, 0)
        for position, entry in enumerate(cost.destinations):
            self.destinations[position] = entry
        self.slots: int = cost.slots
        self.packed: bool = cost.packed
        self.starts_bundle: bool = self.kind == COMPUTE and not cost.packed
        self.stalls_wave: bool = COMPUTE < self.kind < SHARED  # until it completes
        self.needs_context: bool = cost.needs_context
        self.may_await_access: bool = cost.may_await_access
        self.operand_count: int = len(cost.waits_for)
        self.has_many_operands: bool = self.operand_count > FIRST_OPERANDS
        self.operands = ints(self.operand_count, 0)
        for position, entry in enumerate(cost.waits_for):
            self.operands[position] = entry
        # The first operands get a field each, since the host mispredicts a loop of varying length.
        self.firsts = few_ints(FIRST_OPERANDS)
        for i in range(FIRST_OPERANDS):
            is_used: bool = i < self.operand_count
            self.firsts[i] = self.operands[i] if is_used else ALWAYS_READY
        self.ordered = ordered
        self.may_leave_core: bool = ordered or self.kind == LAUNCH or self.kind > SHARED
        # Where a scheduler issues once in a cycle, nobody can tell that a pipe is held for one.
        self.holds_pipe: bool = cost.hold > 1 or machine["issue_width"] > 1
        has_extras: bool = self.holds_pipe or self.destination_count > 1 or machine["slots"] > 1
        self.is_plain: bool = self.kind < SHARED and not has_extras
        self.sprints: bool = self.is_plain and self.kind <= FLOW and not ordered
        self.has_target: bool = opcode.may_jump
        # Of a jump, the first that any wave took. Only the others get records.
        self.usual_target: int = NEVER if self.has_target else pc + 1
        self.synchronizes: bool = opcode.synchronizes
        self.is_atomic: bool = opcode.operation is not None
        self.is_load: bool = opcode.access is not None and not opcode.writes_memory
        self.is_private: bool = opcode.space == "private"
        self.access_bytes: int = opcode.access.bytes if opcode.access else 0
        self.access_words: int = max(self.access_bytes // 4, 1)

        # For `Rounds`. `delay` is the cycles after its issue in which it keeps its wave from
        # issuing, and `silence` those of them that count as `control`.
        interval: int = max(machine["issue_interval"], 1)
        self.shortest_round: int = max(self.latency, interval) if self.sprints else NEVER
        self.delay: int = (self.shortest_round if self.stalls_wave else interval) - 1
        self.silence: int = (self.latency - 1) * self.stalls_wave

        self.states = few_ints(STATE_COUNT)
        self.requests = 0
        self.transfers = 0  # sectors, or passes of shared memory
        self.fewest_transfers = 0
        self.waits = ints(0, 0)  # pairs of an access's PC and the cycles spent here waiting for it
        self.wait_cells = 0

    def blame(self, access: int, cycles: int) -> None:
        at: int = 0
        while at < self.wait_cells and self.waits[at] != access:
            at += 2
        if at == self.wait_cells:
            self._add_wait(access)
        self.waits[at + 1] += cycles

    @in_python
    def _add_wait(self, access: int) -> None:
        self.waits.extend((access, 0))
        self.wait_cells += 2


@in_python
def kind_of(instruction: Instruction, cost: Cost) -> int:
    if cost.ends_wave:
        return END
    opcode = instruction.opcode
    if opcode.access:
        return _SPACE_KINDS.get(opcode.space, _ACCESS_KINDS[opcode.access.kind])
    if opcode.flow is Flow.BARRIER:
        return SYNCHRONIZE
    if opcode.takes(OperandKind.KERNEL):
        return LAUNCH
    return FLOW if instruction.kind == "control" else COMPUTE


@in_python
def make_ops(program: Program, costs: Costs, ordered: Sequence[bool]) -> list[Op]:
    """An Op for each PC. A `print` has that of the instruction after it, which skips it."""
    ops: list[Op] = []
    for pc, cost in enumerate(costs.by_pc):
        if cost is not None:
            ops += [Op(pc, program.instructions[pc], cost, ordered[pc], costs.machine)] * (
                pc + 1 - len(ops)
            )
    op: Op
    following: Op
    for op, following in pairwise(ops):
        if op is not following and op.destination in following.operands:
            op.delay = op.shortest_round - 1
    return ops
