"""lavaan's model syntax: a regression for each variable with parents, and a covariance for each bidirected edge."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from dagstudio.causal.question import Question
from dagstudio.causal.views import observed_projection
from dagstudio.formats.draft import Draft, described
from dagstudio.formats.notices import notify
from dagstudio.formats.statements import Expansion
from dagstudio.graph import Edge, FormatError, GraphError, Kind, Roles
from dagstudio.project import Document
from dagstudio.project.edits import free_name

_FIT_WITH = (
    "# Fit with lavaan(model, data, fixed.x = FALSE): sem() would add covariances that the graph lacks."
)
_RESERVED = frozenset(
    {"if", "else", "for", "in", "while", "function", "repeat", "next", "break"}
    | {"NA", "NULL", "TRUE", "FALSE", "Inf", "NaN", "graph", "node"}
)
_NAME = re.compile(r"(?!\d)[\w.]++")
_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
_QUOTED = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_OPERATOR = re.compile(r"=[ \t]*+~|<~|~\*~|~[ \t]*+~|\|~|~|:=|==|[<>|]")
_BLOCK = re.compile(r"(group|level|class|block)\s*+:(?!=)", re.I)
_WITHOUT_EDGES = (":=", "==", "<", ">", "|", "~*~")  # definitions, constraints, thresholds and scales


class _Formula(NamedTuple):
    line: int
    left: str
    operator: str
    right: list[str]  # a piece for each line


def read(text: str) -> Document:
    ours = _FIT_WITH in text
    originals = dict(re.findall(r"^# (\w+) is (.+)$", text, re.M)) if ours else {}
    draft = Draft()
    expansion = Expansion()

    def add(name: str) -> str:
        return draft.add_node(originals.get(name, name).replace("%3B", ";"))

    fixed_to_zero = set()
    for formula in _formulas(text):
        if formula.operator in _WITHOUT_EDGES:
            continue
        try:
            subjects = [add(name) for _, name in _terms(formula.left)]
            if not subjects:
                raise FormatError(f"A variable should stand before “{formula.operator}”.")
            if formula.operator in ("=~", "<~"):
                for subject in subjects:
                    draft.add_node(subject, {"latent": ""})
            for coefficient, name in _terms(" ".join(formula.right)):
                for subject, other in expansion.pairs(subjects, [add(name)]):
                    if coefficient and float(coefficient) == 0:
                        fixed_to_zero.add(frozenset((subject, other)))
                    elif formula.operator != "~~":
                        cause, effect = (subject, other) if formula.operator == "=~" else (other, subject)
                        draft.add_edge(Edge(cause, Kind.DIRECTED, effect), described(beta=coefficient))
                    elif subject != other:
                        draft.add_edge(Edge(subject, Kind.BIDIRECTED, other))
        except (FormatError, GraphError) as error:
            raise FormatError(str(error), formula.line) from None
    if not draft.nodes:
        raise FormatError("A lavaan model needs a formula such as y ~ x + z.")
    if not ours:
        _warn_of_default_covariances(draft, fixed_to_zero)
    return draft.document()


def _formulas(text: str) -> list[_Formula]:
    """Text without an operator continues the formula before it, as in lavaan."""
    formulas: list[_Formula] = []
    pending: list[str] = []  # the start of a left side that runs over several lines
    for number, line in enumerate(text.split("\n"), 1):
        code = re.split("[#!]", _QUOTED.sub("label", line), maxsplit=1)[0]
        for piece in filter(None, map(str.strip, code.split(";"))):
            operator = _OPERATOR.search(piece)
            if operator:
                left = " ".join([*pending, piece[: operator.start()]])
                formulas.append(
                    _Formula(number, left, "".join(operator[0].split()), [piece[operator.end() :]])
                )
                pending = []
            elif block := _BLOCK.match(piece):
                raise FormatError(
                    f"A model with a block for each {block[1].lower()} is not one diagram. Keep one block's formulas.",
                    number,
                )
            elif formulas and not pending and (piece[0] in "+*" or _is_unfinished(formulas[-1])):
                formulas[-1].right.append(piece)
            elif piece.endswith("+"):
                pending.append(piece)
            else:
                raise FormatError("Expected a formula such as y ~ x + z.", number)
    if pending:
        raise FormatError("The last formula has no operator such as ~.", text.count("\n") + 1)
    return formulas


def _is_unfinished(formula: _Formula) -> bool:
    last = formula.right[-1]
    return not last or last[-1] in "+*,(" or formula.operator in _WITHOUT_EDGES


def _terms(side: str) -> Iterator[tuple[str, str]]:
    """Each variable, after its coefficient if that is fixed. An interaction a:b stands for both a and b."""
    for term in _split_at_plus(side):
        *modifiers, variables = (part.strip() for part in term.replace("?", "?*").split("*"))
        if variables in ("0", "1"):  # an intercept
            continue
        numbers = (_in_every_group(modifier).strip("()") for modifier in modifiers)
        coefficient = next((number for number in numbers if _NUMBER.fullmatch(number)), "")
        names = [name.strip() for name in variables.split(":")]
        if not all(map(_NAME.fullmatch, names)):
            raise FormatError(f"Expected a variable, not “{term.strip()[:40]}”. Terms are joined by +.")
        for modifier in modifiers:
            if re.search(r"[\w)]\s++[\w.]", modifier):
                raise FormatError(f"A + is missing in “{modifier[:40]}”.")
        for name in names:
            yield coefficient if len(names) == 1 else "", name


def _in_every_group(modifier: str) -> str:
    """`c(0, 0)` fixes a path in both groups, just as `0` does."""
    if not modifier.startswith("c("):
        return modifier
    values = {value.strip() for value in modifier[2:-1].split(",")}
    return values.pop() if len(values) == 1 else modifier


def _split_at_plus(side: str) -> Iterator[str]:
    start = depth = 0
    for mark in re.finditer(r"[()]|(?<!\b\de)(?<!\.\de)\+", side):
        depth += {"(": 1, ")": -1, "+": 0}[mark[0]]
        if mark[0] == "+" and depth == 0:
            yield side[start : mark.start()]
            start = mark.end()
    yield side[start:]


def _warn_of_default_covariances(draft: Draft, fixed_to_zero: set[frozenset[str]]) -> None:
    """The fitted model may allow confounding that its text does not show."""
    arrows = [edge for edge in draft.edges if edge.kind is Kind.DIRECTED]
    causes = {edge.tail for edge in arrows}
    effects = {edge.head for edge in arrows}
    regressed = {edge.head for edge in arrows if "latent" not in draft.nodes[edge.tail]}
    settled = fixed_to_zero | {frozenset((edge.tail, edge.head)) for edge in draft.edges}
    for group in (causes - effects, regressed - causes):
        for first, second in combinations(sorted(group), 2):
            if frozenset((first, second)) not in settled:
                notify(
                    f"Only covariances written with ~~ became edges. lavaan's sem() adds others, such as {first} ~~ {second}."
                )
                return


def plain_names(names: Iterable[str]) -> dict[str, str]:
    """Names that R and Python both take as they are. Those that are plain already stay."""
    names = list(names)
    found = {
        name: name for name in names if re.fullmatch("[A-Za-z][0-9A-Za-z_]*", name) and name not in _RESERVED
    }
    taken = {*_RESERVED, *found}
    for name in names:
        if name not in found:
            stem = re.sub("[^0-9A-Za-z]+", "_", name).strip("_")
            found[name] = free_name(taken, stem if stem[:1].isalpha() else f"v{stem}")
            taken.add(found[name])
    return found


def caveats(document: Document) -> Iterator[str]:
    if changed := [
        (name, plain) for name, plain in plain_names(document.graph.nodes).items() if name != plain
    ]:
        yield "names such as “{}”, which becomes {}".format(*changed[0])
    if document.graph.roles.latent:
        yield "unobserved variables (the covariances that they cause stand for them)"


def write(document: Document) -> str:
    graph = observed_projection(
        Question(document.graph.with_roles(Roles(latent=document.graph.roles.latent)))
    )
    structure, plain = graph.structure, plain_names(graph.nodes)
    # lavaan ends a line at a semicolon, even in a comment.
    lines = [f"# {new} is {name.replace(';', '%3B')}" for name, new in plain.items() if name != new]
    for node, name in enumerate(graph.nodes):
        if parents := structure.decode(structure.parents[node]):
            lines.append(f"{plain[name]} ~ {' + '.join(plain[parent] for parent in parents)}")
    lines += [
        f"{plain[edge.tail]} ~~ {plain[edge.head]}" for edge in graph.edges if edge.kind is Kind.BIDIRECTED
    ]
    lines += [f"{plain[name]} ~~ {plain[name]}" for name in graph.nodes]
    return "\n".join([_FIT_WITH, *lines, ""])
