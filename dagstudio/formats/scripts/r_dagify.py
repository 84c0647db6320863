"""A call of ggdag's `dagify`: its formulas, roles, labels and coordinates."""

from collections.abc import Callable, Sequence

from dagstudio.formats.ggdag import r_string
from dagstudio.formats.roles import role_meant_by
from dagstudio.formats.scripts import r_syntax, r_values
from dagstudio.formats.scripts.candidate import Candidate, SetLabels, SetPositions, Unfollowed
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.scripts.r_syntax import Brackets, Item, name_of
from dagstudio.formats.scripts.r_values import Value
from dagstudio.graph import FormatError, Role

_ROLES = {"exposure": Role.EXPOSURE, "outcome": Role.OUTCOME, "latent": Role.LATENT}


def dagify(call: Brackets, evaluate: Callable[[Sequence[Item]], Value]) -> Candidate:
    formulas = []
    options = {}
    for key, items in r_syntax.arguments(call):
        if key and items:
            options[key] = items
        elif items:
            formulas.append(Excerpt(" ".join(map(_spelled, items)), [items[0].line]))
    diagram = Candidate(Excerpt.joined(formulas, ",\n") if formulas else Excerpt("", [call.line]), "ggdag")
    if not call.closed:
        diagram.problem = FormatError("The call of dagify(…) is never closed: “)” is missing.", call.line)
    if items := options.get("coords", ()):
        coordinates = evaluate(items)
        if points := r_values.positions(coordinates, y_points_up=True):
            # Coordinates kept under a name often serve several diagrams.
            diagram.change(SetPositions(points, items[0].line, adds_variables=not name_of(items)))
        elif coordinates != []:
            diagram.change(Unfollowed("“coords”", items[0].line))
    if items := options.get("labels", ()):
        labels = r_values.named_strings(evaluate(items))
        diagram.change(
            Unfollowed("“labels”", items[0].line) if labels is None else SetLabels(labels, items[0].line)
        )
    for key, items in options.items():
        if key in _ROLES:
            if change := r_values.role_change(diagram, _ROLES[key], evaluate(items), items[0].line):
                diagram.change(change)
            else:
                reason = f"The {key} must be the quoted name of a variable. R code is not run, so it must be written out."
                diagram.problem = FormatError(reason, items[0].line)
        elif role_meant_by(key):
            reason = f"dagify has no argument “{key}”. Its roles are exposure, outcome and latent."
            diagram.problem = FormatError(reason, items[0].line)
        elif key not in ("coords", "labels"):
            diagram.change(Unfollowed(f"“{key}”", items[0].line))
    return diagram


def _spelled(item: Item) -> str:
    """A part of a formula, as the ggdag format reads it."""
    if isinstance(item, Brackets):
        return "(…)"
    return item.text if item.kind == "operator" else r_string(item.text, "`")
