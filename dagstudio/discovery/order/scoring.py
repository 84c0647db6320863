"""The scores of the order search, each as the arrays that its kernel reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagstudio.discovery.order.families import BLOCKS, LINE, TABLES, Terms
from dagstudio.discovery.order.terms import (
    allowing_for_tails,
    codes_by_frequency,
    lopsidedness,
    own_terms,
    standardised,
    terms_of,
    threshold,
)
from dagstudio.graph import DataError
from dagstudio.project.settings import ScoreName
from dagstudio.tables.table import Column, Floats

Mask = NDArray[np.bool_]
MOST_PARENTS = 40
_MOST_PRODUCTS = 100_000_000  # numbers in the correlation matrices
_FEWEST_ROWS = 10  # A node that was left alone in fewer gets no parents.


@dataclass(frozen=True)
class Scoring:
    form: int
    penalties: Floats  # [node, parent]; symmetric until knowledge forbids an arrow
    rows: Floats
    first: NDArray[np.int64]
    arrays: dict[str, Any]  # the fields of `Terms` that only this form reads
    correlations: Floats  # of the columns, for a first order

    @property
    def nodes(self) -> int:
        return len(self.rows)

    @property
    def most_parents(self) -> int:
        widest = 1 if self.form == TABLES else np.median(np.diff(self.first))
        return int(np.clip(self.rows.max() / (4 * widest), 1, MOST_PARENTS))

    @property
    def effort_for_a_family(self) -> float:
        if self.form == TABLES:
            return 1e-9 * (self.nodes + 20) * self.arrays["length"]
        return (3e-7 if self.form == BLOCKS else 4e-8) * float(self.first[-1])

    def with_penalties(self, penalties: Floats) -> "Scoring":
        return replace(self, penalties=penalties)

    def terms(self, most_parents: int) -> Terms:
        """With working space of its own, for families up to this size."""
        widths = np.sort(np.diff(self.first))[::-1]
        length, widest = self.arrays.get("length", 0), int(widths[0])
        if self.form == TABLES:
            work, counts = 2 * length + 2, 5 * length + (length * widest + 1) * (widest + 1)
        else:
            counts = int(widths[: most_parents + 1].sum())
            work = (counts + 2) * (int(self.first[-1]) + counts) + 2 * widest**2
        unread = {
            **dict.fromkeys(("products", "priors"), np.zeros(0)),
            **dict.fromkeys(("products_at", "targets", "used_at", "unusual_at"), np.zeros(0, np.int64)),
            **dict.fromkeys(("codes", "used", "unusual"), np.zeros(0, np.int32)),
            "length": 0,
        }
        fields: dict[str, Any] = unread | self.arrays
        return Terms(
            form=self.form,
            nodes=self.nodes,
            penalties=self.penalties.ravel(),
            rows=self.rows,
            first=self.first,
            parents=np.zeros(self.nodes, np.int64),
            gains=np.zeros(self.nodes),
            work=np.empty(work),
            counts=np.empty(counts, np.int32),
            **fields,
        )


def scoring(name: ScoreName, columns: Sequence[Column], left_alone: Sequence[Mask | None]) -> Scoring:
    """The columns are complete. `left_alone` has each one's rows in which no experiment set it, or None for all."""
    length = len(columns[0].values)
    rows = np.array([length if mask is None else mask.sum() for mask in left_alone], float)
    if name in ("discrete", "bdeu"):
        found = _tables(columns, left_alone, rows, uniform=name == "bdeu")
    else:
        found = _regressions(columns, left_alone, rows, curved=name == "curved")
    np.fill_diagonal(found.penalties, np.inf)
    found.penalties[rows < _FEWEST_ROWS] = np.inf
    return found


def _starts(sizes: Sequence[int]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def _row_sets(left_alone: Sequence[Mask | None]) -> tuple[list[Mask | None], NDArray[np.int64]]:
    """The distinct sets of rows, and which one each node has."""
    keys = [None if mask is None else mask.tobytes() for mask in left_alone]
    distinct = dict(zip(keys, left_alone, strict=True))
    places = {key: place for place, key in enumerate(distinct)}
    return list(distinct.values()), np.array([places[key] for key in keys], np.int64)


def _regressions(
    columns: Sequence[Column], left_alone: Sequence[Mask | None], rows: Floats, curved: bool
) -> Scoring:
    """Normal likelihoods. Categories enter as indicators, on either side (Andrews, Ramsey and Cooper 2019)."""
    blocks = [terms_of(column, curved) for column in columns]
    first = _starts([len(block) for block in blocks])
    targets = np.array(list(map(own_terms, columns, blocks)), np.int64)
    row_sets, row_set_of = _row_sets(left_alone)
    if len(row_sets) * int(first[-1]) ** 2 > _MOST_PRODUCTS:
        raise DataError("These columns have too many terms for this score. Choose fewer columns.")
    design = np.vstack(blocks)
    products = np.zeros((len(row_sets), len(design), len(design)))
    for matrix, mask in zip(products, row_sets, strict=True):
        if mask is None or mask.any():
            part = design if mask is None else standardised(design[:, mask])
            matrix[:] = part @ part.T / part.shape[1]
    length, lopsided = design.shape[1], np.maximum.reduceat(lopsidedness(design), first[:-1])
    thresholds = threshold(length, len(columns), np.outer(targets, np.diff(first)).astype(float))
    return Scoring(
        LINE if len(design) == len(columns) else BLOCKS,
        allowing_for_tails(thresholds, lopsided, length) / 2,
        rows,
        first,
        {"products": products.ravel(), "products_at": row_set_of * len(design) ** 2, "targets": targets},
        products[row_set_of[rows.argmax()]][np.ix_(first[:-1], first[:-1])],
    )


def _tables(
    columns: Sequence[Column], left_alone: Sequence[Mask | None], rows: Floats, uniform: bool
) -> Scoring:
    """BDe (Heckerman, Geiger and Chickering 1995).

    BDeu's uniform prior is surprised by a rare level, and rewards any parent that makes it less so. Unless
    `uniform`, the prior is therefore that the columns are independent, each with its own frequencies.
    """
    codes = np.array([codes_by_frequency(column) for column in columns], np.int32)
    length, counts = codes.shape[1], [np.bincount(row) for row in codes]
    priors = [np.full(len(count), 1 / len(count)) if uniform else count / length for count in counts]
    row_sets, row_set_of = _row_sets(left_alone)
    used = [np.arange(length) if mask is None else np.flatnonzero(mask) for mask in row_sets]
    unusual = [np.flatnonzero(row) for row in codes]
    values = standardised(np.array([column.values for column in columns]))
    return Scoring(
        TABLES,
        np.full((len(columns),) * 2, log(max(len(columns), 8))),
        rows,
        _starts([len(count) for count in counts]),
        {
            "length": length,
            "codes": codes.ravel(),
            "priors": np.concatenate(priors),
            "used": np.concatenate(used).astype(np.int32),
            "used_at": _starts([len(one) for one in used])[row_set_of],
            "unusual": np.concatenate(unusual).astype(np.int32),
            "unusual_at": _starts([len(one) for one in unusual]),
        },
        values @ values.T / length,
    )
