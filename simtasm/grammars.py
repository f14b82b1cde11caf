"""The parsers that lark generates from the grammars. They load in a fraction of lark's own time."""

import marshal
import sys
from functools import cache, partial
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from types import ModuleType
from typing import Any

from simtasm import diskcache, resources

_OPTIONS: dict[str, dict[str, Any]] = {
    "grammar": {"start": "statement"},
    "ptx": {"lexer": "basic"},
}


@cache
def generated(name: str) -> ModuleType:
    """The module for `isa/NAME.lark`. It has `Lark_StandAlone`, and copies of lark's classes."""
    lark = find_spec("lark")
    assert lark and lark.origin, "lark is not installed"
    grammar = resources.ISA / f"{name}.lark"
    sources = (grammar, Path(__file__), Path(lark.origin))  # the last holds lark's version
    code = diskcache.kept(f"{name}_parser", sources, partial(_generate, grammar))
    module = ModuleType(f"_simtasm_{name}_parser")
    sys.modules[module.__name__] = module
    exec(marshal.loads(code), vars(module))
    return module


def _generate(grammar: Path) -> bytes:
    from lark import Lark
    from lark.tools.standalone import gen_standalone

    parser = Lark(grammar.read_text(encoding="utf-8"), parser="lalr", **_OPTIONS[grammar.stem])
    source = StringIO()
    gen_standalone(parser, out=source, compress=True)  # type: ignore[no-untyped-call]
    return marshal.dumps(compile(source.getvalue(), f"<parser of {grammar.name}>", "exec"))
