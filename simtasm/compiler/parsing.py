"""PTX text to a Module."""

from __future__ import annotations

import math
import re
import struct
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from simtasm import limits
from simtasm.compiler.syntax import (
    Compound,
    Function,
    Label,
    Literal,
    Module,
    Place,
    Scope,
    Statement,
    Term,
    Variable,
)
from simtasm.diagnostics import InputError, Span, error
from simtasm.grammars import generated

if TYPE_CHECKING:
    from lark import Lark, Token, Tree, UnexpectedInput

_FILE = re.compile(r'^\s*\.file\s+(\d{1,9})\s+"([^"\n]*)"(?:\s+"([^"\n]*)")?', re.MULTILINE)
_POSITION = re.compile(r"(?:\.loc|inlined_at)\s+(\d{1,9})\s+(\d{1,7})\s+(\d+)")


class _Malformed(Exception):
    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.token = token


def parse(text: str, name: str) -> Module:
    """Raises InputError, with the place in the PTX."""
    builder = _Builder(text, name)
    try:
        module: Module = builder.transform(_parser().parse(text))
    except generated("ptx").UnexpectedInput as failure:
        token = getattr(failure, "token", None)
        found = "its end" if token is not None and token.type == "$END" else "this"
        raise _error(f"PTX cannot have {found} here", text, name, failure) from None
    except RecursionError:
        raise _error("the braces or brackets nest too deeply", text, name, None) from None
    if builder.malformed is not None:
        raise _error(str(builder.malformed), text, name, builder.malformed.token)
    return module


def _error(message: str, text: str, name: str, at: Token | UnexpectedInput | None) -> InputError:
    line, column = (max(getattr(at, field, None) or 1, 1) for field in ("line", "column"))
    return InputError(
        error("ptx", message, Span(name, line, column, 1, text.split("\n")[line - 1]))
    )


@cache
def _parser() -> Lark:
    return cast("Lark", generated("ptx").Lark_StandAlone())


def _compound(kind: str) -> Any:
    return lambda self, *parts: Compound(kind, tuple(parts))


def _bracketed(kind: str) -> Any:
    return lambda self, parts: Compound(kind, parts)


class _Builder:
    """Has a method for each rule of the grammar."""

    def __init__(self, text: str, name: str) -> None:
        self.malformed: _Malformed | None = None
        self._name = name
        self._files = {
            number: f"{first}/{second}"
            if second and not second.startswith("/")
            else second or first
            for number, first, second in _FILE.findall(text)
        }
        self._place: Place | None = None
        self._callers: dict[tuple[str, ...], Place | None] = {}

    def transform(self, tree: Tree[Token]) -> Any:
        """Lark's Transformer does the same, but wraps the method anew for each node."""
        parts = [
            self.transform(each) if type(each) is type(tree) else each for each in tree.children
        ]
        return getattr(self, tree.data)(*parts)

    sum, both = _compound("sum"), _compound("both")
    address, vector, listed = _bracketed("address"), _bracketed("vector"), _bracketed("listed")

    def name(self, token: Token) -> str:
        return str(token)

    def negated(self, token: Token) -> Compound:
        return Compound("negated", (str(token),))

    def converted(self, token: Token, operand: Term) -> Compound:
        return Compound("converted", (str(token), operand))

    def number(self, token: Token) -> int | Literal:
        text = token.lower().rstrip("u")
        if len(text) > limits.NUMBER_CHARACTERS:
            return self._reject("this number is too long", token)
        if text[:2] in ("0f", "0d"):
            return Literal(int(text[2:], 16), 32 if text[1] == "f" else 64)
        if not text.startswith("0x") and ("." in text or "e" in text):
            return Literal(int.from_bytes(struct.pack("<d", float(text)), "little"), 64)
        is_octal = re.fullmatch(r"0\d+", text)
        if is_octal and not set(text).isdisjoint("89"):
            return self._reject("an octal number has no 8 or 9", token)
        return int(text, 8 if is_octal else 0)

    def negative(self, token: Token) -> int | Literal:
        value = self.number(token)
        if isinstance(value, Literal):
            return value._replace(bits=value.bits ^ 1 << value.size - 1)
        return -value

    def _count(self, token: Token) -> int:
        value = self.number(token)
        return value if isinstance(value, int) else self._reject("this must be whole", token)

    def _reject(self, message: str, token: Token) -> int:
        self.malformed = self.malformed or _Malformed(message, token)
        return 0

    def operands(self, *terms: Any) -> tuple[Any, ...]:
        return terms

    qualifiers = dimensions = parameters = operands

    def tuning(self, word: Token, *sizes: Token) -> int | None:
        """The most threads of a block, if this directive bounds them."""
        return math.prod(map(self._count, sizes)) if word in (".maxntid", ".reqntid") else None

    def dimension(self, size: Token | None) -> int:
        return 0 if size is None else self._count(size)

    def declarator(
        self, name: Token, count: Token | None, shape: tuple[int, ...], values: Term | None
    ) -> Variable:
        many = None if count is None else self._count(count)
        return Variable(str(name), (), 0, many, shape, values, self._at(name))

    def parameter(self, qualifiers: tuple[Token, ...], variable: Variable) -> Variable:
        numbers = [self._count(each) for each in qualifiers if each.type == "NUMBER"]
        words = tuple(each[1:] for each in qualifiers if each.type == "WORD")
        if not {"texref", "surfref"}.isdisjoint(words):  # a word that holds a handle
            words = ("const", "u32", "handle") if "global" in words else (*words, "u64")
        return variable._replace(words=words, alignment=max(numbers, default=0))

    def declaration(self, qualifiers: tuple[Token, ...], *variables: Variable) -> list[Variable]:
        return [self.parameter(qualifiers, each) for each in variables]

    def local(self, *parts: Any) -> list[Variable]:
        first = [each for each in parts if isinstance(each, generated("ptx").Token)]
        return self.declaration((*first, *parts[len(first)]), *parts[len(first) + 1 :])

    def line(self, token: Token) -> list[Variable]:
        """Code from a toolkit's header counts for the line that it was inlined into."""
        match _POSITION.findall(token):
            case [(file, line, _) as position, *callers] if int(line) and file in self._files:
                place: Place | None = Place(self._files[file], int(line))
                if "/include/" in self._files[file].replace("\\", "/"):
                    place = self._callers.get(callers[0]) if callers else None
                self._place = self._callers[position] = place or self._place
        return []

    def _at(self, token: Token) -> Place:
        return self._place or Place(self._name, token.line or 1)

    def label(self, name: Token) -> Label:
        return Label(str(name))

    def instruction(self, guard: Term | None, name: Token, operands: tuple[Term, ...]) -> Statement:
        return Statement(guard, str(name), operands, self._at(name))

    def block(self, *items: Any) -> Scope:
        return Scope(tuple(x for item in items for x in (item if type(item) is list else [item])))

    def function(self, _: object, kind: Token, results: Any, name: Token, *rest: Any) -> Function:
        body = rest[-1] if isinstance(rest[-1], Scope) else None
        statements = (each for each in body.items if isinstance(each, Statement)) if body else ()
        place = next((each.place for each in statements), self._at(name))
        self._place = None
        bound = min((each for each in rest if isinstance(each, int)), default=None)
        signature = kind == ".entry", results or (), rest[0] or ()
        return Function(str(name), *signature, body, place, bound)

    def start(self, *items: Function | list[Variable]) -> Module:
        module = Module()
        for item in items:
            if isinstance(item, list):
                module.variables |= {each.name: each for each in item}
            elif item.body is not None or item.name not in module.functions:
                module.functions[item.name] = item
        return module
