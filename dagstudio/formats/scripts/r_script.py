"""Follows an R script from top to bottom, for its diagrams and what it does to them."""

from collections.abc import Sequence

from dagstudio.formats.scripts import r_dagify, r_syntax, r_texts, r_values
from dagstudio.formats.scripts.candidate import (
    Candidate,
    Change,
    Findings,
    OnlyInPassing,
    SetLabels,
    SetPositions,
    Unfollowed,
    unreadable,
)
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.scripts.r_syntax import Brackets, Item, Token, call_of, is_operator, name_of, split
from dagstudio.formats.scripts.r_values import Call, Entry, Holders, Text, Value, strings
from dagstudio.graph import Role

_ACCESSORS = {
    "exposures": Role.EXPOSURE,
    "outcomes": Role.OUTCOME,
    "latents": Role.LATENT,
    "adjustedNodes": Role.ADJUSTED,
    "selectedNodes": Role.SELECTED,
}
_SETTERS = {f"{name}<-": role for name, role in _ACCESSORS.items()}  # called in backticks, as in a pipe
_STATUSES = {
    "exposure": Role.EXPOSURE,
    "outcome": Role.OUTCOME,
    "latent": Role.LATENT,
    "adjustedNode": Role.ADJUSTED,
    "selectedNode": Role.SELECTED,
}
# These make an object of a text, or only use the text. The format is None where the text decides.
_CONSTRUCTORS = {
    "dagitty": "dagitty",
    "as.dagitty": "dagitty",
    "model2network": "bnlearn",
    "lavaanToGraph": "lavaan",
}
_FITTERS = ("sem", "cfa", "lavaan", "growth", "lavaanify", "bsem", "bcfa", "simulateData")
_WRAPPERS = ("tidy_dagitty", "as_tidy_dagitty", "graphLayout", "lavaanify", "invisible", "print")
_TEMPLATES = (
    "sprintf",
    "glue",
    "str_glue",
    "gsub",
    "sub",
    "str_replace",
    "str_replace_all",
    *r_texts.JOINERS,
)
_ARC_EDITS = ("set.arc", "drop.arc", "reverse.arc", "set.edge", "drop.edge", "add.node", "remove.node")
_PIPES = ("%>%", "|>", "%<>%")


class RScript:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._variables: dict[str, Value] = {}
        self._holders: dict[Candidate, set[str]] = {}
        self._unnamed_copies: dict[Candidate, tuple[Candidate, OnlyInPassing]] = {}
        # A branch, a loop or a function may run any number of times. Each has an object of its own here.
        self._block = self._top = object()
        self._assigned_in: dict[str, object] = {}

    def follow(self, code: Excerpt, runs: bool = True) -> None:
        self._block = self._top if runs else object()
        self._statements(r_syntax.parse(code))

    def _statements(self, items: Sequence[Item]) -> Value:
        value = None
        for statement in r_syntax.statements(items):
            value = self._evaluate(statement)
        return value

    def _evaluate(self, items: Sequence[Item], target: str = "") -> Value:
        if not items:
            return None
        control = next((place for place, item in enumerate(items) if _is_control(item)), len(items))
        head, rest = items[:control], items[control:]
        if not head:
            return self._branches(rest)
        *targets, source = split(head, "<-", "<<-", "=")
        if not targets and not rest:
            source, *targets = split(head, "->", "->>")
        if not targets and len(items) > 1 and is_operator(items[1], "%<>%"):
            targets = [[items[0]]]
            source[1] = Token("operator", "|>", items[1].line)
        if not targets:
            value = self._pipeline(source, target)
            return self._branches(rest) if rest else value
        value = self._evaluate([*source, *rest], name_of(targets[-1]))
        self._findings.spend((len(targets) - 1) * r_values.size(value))
        for destination in reversed(list(filter(None, targets))):
            self._assign(destination, value, source)
        return value

    def _branches(self, items: Sequence[Item]) -> Value:
        outer = self._block
        shadowed = {}
        parts: list[list[Item]] = [[]]
        for item in items:
            if not _is_control(item):
                parts[-1].append(item)
                continue
            parts.append([])
            if isinstance(item, Brackets) and item.function in ("function", "for"):
                for key, own in r_syntax.arguments(item):
                    name = key or name_of(own[:1])
                    if name in self._variables:
                        shadowed[name] = self._variables.pop(name)
        for part in parts:
            self._block = object()
            self._evaluate(part)
        self._block = outer
        self._variables |= shadowed
        return None

    def _assign(self, destination: Sequence[Item], value: Value, source: Sequence[Item]) -> None:
        line = destination[0].line
        if name := name_of(destination):
            before = self._variables.get(name)
            if isinstance(before, Candidate) and value is None and name in r_syntax.names_in(source):
                before.change(Unfollowed(f"This change to “{name}”", line))
                return
            self._bind(name, value)
            self._findings.note_list(name, strings(value) or [], line)
        elif replacement := call_of(destination[:1]):
            self._replace(replacement, value if len(destination) == 1 else None)
        elif name := name_of(destination[:1]):  # as in models$first <- …, or hidden[2] <- …
            before = self._variables.get(name)
            if isinstance(before, Text) and before.candidate:
                before.candidate.change(Unfollowed(f"This change to “{name}”", line))
            if isinstance(before, Candidate):
                before.change(Unfollowed(f"This change to “{name}”", line))
            else:
                self._variables.pop(name, None)
                self._name(value, name_of(destination[-1:]))

    def _bind(self, name: str, value: Value) -> None:
        before = self._variables.get(name)
        if isinstance(before, Candidate) and before is not value:
            self._holders[before].discard(name)
            if self._holders[before] and name in before.names:  # Otherwise it needs the name to be listed.
                before.names.remove(name)
        if isinstance(value, Candidate):
            self._findings.add(value)
            if value in self._unnamed_copies:
                original, caution = self._unnamed_copies.pop(value)
                original.changes.remove(caution)
            self._holders.setdefault(value, set()).add(name)
        self._name(value, name)
        self._variables[name] = value
        self._assigned_in[name] = self._block

    def _name(self, value: Value, name: str) -> None:
        candidate = value.candidate if isinstance(value, Text) else value
        if isinstance(candidate, Candidate) and name and name not in candidate.names[:20]:
            is_alias = len(self._holders.get(candidate, ())) > 1
            candidate.names.insert(len(candidate.names) if is_alias else 0, name)

    def _is_certain(self, name: str) -> bool:
        return self._assigned_in.get(name) in (self._block, self._top)

    def _replace(self, call: Brackets, value: Value) -> None:
        """An assignment such as `latents(g) <- value`."""
        name = name_of(split(call.items, ",")[0])
        diagram = self._variables.get(name)
        subject = f"“{call.function}({name or '…'}) <-”"
        if call.function == "modelstring":
            self._bind(name, self._construct(value, "bnlearn", call.line))
        elif not isinstance(diagram, Candidate):
            if call.function in _ACCESSORS:
                self._findings.doubt(Unfollowed(subject, call.line))
            if not (isinstance(diagram, list) and self._set_names(name, diagram, call, value)):
                self._variables.pop(name, None)
        elif self._assigned_in[name] is not self._block:
            diagram.change(Unfollowed(subject, call.line))
        else:
            change: Change | None = None
            if call.function in _ACCESSORS:
                change = r_values.role_change(diagram, _ACCESSORS[call.function], value, call.line)
            elif call.function == "coordinates" and (points := r_values.positions(value, y_points_up=False)):
                change = SetPositions(points, call.line)
            elif call.function == "label" and (labels := r_values.named_strings(value)):
                change = SetLabels(labels, call.line)
            self._bind(name, self._changed(diagram, change or Unfollowed(subject, call.line), name))

    def _set_names(self, name: str, vector: list[Entry], call: Brackets, value: Value) -> bool:
        keys = strings(value)
        if call.function != "names" or keys is None or len(keys) != len(vector):
            return False
        self._variables[name] = [Entry(key, entry.value) for key, entry in zip(keys, vector, strict=True)]
        return True

    def _changed(self, diagram: Candidate, change: Change, target: str) -> Candidate:
        """R changes a copy. It is another diagram only if the original is still held under another name."""
        if not self._holders.get(diagram, set()) <= {target}:
            self._findings.spend(len(diagram.changes) + len(diagram.excerpt.text))
            diagram = diagram.copy()
        elif target and self._holders.get(diagram) and self._assigned_in[target] is not self._block:
            change = Unfollowed(f"This change to “{target}”", change.line)
        diagram.change(change)
        return diagram

    def _pipeline(self, items: Sequence[Item], target: str) -> Value:
        first, *stages = split(items, *_PIPES)
        value = self._operand(first, target)
        for stage in stages:
            if call := call_of(stage[:1]):
                value = self._call(call, target, [Entry("", value)])
                stage = stage[1:]
            if stage:
                self._operand(stage, "")
                value = None
        return value

    def _operand(self, items: Sequence[Item], target: str) -> Value:
        if len(items) == 2 and is_operator(items[0], "-") and isinstance(number := items[1], Token):
            if number.kind == "number":
                return Text(Excerpt(f"-{number.text}", [number.line]))
        values = [self._item(item, target if len(items) == 1 else "") for item in items]
        return values[0] if len(values) == 1 else None

    def _item(self, item: Item, target: str) -> Value:
        if isinstance(item, Brackets):
            if item.function:
                return self._call(item, target, [])
            return self._statements(item.items) if item.opening == "{" else self._evaluate(item.items, target)
        if item.kind == "name":
            value = self._variables.get(item.text)
            if item.text == "NULL":
                return []
            is_a_diagram = isinstance(value, Candidate) or (isinstance(value, Text) and value.candidate)
            self._findings.spend(r_values.size(value))
            return value if is_a_diagram or self._is_certain(item.text) else None
        if item.kind == "operator":
            return None
        return r_texts.text_of(Excerpt(item.text, item.lines or [item.line]), self._findings)

    def _call(self, brackets: Brackets, target: str, piped: list[Entry]) -> Value:
        if brackets.function == "dagify":
            return self._findings.add(r_dagify.dagify(brackets, self._evaluate))
        arguments = r_syntax.arguments(brackets)
        if brackets.function == "tribble":
            return self._tribble(arguments)
        values = [
            *piped,
            *(Entry(key, self._evaluate(items, target)) for key, items in arguments if name_of(items) != "."),
        ]
        call = Call(brackets.function, values, brackets.line, target)
        if call.function in _CONSTRUCTORS:
            return self._construct(
                call.values[0].value if call.values else None, _CONSTRUCTORS[call.function], call.line
            )
        if call.function in _FITTERS and isinstance(
            model := r_texts.as_lines(call.bound("model")[0], self._findings), Text
        ):
            if "~" in model.excerpt.text and not model.candidate:
                model.candidate = self._findings.add(Candidate(model.excerpt, "lavaan"))
                model.candidate.names = [
                    name for name in r_syntax.names_in(brackets.items) if self._variables.get(name) is model
                ]
            if model.candidate and not model.candidate.names:
                self._name(model, target)
            return model if call.function == "lavaanify" else None
        if call.function in _WRAPPERS:
            (diagram,) = call.bound("x")
            return (
                diagram
                if isinstance(diagram, Candidate) and self._holders.get(diagram, set()) <= {target}
                else None
            )
        if call.function in _ACCESSORS:
            (diagram,) = call.bound("x")
            return Holders(diagram, _ACCESSORS[call.function]) if isinstance(diagram, Candidate) else None
        if call.function in ("setVariableStatus", "adjust_for", "control_for", *_SETTERS):
            return self._set_status(call)
        if call.function in _ARC_EDITS and isinstance(edited := call.bound("x")[0], Candidate):
            edited.change(Unfollowed(f"“{call.function}(…)”", call.line))
        if call.function in _TEMPLATES:
            return r_texts.join(call, self._findings)
        return self._collection(call)

    def _collection(self, call: Call) -> Value:
        if call.function in ("c", "union"):
            vector = [
                entry
                for key, value in call.values
                for entry in (value if isinstance(value, list) else [Entry(key, value)])
            ]
            return r_texts.vector_or_model(vector, call.target, self._findings)
        if call.function in ("list", "data.frame", "tibble"):
            for key, value in call.values:
                self._name(value, key)
            return call.values
        if call.function in ("coords2list", "coords2df"):
            return call.bound("x")[0]
        return [] if call.function == "character" else None

    def _tribble(self, arguments: Sequence[r_syntax.Argument]) -> Value:
        keys = [name_of(items[1:]) for _, items in arguments if items and is_operator(items[0], "~")]
        cells = [Entry("", self._evaluate(items)) for _, items in arguments[len(keys) :]]
        return [Entry(key, cells[place :: len(keys)]) for place, key in enumerate(keys)]

    def _construct(self, value: Value, format: str, line: int) -> Candidate:
        if isinstance(value, Candidate):
            return value
        value = r_texts.as_lines(value, self._findings)
        if not isinstance(value, Text):
            return self._findings.add(unreadable(line))
        if value.candidate is None:
            value.candidate = Candidate(value.excerpt)
        diagram = Candidate(value.excerpt, problem=value.candidate.problem) if value.used else value.candidate
        diagram.format = format
        value.used = True
        return self._findings.add(diagram)

    def _set_status(self, call: Call) -> Value:
        if call.function == "setVariableStatus":
            diagram, status, value = call.bound("x", "status", "value")
            role = _STATUSES.get(status.excerpt.text) if isinstance(status, Text) else None
        elif call.function in _SETTERS:
            diagram, value = call.bound("x", "value")
            role = _SETTERS[call.function]
        else:
            diagram, value = call.bound(".tdy_dag", "var")
            role = Role.ADJUSTED
        unfollowed = Unfollowed(f"“{call.function}(…)”", call.line)
        if not isinstance(diagram, Candidate):
            self._findings.doubt(unfollowed)
            return None
        change = r_values.role_change(diagram, role, value, call.line) if role else None
        changed = self._changed(diagram, change or unfollowed, call.target)
        if changed is not diagram:  # Unless the copy is kept under a name, its roles would be lost unsaid.
            caution = OnlyInPassing(call.function, call.line)
            diagram.change(caution)
            self._unnamed_copies[changed] = (diagram, caution)
        return changed


def _is_control(item: Item) -> bool:
    if isinstance(item, Brackets):
        return item.function in r_syntax.HEADS
    return name_of([item]) in ("else", "repeat") or is_operator(item, "\\")
