"""Edits that only move things. They keep the graph, so no analysis runs again."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Literal

from dagstudio.project.edits import update_diagram
from dagstudio.project.model import Document
from dagstudio.project.point import Point

Axis = Literal["x", "y"]


def place(document: Document, positions: Mapping[str, Point]) -> Document:
    # A route that the layout threaded between nodes makes no sense once one of its ends moves alone.
    released = {
        edge: replace(info, bend=())
        for edge, info in document.edges.items()
        if len(info.bend) > 1 and (edge.tail in positions) != (edge.head in positions)
    }
    edges = {**document.edges, **released} if released else document.edges
    return update_diagram(document, positions={**document.diagram.positions, **positions}, edges=edges)


def shift(document: Document, names: Collection[str], dx: float, dy: float) -> Document:
    return place(document, {name: document.position(name).shifted(dx, dy) for name in names})


def centre(document: Document, names: Collection[str]) -> Point:
    return Point(*map(fmean, zip(*map(document.position, names), strict=True)))


def align(document: Document, names: Collection[str], axis: Axis) -> Document:
    """Gives the nodes the same coordinate on `axis`."""
    shared = {axis: getattr(centre(document, names), axis)}
    return place(document, {name: document.position(name)._replace(**shared) for name in names})


def distribute(document: Document, names: Collection[str], axis: Axis) -> Document:
    """Spaces the nodes evenly on `axis` between the outermost two."""
    ordered = sorted((getattr(document.position(name), axis), name) for name in names)
    first, step = ordered[0][0], (ordered[-1][0] - ordered[0][0]) / max(len(ordered) - 1, 1)
    return place(
        document,
        {
            name: document.position(name)._replace(**{axis: first + step * rank})
            for rank, (_, name) in enumerate(ordered)
        },
    )
