"""What a piece of code binds, reads and changes, as far as its text tells."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

ANY_NAME = "*"
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass
class Call:
    name: str
    receiver: str | None
    """For `a.b.f()`, the name `a`."""
    arguments: set[str]
    is_discarded: bool
    """Its result is thrown away, so it is there for its effect."""


@dataclass
class Facts:
    binds: set[str] = field(default_factory=set)
    surely_binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)
    """Read when a function that is defined here gets called."""
    attributes: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    calls: list[Call] = field(default_factory=list)
    aliases: list[tuple[str, set[str]]] = field(default_factory=list)
    imports: list[tuple[str, int, list[str]]] = field(default_factory=list)
    """Each import at any depth: the module, its number of leading dots, the names taken."""
    declared_global: set[str] = field(default_factory=set)
    functions: "list[Function]" = field(default_factory=list)
    renamed: "list[Function]" = field(default_factory=list)
    """Lambdas and methods, under the names that they are assigned to."""


@dataclass
class Function:
    name: str
    parameters: set[str]
    body: Facts

    @property
    def local_names(self) -> set[str]:
        return (self.parameters | self.body.binds) - self.body.declared_global


def facts_of(statement: ast.stmt) -> Facts:
    return _Reader().read([statement])


def roots(node: ast.AST) -> set[str]:
    """The names whose objects, or parts of them, an expression may be."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        return roots(node.value)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        is_view = node.func.attr in ("get", "setdefault", "items", "values", "reshape", "ravel")
        return roots(node.func.value) if is_view else set()
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id in ("globals", "vars"):
            return {ANY_NAME}
        parts = node.args if node.func.id in ("zip", "enumerate") else []
    elif isinstance(node, ast.Dict):
        parts = node.values
    else:
        parts = node.elts if isinstance(node, ast.Tuple | ast.List) else []
    return {name for part in parts for name in roots(part)}


class _Reader:
    """Goes through code in the order that it runs, so a name bound first is not also a read."""

    def __init__(self) -> None:
        self.facts = Facts()
        self._discarded: ast.AST | None = None

    def read(self, nodes: Iterable[ast.AST | None]) -> Facts:
        for node in nodes:
            if node is not None and type(node) is not ast.Constant:
                handler = _HANDLERS.get(type(node))
                handler(self, node) if handler else self.read(ast.iter_child_nodes(node))
        return self.facts

    def _maybe(self, *branches: Iterable[ast.AST | None]) -> list[set[str]]:
        """Reads branches that may not run, and returns what each surely binds if it does."""
        before, after = self.facts.surely_binds, []
        for branch in branches:
            self.facts.surely_binds = set(before)
            after.append(self.read(branch).surely_binds)
        self.facts.surely_binds = before
        return after

    def _bind(self, name: str) -> None:
        self.facts.binds.add(name)
        if name != ANY_NAME:
            self.facts.surely_binds.add(name)

    def _use(self, name: str) -> None:
        if name not in self.facts.surely_binds:
            self.facts.reads.add(name)

    def _absorb(self, inner: Facts, hidden: set[str]) -> None:
        """Takes in a nested scope that runs at once: a class body or a comprehension."""
        for name in inner.reads:
            self._use(name)
        self.facts.changes |= inner.changes - hidden
        self.facts.calls += inner.calls
        self.facts.reads_later |= inner.reads_later
        self._absorb_mentions(inner)

    def _absorb_mentions(self, inner: Facts) -> None:
        self.facts.attributes |= inner.attributes
        self.facts.imports += inner.imports
        self.facts.functions += inner.functions

    def name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Store):
            self._use(node.id)
        if not isinstance(node.ctx, ast.Load):
            self._bind(node.id)

    def part(self, node: ast.Attribute | ast.Subscript) -> None:
        if isinstance(node, ast.Attribute):
            self.facts.attributes.add(node.attr)
        if not isinstance(node.ctx, ast.Load):
            self.facts.changes |= roots(node.value)
        self.read([node.value, node.slice] if isinstance(node, ast.Subscript) else [node.value])

    def assignment(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value is not None:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            self.read([node.value, *targets])
            self._alias(targets, node.value)
            for name in (target.id for target in targets if isinstance(target, ast.Name)):
                self._name_callable(name, node.value)

    def _name_callable(self, name: str, value: ast.expr) -> None:
        """After `add = lambda w: ...` or `add = words.add`, calling `add` has that effect."""
        if isinstance(value, ast.Lambda):
            function = _Reader().read([value]).functions[0]
            self.facts.renamed.append(Function(name, function.parameters, function.body))
        elif isinstance(value, ast.Attribute):
            (reader := _Reader())._note_call(value, [])
            self.facts.renamed.append(Function(name, set(), reader.facts))

    def _alias(self, targets: Iterable[ast.expr], value: ast.expr) -> None:
        names = {name for target in targets for name in roots(target)}
        self.facts.aliases += [(name, roots(value) | names) for name in names]

    def augmented(self, node: ast.AugAssign) -> None:
        self.facts.changes |= roots(node.target)
        if isinstance(node.target, ast.Name):
            self._use(node.target.id)
        self.read([node.value, node.target])

    def expression(self, node: ast.Expr) -> None:
        self._discarded = node.value
        self.read([node.value])

    def call(self, node: ast.Call) -> None:
        self._note_call(node.func, [*node.args, *(keyword.value for keyword in node.keywords)])
        self.facts.calls[-1].is_discarded = node is self._discarded
        match self.facts.calls[-1].name, node.args:
            case "map", [ast.Lambda(body=body), *_]:
                self.facts.calls += _Reader().read([body]).calls
            case "map", [function, *_]:
                self._note_call(function, [])
            case "import_module", [ast.Constant(str(module)), *_]:
                self.facts.imports.append((module, 0, []))
        for keyword in node.keywords:
            if keyword.arg == "out":
                self.facts.changes |= roots(keyword.value)
        self.read([node.func, *node.args, *node.keywords])

    def _note_call(self, callee: ast.expr, arguments: list[ast.expr]) -> None:
        is_method = isinstance(callee, ast.Attribute)
        name = getattr(callee, "attr" if is_method else "id", "")
        receiver = min(roots(callee), default="") if is_method else None
        given = {root for argument in arguments for root in roots(argument)}
        self.facts.calls.append(Call(name, receiver, given, is_discarded=False))

    def _decorators(self, decorators: list[ast.expr]) -> None:
        self.read(decorators)
        for decorator in decorators:
            self._note_call(decorator.func if isinstance(decorator, ast.Call) else decorator, [])

    def function(self, node: _FUNCTIONS) -> None:
        signature = node.args
        self.read([*signature.defaults, *signature.kw_defaults])
        declared = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
        declared += [extra for extra in (signature.vararg, signature.kwarg) if extra]
        body = _Reader().read(node.body if isinstance(node.body, list) else [node.body])
        function = Function(getattr(node, "name", ""), {p.arg for p in declared}, body)
        self.facts.reads_later |= (body.reads | body.reads_later) - function.local_names
        self.facts.functions.append(function)
        self._absorb_mentions(body)
        if not isinstance(node, ast.Lambda):
            self._decorators(node.decorator_list)
            self._bind(node.name)

    def class_(self, node: ast.ClassDef) -> None:
        self._decorators(node.decorator_list)
        self.read([*node.bases, *node.keywords])
        body = _Reader().read(node.body)
        # A dataclass looks at its annotations, for ClassVar.
        annotations = [line.annotation for line in node.body if isinstance(line, ast.AnnAssign)]
        body.reads |= _Reader().read(annotations).reads & {"ClassVar", "InitVar", "typing"}
        self._absorb(body, body.binds)
        self.facts.functions += [
            Function(node.name, method.parameters - {"self"}, method.body)
            for method in body.functions
            if method.name == "__init__"
        ]
        self._bind(node.name)

    def comprehension(self, node: ast.ListComp | ast.DictComp) -> None:
        reader = _Reader()
        for loop in node.generators:
            reader.read([loop.iter, loop.target, *loop.ifs])
        inner = reader.read(
            [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        )
        inner.reads_later -= inner.binds
        self._absorb(inner, inner.binds)

    def import_(self, node: ast.Import | ast.ImportFrom) -> None:
        if isinstance(node, ast.ImportFrom):
            self.facts.imports.append((node.module or "", node.level, [a.name for a in node.names]))
        else:
            self.facts.imports += [(alias.name, 0, []) for alias in node.names]
        for alias in node.names:
            self._bind(alias.asname or alias.name.partition(".")[0])

    def if_(self, node: ast.If) -> None:
        self.read([node.test])
        self.facts.surely_binds = set.intersection(*self._maybe(node.body, node.orelse))

    def loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For):
            self.read([node.iter])
            self._alias([node.target], node.iter)
        self._maybe(
            [node.target if isinstance(node, ast.For) else node.test, *node.body], node.orelse
        )

    def try_(self, node: ast.Try) -> None:
        branches = self._maybe([*node.body, *node.orelse], *([each] for each in node.handlers))
        self.facts.surely_binds = set.intersection(*branches)
        self.read(node.finalbody)

    def match(self, node: ast.Match) -> None:
        self.read([node.subject])
        self._maybe(*([case] for case in node.cases))

    def capture(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name:
            self._bind(node.name)
        self.read(ast.iter_child_nodes(node))

    def global_(self, node: ast.Global) -> None:
        self.facts.declared_global.update(node.names)


_HANDLERS: dict[type, Callable[[_Reader, Any], None]] = {
    ast.Name: _Reader.name,
    **dict.fromkeys([ast.Attribute, ast.Subscript], _Reader.part),
    **dict.fromkeys([ast.Assign, ast.AnnAssign, ast.NamedExpr], _Reader.assignment),
    ast.AugAssign: _Reader.augmented,
    ast.Expr: _Reader.expression,
    ast.Call: _Reader.call,
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda], _Reader.function),
    ast.ClassDef: _Reader.class_,
    **dict.fromkeys(
        [ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], _Reader.comprehension
    ),
    **dict.fromkeys([ast.Import, ast.ImportFrom], _Reader.import_),
    ast.If: _Reader.if_,
    **dict.fromkeys([ast.For, ast.While], _Reader.loop),
    ast.Try: _Reader.try_,
    ast.Match: _Reader.match,
    **dict.fromkeys([ast.ExceptHandler, ast.MatchAs, ast.MatchStar], _Reader.capture),
    ast.Global: _Reader.global_,
}
