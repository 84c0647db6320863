"""Follows a Python script from top to bottom, for its diagrams and the roles that it gives."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from dagstudio.formats.scripts.candidate import (
    BUILT_BY_CODE,
    Candidate,
    Findings,
    SetRole,
    Unfollowed,
    unreadable,
)
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.scripts.python_graphs import GRAPH_CLASSES, Call, GraphObject, plain_strings
from dagstudio.formats.scripts.shapes import is_diagram
from dagstudio.graph import FormatError, Role

_MAGIC = re.compile(r"^([ \t]*+)(?:[%!?]|[\w.]++\?++$|pip |conda ).*", re.M)
_SIGNS_OF_A_DIAGRAM = re.compile(
    r"\b(?:p?dag|digraph)\b[^\n{]{0,80}\{|graph\s*+\[|CausalModel|DiGraph|add_edge|Network\("
)
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # An escape can spell one, but no file can hold it.
_OVERHEAD = 50  # what a value costs to hold, counted in characters
_ROLE_ARGUMENTS = {
    "treatment": Role.EXPOSURE,
    "action_nodes": Role.EXPOSURE,
    "outcome": Role.OUTCOME,
    "outcome_nodes": Role.OUTCOME,
}
_PARAMETERS = {
    "CausalModel": ("data", "treatment", "outcome", "graph"),
    "identify_effect_auto": ("graph", "action_nodes", "outcome_nodes"),
}
_KEEP_THEIR_ARGUMENT = (
    "dedent",
    "cleandoc",
    "parse_gml",
    "Source",
    "set",
    "list",
    "tuple",
    "sorted",
    "frozenset",
)


@dataclass
class _Text:
    excerpt: Excerpt
    candidate: Candidate | None = None


# None stands for whatever is not known.
_Value: TypeAlias = "_Text | GraphObject | list[_Value] | dict[str, _Value] | None"


class PythonScript:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._variables: dict[str, _Value] = {}
        self._code = Excerpt("", [1])
        # A branch, a loop or a function may run any number of times. Each has an object of its own here.
        self._block = self._top = object()
        self._assigned_in: dict[str, object] = {}

    def follow(self, code: Excerpt, runs: bool = True) -> None:
        self._code = code
        self._block = self._top if runs else object()
        try:
            self._statements(syntax_tree(code.text).body)
        except SyntaxError as error:
            if _SIGNS_OF_A_DIAGRAM.search(code.text):
                reason = f"The Python code cannot be read: {error.msg}."
                self._findings.add(unreadable(code.file_line(error.lineno or 0), reason))
        except RecursionError:
            raise FormatError("The Python code is nested too deeply.", code.lines[0]) from None

    def _statements(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            match statement:
                case ast.Expr(value=ast.Constant()):
                    pass  # a docstring, or code put out of use
                case ast.Assign(targets=targets, value=source):
                    value = self._evaluate(source)
                    if len(targets) > 1:
                        self._findings.spend((len(targets) - 1) * _size(value))
                    for target in targets:
                        self._assign(target, value)
                case ast.AnnAssign(target=target, value=ast.expr() as source):
                    self._assign(target, self._evaluate(source))
                case ast.AugAssign(target=ast.Name() as target, op=ast.Add(), value=source):
                    before = self._evaluate(target)
                    addition = (
                        self._evaluate(source) if self._assigned_in.get(target.id) is self._block else None
                    )
                    self._assign(target, self._sum([before, addition], self._line(target), consumes=True))
                case ast.With(body=body):
                    self._statements(body)
                case ast.expr():
                    self._evaluate(statement)
                case _ if hasattr(statement, "body") or isinstance(statement, ast.Match):
                    self._branches(statement)
                case _:
                    self._statements(ast.iter_child_nodes(statement))

    def _branches(self, statement: ast.AST) -> None:
        outer = self._block
        parameters = ast.walk(statement.args) if isinstance(statement, ast.FunctionDef) else ()
        names = [node.arg for node in parameters if isinstance(node, ast.arg)]
        if isinstance(statement, ast.For):
            names = [node.id for node in ast.walk(statement.target) if isinstance(node, ast.Name)]
        shadowed = {name: self._variables.pop(name) for name in set(names) if name in self._variables}
        for _, part in ast.iter_fields(statement):
            self._block = object()
            self._statements(
                node for node in (part if isinstance(part, list) else [part]) if isinstance(node, ast.AST)
            )
        self._block = outer
        self._variables |= shadowed

    def _line(self, node: ast.expr) -> int:
        return self._code.file_line(node.lineno)

    def _assign(self, target: ast.expr, value: _Value) -> None:
        match target:
            case ast.Name(id=name):
                self._variables[name] = value
                self._assigned_in[name] = self._block
                _name(value, name)
                self._findings.note_list(name, plain_strings(_plain(value)) or [], self._line(target))
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                values = (
                    value if isinstance(value, list) and len(value) == len(targets) else [None] * len(targets)
                )
                for part, own in zip(targets, values, strict=True):
                    self._assign(part, own)
            case ast.Attribute(value=owner, attr=attribute):
                _name(value, attribute)
                if isinstance(graph := self._evaluate(owner), GraphObject):
                    graph.set_attribute(attribute, _plain(value), self._line(target))
            case _:
                self._forget(target)

    def _forget(self, changed: ast.expr) -> None:
        """After a change to a part of a variable, as in `edges[0] = …`."""
        line = self._line(changed)
        while isinstance(changed, ast.Subscript | ast.Attribute):
            changed = changed.value
        if isinstance(changed, ast.Name):
            if isinstance(graph := self._variables.get(changed.id), GraphObject):
                graph.candidate.change(Unfollowed(f"This change to “{changed.id}”", line))
            else:
                self._variables.pop(changed.id, None)

    def _evaluate(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(value=str() as text):
                text = _HALF_A_CHARACTER.sub("\ufffd", text)
                last = node.end_lineno or node.lineno
                rows = (min(node.lineno + row, last) for row in range(text.count("\n") + 1))
                if (
                    last - node.lineno > text.count("\n") and "\n" in text
                ):  # A backslash joins the first line.
                    rows = (last - row for row in reversed(range(text.count("\n") + 1)))
                return self._text(Excerpt(text, list(map(self._code.file_line, rows))))
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e100:
                return _Text(Excerpt(str(number), [self._line(node)]))
            case ast.Name(id=name):
                value = self._variables.get(name)
                self._findings.spend(_size(value))
                is_certain = self._assigned_in.get(name) in (self._block, self._top)
                return value if is_certain or _candidate(value) else None
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                return [self._evaluate(part) for part in parts]
            case ast.Dict():
                return self._dictionary(node)
            case ast.BinOp(op=ast.Add()):
                return self._sum([self._evaluate(term) for term in _terms(node)], self._line(node))
            case ast.BinOp(op=ast.Mod(), left=template):
                return self._sum([self._evaluate(template), None], self._line(node))
            case ast.JoinedStr(values=parts):
                return self._sum([self._evaluate(part) for part in parts], self._line(node))
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                return self._evaluate(inner)
            case ast.Call():
                return self._call(node)
            case (
                ast.ListComp()
                | ast.SetComp()
                | ast.DictComp()
                | ast.GeneratorExp()
                | ast.Lambda()
                | ast.IfExp()
            ):
                self._branches(node)
            case _:
                self._statements(ast.iter_child_nodes(node))
        return None

    def _dictionary(self, node: ast.Dict) -> _Value:
        entries = {}
        for key, part in zip(node.keys, node.values, strict=True):
            name = _plain(self._evaluate(key)) if key else None
            value = self._evaluate(part)
            if isinstance(name, str):
                entries[name] = value
                _name(value, name)
        return entries if len(entries) == len(node.keys) else None

    def _text(self, excerpt: Excerpt) -> _Text:
        return _Text(excerpt, self._findings.add(Candidate(excerpt)) if is_diagram(excerpt.text) else None)

    def _sum(self, terms: Sequence[_Value], line: int, consumes: bool = False) -> _Value:
        """Joins texts or lists that are all known. Otherwise a diagram among them is only a part or a template."""
        if all(isinstance(term, list) for term in terms):
            return [entry for term in terms if isinstance(term, list) for entry in term]
        texts = [term for term in terms if isinstance(term, _Text)]
        pieces = [text.candidate for text in texts if text.candidate]
        for piece in pieces:
            if consumes or not piece.names or not piece.excerpt.text.rstrip().endswith(("}", "]")):
                self._findings.discard(piece)
        if len(texts) == len(terms) and not any(piece.problem for piece in pieces):
            return self._text(Excerpt.joined([text.excerpt for text in texts]))
        if not pieces:
            return None
        template = pieces[0].excerpt
        return _Text(
            template, self._findings.add(Candidate(template, problem=FormatError(BUILT_BY_CODE, line)))
        )

    def _call(self, node: ast.Call) -> _Value:
        function = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        owner = self._evaluate(node.func.value if isinstance(node.func, ast.Attribute) else node.func)
        values = [self._evaluate(argument) for argument in node.args]
        named = {keyword.arg or "**": self._evaluate(keyword.value) for keyword in node.keywords}
        call = Call(
            function,
            list(map(_plain, values)),
            {key: _plain(value) for key, value in named.items()},
            self._line(node),
        )
        if isinstance(owner, GraphObject):
            if function == "copy":
                return owner.copy(self._block)
            owner.follow(call, certain=owner.block is self._block)
        elif function.startswith(("add_edge", "remove_edge", "remove_node")):
            self._findings.doubt(Unfollowed(f"“{function}(…)”", call.line))
        elif isinstance(owner, _Text):
            return self._string_method(owner, call, values)
        elif isinstance(owner, list | dict) and function not in (
            "copy",
            "items",
            "keys",
            "values",
            "index",
            "get",
        ):
            self._forget(node.func)
        elif function in GRAPH_CLASSES:
            if values and isinstance(values[0], GraphObject):
                return values[0].copy(self._block)
            if values and _candidate(values[0]):
                return values[0]
            graph = GraphObject(self._findings, self._block)
            graph.construct(call)
            return graph
        elif function in _PARAMETERS:
            self._give_roles(dict(zip(_PARAMETERS[function], values, strict=False)) | named, call)
        elif function in _KEEP_THEIR_ARGUMENT and values:
            return values[0]
        elif (
            function in ("set_node_attributes", "add_path", "add_cycle", "add_star", "relabel_nodes")
            and values
        ):
            if isinstance(values[0], GraphObject):
                values[0].candidate.change(Unfollowed(f"“{function}(…)”", call.line))
        return None

    def _string_method(self, text: _Text, call: Call, values: Sequence[_Value]) -> _Value:
        if call.function in ("strip", "lstrip", "rstrip") and not values:
            return text
        # DoWhy's examples put their graphs on one line with replace("\n", " ").
        if call.function == "replace" and (swap := plain_strings(call.values)) and not "".join(swap).strip():
            return text
        if call.function == "join" and len(values) == 1 and isinstance(parts := values[0], list) and parts:
            self._findings.spend(len(parts) * len(text.excerpt.text))
            return self._sum([piece for part in parts for piece in (text, part)][1:], call.line)
        if call.function in ("format", "replace"):
            return self._sum([text, None], call.line, consumes=call.function == "format")
        return None

    def _give_roles(self, arguments: dict[str, _Value], call: Call) -> None:
        if "graph" not in arguments:
            return
        candidate = _candidate(arguments["graph"])
        if candidate:
            self._findings.add(candidate)
            if "**" in arguments:
                candidate.change(Unfollowed(f"“**” in {call.function}(…)", call.line))
        for key, role in _ROLE_ARGUMENTS.items():
            if key not in arguments:
                continue
            names = plain_strings(_plain(arguments[key]))
            unfollowed = Unfollowed(f"“{key}” of {call.function}(…)", call.line)
            if candidate is None:
                self._findings.doubt(unfollowed)
            else:
                candidate.change(
                    unfollowed if names is None else SetRole(role, names, call.line, must_exist=False)
                )


def syntax_tree(code: str) -> ast.Module:
    """A notebook's code may hold IPython's commands, which are left out."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of odd escapes in the user's strings
        try:
            try:
                return ast.parse(code)
            except SyntaxError:
                return ast.parse(_MAGIC.sub(r"\1pass", code))
        except (ValueError, MemoryError, RecursionError):
            raise SyntaxError("it is nested too deeply, or is not text") from None


def _terms(node: ast.expr) -> list[ast.expr]:
    terms = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _candidate(value: _Value) -> Candidate | None:
    return value.candidate if isinstance(value, _Text | GraphObject) else None


def _name(value: _Value, name: str) -> None:
    if (candidate := _candidate(value)) and name not in candidate.names[:20]:
        candidate.names.append(name)


def _size(value: _Value) -> int:
    if isinstance(value, list | dict):
        return _OVERHEAD + sum(map(_size, value.values() if isinstance(value, dict) else value))
    return _OVERHEAD + len(value.excerpt.text) if isinstance(value, _Text) else _OVERHEAD


def _plain(value: _Value) -> object:
    """As Python's own strings, lists and dictionaries."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    return value.excerpt.text if isinstance(value, _Text) else value
