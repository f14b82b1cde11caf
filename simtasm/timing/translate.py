"""Turns the files of `model/` into one Cython module, with C types taken from their annotations.

One module, so that the C compiler can inline across files. `model/__init__.py` lists the habits
that the files keep for this to work.
"""

import ast
import graphlib
from itertools import compress
from pathlib import Path

_PACKAGE = "simtasm.timing.model."
_PUBLIC_CLASSES = ("Timing", "Log")  # Python sees their members that have no leading underscore
# Held in locals and parameters as bare pointers: counting references took a tenth of the time.
_BORROWED_CLASSES = ("Cache", "Core", "Grid", "Op", "Scheduler", "Wave")
_ARRAY_VIEWS = {"Ints": "int_cells", "Masks": "mask_cells", "Offsets": "offset_cells"}
_ARRAY_MAKERS = {"ints": "Ints", "masks": "Masks"}
_INLINE_MAKER = "few_ints"
_ARITHMETIC = ("min", "max", "range", "bit", "lowest_bit", "count_bits")
_POINTER = "cython.p_void"
_C_TYPES = {
    "int": "cython.longlong",
    "Mask": "cython.ulonglong",
    "bool": "cython.bint",
    "list": "list",
    "dict": "dict",
    **dict.fromkeys(_ARRAY_VIEWS, "carray.array"),
}
# What a C function returns to say that it raised. Without one, every call would ask Python.
_ERROR_VALUES = {
    "None": "-1, check=False",
    "bool": "-1, check=False",
    "int": "-0x7FFFFFFFFFFFFFFF, check=False",
    "Mask": "0xBAD0BAD0BAD0BAD, check=True",
}
_HEADER = """\
# cython: language_level=3, infer_types=True, cdivision=True, binding=False
# cython: boundscheck=False, wraparound=False
cimport cython
import typing
"""


def translate(folder: Path) -> str:
    statements = [
        statement
        for module in _in_import_order(folder)
        for statement in module.body
        if not _imported_sibling(statement)
    ]
    tree = _Translator(statements).visit(ast.Module(statements, []))
    native = (folder / "native.pxi").read_text(encoding="utf-8")
    return f"{_HEADER}{native}\n{ast.unparse(ast.fix_missing_locations(tree))}\n"


def _imported_sibling(statement: ast.stmt) -> str:
    module = (statement.module or "") if isinstance(statement, ast.ImportFrom) else ""
    return module.removeprefix(_PACKAGE) if module.startswith(_PACKAGE) else ""


def _in_import_order(folder: Path) -> list[ast.Module]:
    modules = {path.stem: ast.parse(path.read_bytes()) for path in sorted(folder.glob("*.py"))}
    needs = {
        name: sorted(set(map(_imported_sibling, module.body)) - {""})
        for name, module in modules.items()
    }
    order = graphlib.TopologicalSorter(needs).static_order()
    return [modules[name] for name in order if name not in ("native", "__init__")]


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _cast(c_type: str, value: ast.expr) -> ast.expr:
    return ast.Call(_expression("cython.cast"), [_expression(c_type), value], [])


def _type_name(annotation: ast.expr | None) -> str:
    """The outermost name: "list" for `list[int]`, and "Wave" for `Wave | None`."""
    return ast.unparse(annotation).partition("[")[0].partition(" ")[0] if annotation else ""


def _is_public(owner: str, member: str) -> bool:
    return owner in _PUBLIC_CLASSES and not member.startswith("_")


def _is_c_only(owner: str, function: str) -> bool:
    return function != "__init__" and not _is_public(owner, function)


def _only_computes(function: ast.FunctionDef) -> bool:
    return not any(
        isinstance(node, ast.Raise | ast.Dict | ast.List)
        or (isinstance(node, ast.Call) and ast.unparse(node.func) not in _ARITHMETIC)
        for node in ast.walk(function)
    )


class _Translator(ast.NodeTransformer):
    def __init__(self, statements: list[ast.stmt]) -> None:
        classes = [found for found in statements if isinstance(found, ast.ClassDef)]
        self.c_types = _C_TYPES | {found.name: found.name for found in classes}
        self.result_types = _ARRAY_MAKERS | {found.name: found.name for found in classes}
        self.constants: dict[str, ast.expr] = {}
        for found in statements:
            if isinstance(found, ast.FunctionDef):
                self.result_types[found.name] = _type_name(found.returns)
            elif isinstance(found, ast.AnnAssign) and isinstance(found.value, ast.Constant):
                self.constants[ast.unparse(found.target)] = found.value
        self.attributes = {found.name: self._attribute_types(found) for found in classes}
        self.borrowed_parameters = {
            (owner.name, method.name): [
                _type_name(found.annotation) in _BORROWED_CLASSES for found in method.args.args[1:]
            ]
            for owner in classes
            for method in owner.body
            if isinstance(method, ast.FunctionDef) and _is_c_only(owner.name, method.name)
        }
        self.owner = ""  # the class at hand
        self.locals: dict[str, str] = {}
        self.borrowed: set[str] = set()  # of the locals
        self.returns_nothing = False

    def _attribute_types(self, definition: ast.ClassDef) -> dict[str, str]:
        init = next(f for f in definition.body if getattr(f, "name", "") == "__init__")
        assert isinstance(init, ast.FunctionDef)
        parameters = {found.arg: _type_name(found.annotation) for found in init.args.args}
        types = {}
        for statement in init.body:
            match statement:
                case ast.AnnAssign(target=ast.Attribute(attr=name)):
                    types[name] = _type_name(statement.annotation)
                case ast.Assign(targets=[ast.Attribute(attr=name)], value=ast.Name(id=source)):
                    types[name] = parameters[source]
                case ast.Assign([ast.Attribute(attr=name)], call) if length := self._inline(call):
                    types[name] = f"int64_t[{length}]"
                    self.c_types[types[name]] = types[name]
                case ast.Assign([ast.Attribute(attr=name)], ast.Call(func=ast.Name(id=maker))):
                    types[name] = self.result_types[maker]
                case ast.Assign(targets=[ast.Attribute(attr=name)]):
                    types[name] = type(ast.literal_eval(statement.value)).__name__
        return types

    def _inline(self, value: ast.expr) -> str:
        """The length of an array that is kept inside its object, or "" for any other value."""
        match value:
            case ast.Call(ast.Name(id=maker), [ast.Name(id=length)]) if maker == _INLINE_MAKER:
                return ast.unparse(self.constants[length])
        return ""

    def _type_of(self, node: ast.expr) -> str:
        """The annotated type of a name, or of a chain of attributes that starts at one."""
        if isinstance(node, ast.Attribute):
            return self.attributes.get(self._type_of(node.value), {}).get(node.attr, "")
        return self.locals.get(node.id, "") if isinstance(node, ast.Name) else ""

    def _c_type(self, annotation: ast.expr | None) -> ast.expr:
        c_type = self.c_types.get(_type_name(annotation), "object")
        # Cython checks for None wherever it is not allowed, and mypy has done that already.
        is_optional = c_type != "object" and not c_type.startswith("cython.")
        return _expression(f"typing.Optional[{c_type}]" if is_optional else c_type)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        self.owner = node.name
        self.generic_visit(node)
        self.owner = ""
        declarations = []
        for name, type_name in self.attributes[node.name].items():
            visibility = ", visibility='public'" if _is_public(node.name, name) else ""
            c_type = self.c_types.get(type_name, "object")
            declarations += ast.parse(f"{name} = cython.declare({c_type}{visibility})").body
        node.body[:0] = declarations
        node.decorator_list = [_expression("cython.final"), _expression("cython.cclass")]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        is_public, is_c_only = _is_public(self.owner, node.name), _is_c_only(self.owner, node.name)
        # A C function that returns void must ask Python about errors after every call.
        self.returns_nothing = is_c_only and _type_name(node.returns) == "None"
        self.locals = {found.arg: _type_name(found.annotation) for found in node.args.args}
        self.locals["self"] = self.owner
        borrows = self.borrowed_parameters.get((self.owner, node.name), [])
        self.borrowed = {found.arg for found in compress(node.args.args[1:], borrows)}
        cannot_fail = is_c_only and _only_computes(node)
        self.generic_visit(node)
        for argument in node.args.args:
            if argument.arg in self.borrowed:
                argument.annotation = _expression(_POINTER)
            elif argument.annotation:
                argument.annotation = self._c_type(argument.annotation)
        error_value = _ERROR_VALUES.get(_type_name(node.returns))
        node.returns = self._c_type(node.returns)
        if is_c_only:
            is_out_of_line = bool(node.decorator_list)  # the model has no other decorator
            node.decorator_list = [_expression("cython.cfunc")]
            node.decorator_list += [] if is_out_of_line else [_expression("cython.inline")]
        elif is_public:
            node.decorator_list = [_expression("cython.ccall")]
        if self.returns_nothing:
            node.returns = _expression("cython.int")
        if error_value and cannot_fail:
            node.decorator_list.append(_expression("cython.exceptval(check=False)"))
        elif error_value and (is_c_only or _type_name(node.returns) != "object"):
            node.decorator_list.append(_expression(f"cython.exceptval({error_value})"))
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """The model asserts only what mypy needs to be told."""
        return ast.Pass()

    def visit_Return(self, node: ast.Return) -> ast.AST:
        return ast.Return(ast.Constant(0)) if self.returns_nothing else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if self._inline(node.value):
            return ast.Pass()  # a new object's memory is zero already
        if ast.unparse(node.targets[0]) in self.borrowed:
            return ast.Assign(node.targets, self._pointer(node.value))
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """Spelled out, or Cython would count a reference to the target's owner."""
        before = _expression(ast.unparse(node.target))
        return self.generic_visit(ast.Assign([node.target], ast.BinOp(before, node.op, node.value)))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if isinstance(node.target, ast.Attribute) and node.value:
            return self.generic_visit(ast.Assign([node.target], node.value))
        name, type_name = ast.unparse(node.target), _type_name(node.annotation)
        self.locals[name] = type_name
        if type_name in _BORROWED_CLASSES and node.value and self._can_borrow(node.value):
            self.borrowed.add(name)
            return ast.AnnAssign(node.target, _expression(_POINTER), self._pointer(node.value), 1)
        self.generic_visit(node)
        if type_name in self.attributes and isinstance(node.value, ast.Subscript):
            node.value = _cast(type_name, node.value)
        node.annotation = self._c_type(node.annotation)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not isinstance(node.ctx, ast.Load):
            return node
        if node.id in self.borrowed:
            return _cast(self.locals[node.id], node)
        return self.constants.get(node.id, node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute):
            method = (self._type_of(node.func.value), node.func.attr)
            if method in self.borrowed_parameters:
                pairs = zip(node.args, self.borrowed_parameters[method], strict=True)
                values = [self._pointer(each) if lent else self.visit(each) for each, lent in pairs]
                return ast.Call(self.visit(node.func), values, [])
        if ast.unparse(node.func) == "prefetch":
            return ast.Call(node.func, [self._pointer(node.args[0]), self.visit(node.args[1])], [])
        return self.generic_visit(node)

    def _can_borrow(self, node: ast.expr) -> bool:
        """Whether an attribute or a list holds the value."""
        if isinstance(node, ast.IfExp):
            return self._can_borrow(node.body) and self._can_borrow(node.orelse)
        if isinstance(node, ast.Subscript):
            return self._type_of(node.value) == "list"
        return isinstance(node, ast.Attribute)

    def _pointer(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.IfExp):
            return ast.IfExp(self.visit(node.test), *map(self._pointer, (node.body, node.orelse)))
        if isinstance(node, ast.Subscript) and self._can_borrow(node):
            arguments = [self._pointer(node.value), self.visit(node.slice)]
            return ast.Call(ast.Name("borrowed_item"), arguments, [])
        return _cast(_POINTER, self.visit(node))

    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        view = _ARRAY_VIEWS.get(self._type_of(node.value))
        self.generic_visit(node)
        if view:
            node.value = ast.Call(ast.Name(view), [_cast(_POINTER, node.value)], [])
        return node
