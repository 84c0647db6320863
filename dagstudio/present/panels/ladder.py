"""The three rungs, for the diagram as a structural model: seeing, doing and imagining."""

from collections.abc import Iterator

import numpy as np

from dagstudio.drawing.plot import Plot, Series
from dagstudio.graph import QuestionError
from dagstudio.present.actions import (
    Choose,
    MenuItem,
)
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words, figure
from dagstudio.project import Document, mechanisms
from dagstudio.simulation.model import StructuralModel

_UNITS = 30_000


def rows(document: Document, seed: int, unit: int) -> Iterator[Row]:
    model = StructuralModel(mechanisms.of(document))
    roles, words = document.graph.roles, Words(document.labels)
    if len(roles.exposures) != 1 or len(roles.outcomes) != 1:
        raise QuestionError("Choose one exposure and one outcome to compare seeing, doing and imagining.")
    (x,), (y,) = roles[:2]
    units = min(_UNITS, 3_000_000 // len(model.order))
    sampled, population = model.sampled_noise(units, seed), model.noise(units, seed)
    seen = model.values(sampled)
    if not np.ptp(seen[x]):
        raise QuestionError(f"“{x}” is constant in this model.")
    # Bins of equal count, or the values themselves where they are few.
    edges = np.unique(np.quantile(seen[x], np.linspace(0, 1, 10)[1:-1], method="lower"))
    bins = np.unique(
        np.searchsorted(edges, seen[x]) if not model.is_binary(x) else seen[x], return_inverse=True
    )[1]
    doses, seeing = (np.bincount(bins, seen[name]) / np.bincount(bins) for name in (x, y))
    doing = [float(model.values(population, {x: dose})[y].mean()) for dose in doses]
    own = {source: np.full(len(doses), draws[(unit - 1) % units]) for source, draws in sampled.items()}
    imagining = model.values(own, {x: doses})[y]
    had, got = (float(seen[name][(unit - 1) % units]) for name in (x, y))
    cause, effect, binary = words.name(x), words.name(y), model.is_binary(x)
    series = [
        Series("dashes", doses.tolist(), seeing.tolist(), "biasing", "Seeing"),
        Series("line", doses.tolist(), doing, "causal", "Doing"),
        Series("points", doses.tolist(), imagining.tolist(), "accent", f"Imagining unit {unit}"),
        Series("points", [had], [got], "ink", "As it was", symbol=3),
    ]
    plot = Plot(
        "Seeing, doing and imagining", cause, effect, series, x_names=[(0, "0"), (1, "1")] if binary else []
    )
    step, association = (
        "from 0 to 1" if binary else "per unit",
        float(np.cov(seen[x], seen[y])[0, 1] / seen[x].var(ddof=1)),
    )
    among = " in the selected sample" * bool(roles.selected)
    other = 1 - had if binary else had + 1
    would = float(model.values(own, {x: other})[y][0])
    truth = figure(model.true_effect([x], y, seed), 0.2)
    yield Row(f"The true effect is {truth}", answer=True)
    yield Row(
        f"Seeing: {figure(association, 0.2)}",
        f"P({effect} | {cause}). How {effect} differs{among}, {step} of {cause}.",
        plot=plot,
    )
    yield Row(
        f"Doing: {truth}",
        f"P({effect} | do({cause})). The true effect, {step}.",
        Tone.GOOD,
    )
    yield Row(
        f"Imagining: {figure(would - got, 0.2)}",
        f"Unit {unit} had {cause} = {figure(had, 0.2)} and {effect} = {figure(got, 0.2)}. With the same noise and "
        f"{cause} = {figure(other, 0.2)}, it would have had {effect} = {figure(would, 0.2)}.",
        spotlight=Spotlight.on(ringed=[x, y]),
    )
    yield Row(
        "",
        "Select an edge or a variable to set its numbers in the inspector.",
        actions=(Choose("Show coefficients", MenuItem.COEFFICIENTS),),
    )
