"""A probability as users write it: `P(y | do(x), z)`, `P(y[x=0] | x=1)` or `P(y[x=1, m[x=0]])`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from dagstudio.grammars import Unexpected, parsed, pointing_at
from dagstudio.graph import Graph, QuestionError

if TYPE_CHECKING:
    from lark import Token, Tree

MAX_CHARACTERS = 20_000
MAX_EVENTS = 500
MAX_NESTING = 8

_WORD = r"[\w.]+"
_SIGNED = r"-[0-9][\w.]*"
_PART = r"(?![dD][oO]\s*\()([^\W_]|\.|_(?!\{))+"  # of a name, which ends before do( and before a subscript
_GRAMMAR = rf"""
start: _OPEN events (_BAR conditions)? ")" | _OPEN_SQUARE events (_BAR conditions)? "]"
events: event ("," event)*
conditions: (event | action) ("," (event | action))*
action: _DO events ")"
event: (NAME | QUOTED) ["[" events "]" | "(" events ")" | "_{{" events "}}"] [_EQUALS (VALUE | QUOTED)]

_OPEN.2: /(P|Pr|E)\s*\(/i
_OPEN_SQUARE.2: /(P|Pr|E)\s*\[/i
_DO.2: /do\s*\(/i
_BAR: /[|∣]/
_EQUALS: /==?/
NAME: /{_PART}([ \/-]{_PART})*/
VALUE: /({_WORD}|{_SIGNED})['′*]*/
QUOTED: /"([^"]|"")*"|'([^']|'')*'|`([^`]|``)*`|“[^”]*”/
%ignore /\s+/
"""


class Rung(IntEnum):
    """Pearl's ladder of causation."""

    SEEING = 1
    DOING = 2
    IMAGINING = 3


@dataclass(frozen=True)
class Event:
    """`variable[world]=value`. Without a value, it stands for each of the variable's values in turn.

    The members of a world are events too, and say what is set: `x=0` sets x to 0, a bare `x` sets it to
    any one value, and `m[x=0]` sets m to what it would have been in that inner world.
    """

    variable: str
    value: str | None = None
    world: tuple["Event", ...] = ()

    def walk(self) -> Iterator["Event"]:
        yield self
        for setting in self.world:
            yield from setting.walk()

    def __str__(self) -> str:
        world = f"[{_listed(self.world)}]" if self.world else ""
        value = "" if self.value is None else f"={_spelt(self.value, f'{_WORD}|{_SIGNED}')}"
        return f"{_spelt(self.variable, _WORD)}{world}{value}"


@dataclass(frozen=True)
class Query:
    """P(of | do(done), given). What is `done` holds in the world of every other event."""

    of: tuple[Event, ...]
    done: tuple[Event, ...] = ()
    given: tuple[Event, ...] = ()

    def walk(self) -> Iterator[Event]:
        for event in (*self.of, *self.done, *self.given):
            yield from event.walk()

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(event.variable for event in self.walk())

    @property
    def names_worlds(self) -> bool:
        return any(event.world for event in self.walk())

    def in_one_world(self) -> "Query | None":
        """The same question with do() and no brackets, or None if it compares or nests worlds."""
        if not self.names_worlds:
            return self
        events = (*self.of, *self.given)
        settings = (*self.done, *events[0].world)
        names = [event.variable for event in (*events, *settings)]
        if (
            len({frozenset(event.world) for event in events}) > 1
            or any(setting.world for setting in settings)
            or len(set(names)) < len(names)
        ):
            return None
        of, given = (tuple(Event(one.variable, one.value) for one in side) for side in (self.of, self.given))
        return Query(of, settings, given)

    @property
    def rung(self) -> Rung:
        plain = self.in_one_world()
        if plain is None:
            return Rung.IMAGINING
        return Rung.DOING if plain.done else Rung.SEEING

    def renamed(self, new: Callable[[str], str | None]) -> "Query":
        """A variable with no new name is left out. Of two that become one, the first stays."""

        def events(old: tuple[Event, ...]) -> tuple[Event, ...]:
            named = ((new(one.variable), one) for one in old)
            return tuple(
                dict.fromkeys(Event(name, one.value, events(one.world)) for name, one in named if name)
            )

        return Query(events(self.of), events(self.done), events(self.given))

    def __str__(self) -> str:
        conditions = [f"do({_listed(self.done)})"] if self.done else []
        conditions += map(str, self.given)
        return f"P({_listed(self.of)}{' | ' if conditions else ''}{', '.join(conditions)})"


def _listed(events: tuple[Event, ...]) -> str:
    return ", ".join(map(str, events))


def _spelt(text: str, bare: str) -> str:
    return text if re.fullmatch(bare, text) else '"' + text.replace('"', '""') + '"'


def read_query(text: str, graph: Graph | None = None) -> Query:
    """`str` of the result reads back the same. With a graph, every name must be one of its variables."""
    if not text.strip():
        raise QuestionError("The probability is empty. Write one such as P(y | do(x)).")
    if len(text) > MAX_CHARACTERS:
        raise _mistake(text, MAX_CHARACTERS, f"A probability may have {MAX_CHARACTERS:,} characters at most.")
    try:
        tree = parsed(_GRAMMAR, text)
    except Unexpected as error:
        if error.found is None:
            raise _mistake(text, error.place, "It ends too soon: a bracket is not closed.") from None
        raise _unexpected(text, error.place, error.found) from None
    query = _query(tree)
    _check(query)
    if graph is not None:
        query = _as_drawn(query, graph)
    return query


def _as_drawn(query: Query, graph: Graph) -> Query:
    """A name may be in another case, if only one variable fits it."""
    drawn = {}
    for name in dict.fromkeys(event.variable for event in query.walk()):
        if name in graph.structure.index:
            continue
        fitting = [node for node in graph.nodes if node.casefold() == name.casefold()]
        if len(fitting) == 1:
            drawn[name] = fitting[0]
            continue
        if " " in name and set(name.split()) <= set(graph.nodes):
            raise QuestionError(f"“{name}” is not one variable. Put commas between variables.")
        if name.isdigit() or set(name.split("_", 1)) <= set(graph.nodes):
            raise QuestionError(
                f"“{name}” is not a variable. Write a world with what is set in it, as in y[x=0]."
            )
        graph.require([name])

    def respelt(events: tuple[Event, ...]) -> tuple[Event, ...]:
        return tuple(
            Event(drawn.get(one.variable, one.variable), one.value, respelt(one.world)) for one in events
        )

    query = Query(respelt(query.of), respelt(query.done), respelt(query.given))
    _check(query)
    return query


def _query(tree: "Tree[Token]") -> Query:
    of, *rest = _branches(tree)
    conditions = _branches(rest[0]) if rest else []
    actions = [_branches(one)[0] for one in conditions if one.data == "action"]
    return Query(
        tuple(map(_event, _branches(of))),
        tuple(_event(setting) for action in actions for setting in _branches(action)),
        tuple(_event(one) for one in conditions if one.data == "event"),
    )


def _branches(tree: "Tree[Token]") -> "list[Tree[Token]]":
    return [child for child in tree.children if not isinstance(child, str | None)]


def _event(tree: "Tree[Token]", depth: int = 0) -> Event:
    if depth > MAX_NESTING:
        raise QuestionError(f"Worlds may be nested {MAX_NESTING} deep at most.")
    name, world, value = tree.children
    settings = [] if isinstance(world, str | None) else _branches(world)
    return Event(
        _unquoted(str(name)),
        None if value is None else _level(str(value)),
        tuple(_event(setting, depth + 1) for setting in settings),
    )


def _level(text: str) -> str:
    """Or else 1 and 1.0 would be taken for different levels."""
    level = _unquoted(text)
    return level.rstrip("0").rstrip(".") if re.fullmatch(r"-?[0-9]+\.[0-9]*", level) else level


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[-1] * 2, text[-1]) if text[0] in "\"'`“" else text


def _check(query: Query) -> None:
    events = list(query.walk())
    if len(events) > MAX_EVENTS:
        raise QuestionError(f"A probability may name {MAX_EVENTS} variables at most.")
    for world in (query.done, *(event.world for event in events)):
        _require_distinct([setting.variable for setting in world], "is set twice in one world")
        for setting in world:
            if setting.world and setting.value is not None:
                raise QuestionError(
                    f"{setting} sets “{setting.variable}” both to a value and to what it would have been. "
                    "Leave out the value or the inner brackets."
                )
    if not query.names_worlds:
        _require_distinct(
            [event.variable for event in events],
            f"stands twice in {query}. To speak of it in another world, use brackets, as in P(y[x=0] | x=1)",
        )


def _require_distinct(names: list[str], complaint: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise QuestionError(f"“{name}” {complaint}.")


def _mistake(text: str, place: int, reason: str) -> QuestionError:
    return QuestionError(pointing_at(text, place, reason))


def _unexpected(text: str, place: int, found: str) -> QuestionError:
    if not text[:place].strip():
        hint = "A probability starts with P(, as in P(y | do(x))."
    elif found in "\"'`“":
        hint = "The quotation mark is not closed."
    elif found[0] in "<>≤≥≠!":
        hint = "Ask about the variable itself: the answer then holds at each of its values."
    elif found[0] in "-−+/" and text[:place].rstrip()[-1] in ")]":
        hint = "Ask for one probability at a time. Without values, its formula serves every level."
    elif found == "|":
        hint = "There is one bar, with variables on both sides of it."
    elif (
        found in ("(", ")", "[", "]", ",", "=")
        or found.endswith("(")
        or re.match(r"(?i)do\s*\(", text[place:])
    ):
        hint = "Write do(x) after the bar, and a world as y[x=0]."
    else:
        hint = "Put commas between variables, and a name with signs between quotation marks."
    return _mistake(text, place, f"“{found[:40]}” is not expected here. {hint}")
