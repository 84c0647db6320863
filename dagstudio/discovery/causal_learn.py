"""The boundary to causal-learn. Its known faults are guarded here, and none of its objects gets out."""

import contextlib
import io
import random
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from dagstudio import progress
from dagstudio.discovery.result import SearchResult
from dagstudio.graph import GraphType, Kind
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats

_NOISE_ROWS = 500  # Gaussian-process regression takes cubic time.
_NON_GAUSSIAN = 0.01  # the p-value below which residuals count as non-Gaussian


@contextlib.contextmanager
def _contained(seed: int) -> Iterator[None]:
    """It prints whatever it is told, and draws on the global random state."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _standardised(columns: Sequence[Column]) -> Floats:
    """LiNGAM is wrong on integers and on badly scaled columns."""
    return np.column_stack(
        [(column.values - column.values.mean()) / column.values.std() for column in columns]
    )


def best_order_arrows(score: object, count: int, seed: int) -> Iterator[tuple[int, int]]:
    """The loop of its `boss`, which takes no score but its own."""
    from causallearn.search.PermutationBased.BOSS import better_mutation
    from causallearn.search.PermutationBased.gst import GST

    rng, order = random.Random(seed), list(range(count))
    trees, turns, improved = [GST(node, score) for node in order], list(order), True
    while improved:
        rng.shuffle(turns)
        improved = False
        for node in progress.counting("Searching orders", turns):
            improved |= better_mutation(node, order, trees)
    for place, node in enumerate(order):
        parents: list[int] = []
        trees[node].trace(order[:place], parents)
        yield from ((parent, node) for parent in parents)


def lingam(columns: Sequence[Column], direct: bool, seed: int) -> SearchResult:
    from causallearn.search.FCMBased.lingam import DirectLiNGAM, ICALiNGAM
    from scipy.stats import normaltest

    progress.report(progress.Progress("Ordering the variables"))
    data, names = _standardised(columns), [column.name for column in columns]
    with _contained(seed):
        weights = (
            (DirectLiNGAM() if direct else ICALiNGAM(seed % 2**32)).fit(data).adjacency_matrix_
        )  # [child, parent]
        gaussian = normaltest(data - data @ weights.T).pvalue > _NON_GAUSSIAN / len(names)
    # The direction between two variables with Gaussian noise is arbitrary.
    links = [
        (parent, Kind.UNDIRECTED if gaussian[[parent, child]].all() else Kind.DIRECTED, child)
        for child, parent in np.argwhere(weights).tolist()
    ]
    found = SearchResult(
        links, GraphType.PDAG if any(kind is Kind.UNDIRECTED for _, kind, _ in links) else GraphType.DAG
    )
    if gaussian.sum() > 1:
        found.notes.append(
            f"The residuals of {', '.join(np.array(names)[gaussian][:8])} look Gaussian, which LiNGAM cannot work with. "
            "Edges among them are left undirected and may be spurious; prefer the order search."
        )
    return found


def additive_noise(first: Column, second: Column, seed: int) -> tuple[float, float]:
    """p-values for the noise being independent of the cause, if the first causes the second, and the reverse."""
    from causallearn.search.FCMBased.ANM.ANM import ANM

    data = _standardised(list(Sample.of([first, second]).columns.values()))
    data = data[np.random.default_rng(seed).permutation(len(data))[:_NOISE_ROWS]]
    with _contained(seed):
        forward, backward = ANM().cause_or_effect(data[:, :1], data[:, 1:])
    return float(forward), float(backward)
