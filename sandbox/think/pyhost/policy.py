"""Our RestrictedPython policy. The stock one refuses much ordinary code and guards every step of the rest.

Here only two things are guarded: reading an attribute that might lead out, and writing any attribute.
"""

import ast
from types import FunctionType
from typing import Any, NoReturn

from RestrictedPython import RestrictingNodeTransformer

from .guards import RESERVED_NAMES, needs_guard

FILE = "bot.py"

_LEFT_AS_WRITTEN = """
    Module FunctionDef Lambda ClassDef Assign AugAssign AnnAssign For With Call Subscript comprehension
    Nonlocal Import ImportFrom TryStar Match match_case MatchValue MatchSingleton MatchSequence
    MatchMapping MatchStar MatchAs MatchOr TypeAlias TypeVar TypeVarTuple ParamSpec
"""


class Restrictions(RestrictingNodeTransformer):  # type: ignore[misc]
    def error(self, node: ast.AST, info: str) -> NoReturn:
        raise SyntaxError(info, (FILE, getattr(node, "lineno", None), None, None))

    def not_allowed(self, node: ast.AST) -> NoReturn:
        self.error(node, f"a think bot cannot use {type(node).__name__} statements")

    def visit(self, node: ast.AST) -> Any:
        for field in ("id", "name", "arg", "asname", "rest"):
            if (name := getattr(node, field, None)) in RESERVED_NAMES:
                self.error(node, f"a think bot cannot use the name {name}")
        return super().visit(node)

    def check_name(self, node: ast.AST, name: str | None, allow_magic_methods: bool = False) -> None:
        """Accepts any name. Leading underscores are fine, and `visit` has looked for reserved names."""

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return node

    def visit_MatchClass(self, node: ast.MatchClass) -> Any:
        if any(map(needs_guard, node.kwd_attrs)):
            self.error(node, "a think bot cannot match on private attributes")
        return self.node_contents_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.Attribute:
        # A guard hands the object back, so the access itself stays Python's own, name mangling and all.
        self.node_contents_visit(node)
        if needs_guard(node.attr):
            node.value = _guarded("_read_", node.value, ast.Constant(node.attr))
        if not isinstance(node.ctx, ast.Load):
            node.value = _guarded("_write_", node.value)
        return node


for _name in _LEFT_AS_WRITTEN.split():
    setattr(Restrictions, f"visit_{_name}", RestrictingNodeTransformer.node_contents_visit)


def _guarded(guard: str, target: ast.expr, *more: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(guard, ast.Load()), [target, *more], []), target)


def _imported_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [node.module] if isinstance(node, ast.ImportFrom) and node.module else []


class CompiledBot:
    def __init__(self, source: str) -> None:
        tree: ast.Module = Restrictions().visit(ast.parse(source, FILE))
        self.code = compile(ast.fix_missing_locations(tree), FILE, "exec", dont_inherit=True)
        self._names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self.imports = {name for node in ast.walk(tree) for name in _imported_by(node)}
        self._reads_by_name = self._names.isdisjoint(("locals", "vars", "super"))

    def may_read(self, think: object, position: int) -> bool:
        """Whether the function could tell what it is given at this position."""
        if type(think) is not FunctionType or not self._reads_by_name:
            return True
        code = think.__code__
        if code.co_filename != FILE or position >= code.co_argcount:
            return True
        name = code.co_varnames[position]
        return name in self._names or "__" in name  # a class respells such a name
