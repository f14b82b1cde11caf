"""Parses one statement with the grammar in `isa/grammar.lark`."""

import re
from collections.abc import Sequence
from functools import cache, partialmethod
from typing import TYPE_CHECKING, Any, cast

from simtasm import limits
from simtasm.assembler.errors.log import Mistake
from simtasm.assembler.parse.scanner import QUOTED
from simtasm.assembler.parse.syntax import Kind, Node, Statement
from simtasm.grammars import generated

if TYPE_CHECKING:
    from lark import Lark, Token

_BRACKET = re.compile(rf"{QUOTED}|(?P<opens>[([])|(?P<closes>[])])")
_PLAIN_ITEM = re.compile(r"\s*(-?[0-9][0-9.]*(?:e[-+]?[0-9]+)?|0x[0-9a-fA-F]+)\s*")


class Unparsable(Exception):
    """`start` is the offset of the first thing that does not fit, or of the end."""

    def __init__(self, start: int) -> None:
        super().__init__(start)
        self.start = start


def parse_statement(code: str) -> Statement:
    _check_nesting(code)
    try:
        return cast(Statement, _parser().parse(code))
    except generated("grammar").UnexpectedToken as failure:
        at_end = failure.token.type == "$END"
        raise Unparsable(len(code) if at_end else failure.token.start_pos or 0) from None
    except generated("grammar").UnexpectedCharacters as failure:
        raise Unparsable(failure.pos_in_stream or 0) from None


def parse_expression(code: str, start: int = 0) -> Node:
    """Raises Unparsable unless the code, which stands at `start`, is exactly one expression."""
    # It is parsed as an operand, since a second start rule would double the parser's tables.
    try:
        labels, _, operands = parse_statement(f"_ {code}")
    except Unparsable as failure:
        raise Unparsable(start + failure.start - 2) from None
    if labels or len(operands) != 1 or operands[0].kind == "keyword":
        raise Unparsable(start + (code.find(",") if len(operands) > 1 else 0))
    return _moved(operands[0], start - 2)


def _check_nesting(code: str) -> None:
    if code.count("(") + code.count("[") <= limits.NESTING:
        return
    depth = 0
    for match in _BRACKET.finditer(code):
        depth += bool(match["opens"]) - bool(match["closes"])
        if depth > limits.NESTING:
            place = Node("broken", "", (), *match.span())
            raise Mistake("limit", f"brackets nest more than {limits.NESTING} deep", place)


def _moved(node: Node, by: int) -> Node:
    children = tuple(_moved(child, by) for child in node.children)
    return Node(node.kind, node.text, children, node.start + by, node.end + by)


def _node(kind: Kind, first: "Token", children: Sequence[Node] = (), last: Any = None) -> Node:
    """From `first` to `last`, which is a token or a node."""
    last = first if last is None else last
    end = last.end if isinstance(last, Node) else last.end_pos
    return Node(kind, str(first), tuple(children), first.start_pos or 0, end)


class _Builder:
    """A method for each rule of the grammar, called with the rule's parts."""

    def statement(self, parts: list[Any]) -> Statement:
        *labels, head, operands = parts
        return Statement(tuple(labels), head and _node("name", head), operands or ())

    def macro_heading(self, parts: list[Any]) -> Statement:
        *labels, head, name, parameters = parts
        operands = (_node("name", name), *(parameters or ()))
        return Statement(tuple(labels), _node("name", head), operands)

    def _leaf(self, kind: Kind, parts: list[Any]) -> Node:
        return _node(kind, parts[0])

    label = name = partialmethod(_leaf, "name")
    number = partialmethod(_leaf, "number")
    string = partialmethod(_leaf, "string")

    def items(self, parts: list[Any]) -> tuple[Node, ...]:
        return tuple(parts)

    operands = items

    def keyword(self, parts: list[Any]) -> Node:
        return _node("keyword", parts[0], parts[1:], parts[1])

    def unary(self, parts: list[Any]) -> Node:
        return _node("unary", parts[0], parts[1:], parts[1])

    def binary(self, parts: list[Any]) -> Node:
        left, operator, right = parts
        return Node("binary", str(operator), (left, right), left.start, right.end)

    def conditional(self, parts: list[Any]) -> Node:
        return Node("conditional", "?", tuple(parts), parts[0].start, parts[2].end)

    def call(self, parts: list[Any]) -> Node:
        return _node("call", parts[0], parts[2] or (), parts[3])

    def index(self, parts: list[Any]) -> Node:
        return _node("index", parts[0], parts[2:3], parts[3])

    def parentheses(self, parts: list[Any]) -> Node:
        return _node("parentheses", parts[0], parts[1] or (), parts[2])

    def brackets(self, parts: list[Any]) -> Node:
        return _node("brackets", parts[0], parts[1] or (), parts[2])

    def long_list(self, parts: list[Any]) -> Node:
        (token,) = parts
        pieces = token[1:-1].split(",")
        if not pieces[-1].strip():
            pieces.pop()
        items = []
        start = token.start_pos + 1
        for piece in pieces:
            if plain := _PLAIN_ITEM.fullmatch(piece):
                items.append(
                    Node("number", plain[1], (), start + plain.start(1), start + plain.end(1))
                )
            else:
                items.append(parse_expression(piece, start))
            start += len(piece) + 1
        return Node("brackets", "[", tuple(items), token.start_pos, token.end_pos)


@cache
def _parser() -> "Lark":
    return cast("Lark", generated("grammar").Lark_StandAlone(transformer=_Builder()))
