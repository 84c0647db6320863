"""What a run of discovery advises beyond its edges: changes to the diagram, directions, and the next experiment."""

from collections.abc import Iterator, Mapping
from functools import partial

from dagstudio.discovery.experiments import next_experiments
from dagstudio.discovery.result import stands_for_a_dag
from dagstudio.graph import Edge, Graph, Kind
from dagstudio.present.actions import Edit
from dagstudio.present.cells import Column
from dagstudio.present.rows import Row, Section
from dagstudio.present.searches import EITHER_WAY, GROUNDS, NO_DAG_FITS, direction_reason, reach_text
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words
from dagstudio.project import Document, proposals

_CHANGES = {"add": (Tone.PLAIN, "+"), "remove": (Tone.BAD, "−"), "reverse": (Tone.BAD, "⇄")}


def _lit(edge: Edge, tone: Tone, sign: str = "") -> Spotlight:
    return Spotlight(frozenset(edge[::2]), strokes=(Stroke(edge, tone, sign),))


def wanted_changes(
    document: Document, place: int, bound: Mapping[str, str], words: Words
) -> Iterator[Section]:
    """Those that have been neither made nor rejected."""
    run = document.discovery.runs[place]
    variable, rows = proposals.variables_of(run, bound), []
    for kind, tail, head, gain in run.changes:
        pair = proposals.pair_of(tail, head)
        if pair in run.rejected or not variable.keys() >= set(pair):
            continue
        arrow = Edge(variable[tail], Kind.DIRECTED, variable[head])
        turned = Edge(arrow.head, Kind.DIRECTED, arrow.tail)
        if (kind == "add") == (arrow in document.edges) or turned in document.edges:
            continue
        edit = {"add": ((), arrow), "remove": ((arrow,), None), "reverse": ((arrow,), turned)}[kind]
        actions = (
            Edit("Make this change", partial(proposals.accept, changes=[edit])),
            Edit("Reject", partial(proposals.reject, place=place, pairs=[pair])),
        )
        is_open = kind == "add" and Edge.of(tail, Kind.UNDIRECTED, head) in run.edges
        rows.append(
            Row(
                "",
                "The gain is in penalised log-likelihood, once the changes above it are made."
                + (" The data want an edge here, and leave its direction undecided." if is_open else ""),
                spotlight=_lit(edit[1] or arrow, *_CHANGES[kind]),
                actions=actions,
                cells=(
                    f"{kind.capitalize()} {words.edge(arrow)}{EITHER_WAY if is_open else ''}",
                    f"{gain:,.0f}",
                ),
            )
        )
    if rows:
        columns = (Column("Change"), Column("Gain", "number"))
        yield Section("The changes that the data most want", lambda: rows, count=len(rows), columns=columns)


def directions(
    document: Document, place: int, bound: Mapping[str, str], found: Graph, words: Words
) -> Iterator[Section]:
    run = document.discovery.runs[place]
    variable, rows = proposals.variables_of(run, bound), []
    for tail, head, ground, clarity in run.leanings:
        if proposals.pair_of(tail, head) in run.rejected or not variable.keys() >= {tail, head}:
            continue
        arrow = Edge(variable[tail], Kind.DIRECTED, variable[head])
        if Edge.of(arrow.tail, Kind.UNDIRECTED, arrow.head) in found.edges and arrow not in document.edges:
            accept = Edit("Accept", partial(proposals.decide, place=place, bound=bound, arrow=arrow))
            rows.append(
                Row(
                    "",
                    direction_reason(ground, clarity),
                    spotlight=_lit(arrow, Tone.PLAIN),
                    actions=(accept,),
                    cells=(words.edge(arrow), GROUNDS[ground]),
                )
            )
    if rows:
        columns = (Column("Direction"), Column("Rests on"))
        yield Section(
            "Directions that shapes favour", lambda: rows, size=10, count=len(rows), columns=columns
        )


def experiments(found: Graph, words: Words) -> Iterator[Row | Section]:
    if not stands_for_a_dag(found):
        yield Row("", NO_DAG_FITS, Tone.WARNING)
    elif ranked := next_experiments(found):
        rows = [
            Row(
                "",
                f"Setting {words.name(one.variable)} at random would orient {reach_text(one)}"
                + (
                    ", whatever it shows." if one.at_least == one.at_most else ", depending on what it shows."
                ),
                spotlight=Spotlight.on(ringed=[one.variable]),
                cells=(words.name(one.variable), reach_text(one)),
            )
            for one in ranked
        ]
        columns = (Column("Set"), Column("Would orient", "number"))
        yield Section("The best next experiment", lambda: rows, size=0, count=len(rows), columns=columns)
