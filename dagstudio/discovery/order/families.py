"""The compiled part of each score: how well some parents fit a node, and what each single change would gain.

These are kernels, as `stats.compiled` describes. Matrices are flat, row after row.
"""

from math import log, sqrt
from typing import NamedTuple

from dagstudio.stats.compiled import Ints, Longs, Reals

LINE, BLOCKS, TABLES = range(3)
_TINY = 1e-9  # a share of variance that counts as none


class Terms(NamedTuple):
    form: int  # LINE, BLOCKS or TABLES
    nodes: int
    penalties: Reals  # [node, parent]; infinite where the arrow is forbidden
    rows: Reals  # for each node, the number in which it was not set by an experiment
    first: Longs  # where each node's terms, or levels, start among those of all nodes; then their number
    parents: Longs  # the family to be scored
    gains: Reals  # the result: for each other node, the change in fit from adding or dropping it
    work: Reals
    # For LINE and BLOCKS:
    products: Reals  # correlation matrices of the terms, one for each set of rows
    products_at: Longs  # where each node's matrix starts
    targets: Longs  # how many of a node's first terms are its own value
    # For TABLES:
    length: int  # of a column
    codes: Ints  # [node, row]
    priors: Reals  # each level's share of the prior
    used: Ints  # lists of rows
    used_at: Longs  # where the list of each node's rows starts
    unusual: Ints  # for each node, the rows in which its code is not 0, the commonest
    unusual_at: Longs
    counts: Ints


def family_fit(terms: Terms, node: int, size: int) -> float:
    """The log-likelihood given the first `size` parents. A gain below its penalty may be overstated, but stays below."""
    if terms.form == LINE:
        return _line_fit(terms, node, size)
    if terms.form == BLOCKS:
        return _blocks_fit(terms, node, size)
    return _table_fit(terms, node, size)


def _eliminate(work: Reals, stride: int, step: int, pivot: int) -> float:
    """Turns row `step` into a row of the Cholesky factor, and returns the variance that was left at the pivot."""
    row = step * stride
    for earlier in range(step):
        above = earlier * stride
        weight = work[above + pivot]
        for place in range(stride):
            work[row + place] -= weight * work[above + place]
    left = work[row + pivot]
    scale = 1 / sqrt(left) if left > _TINY else 0.0
    for place in range(stride):
        work[row + place] *= scale
    return max(left, _TINY)


def _line_fit(terms: Terms, node: int, size: int) -> float:
    """One term a node. Columns of the identity ride along, and become the inverse that dropping a parent needs."""
    nodes, work, products, start = terms.nodes, terms.work, terms.products, terms.products_at[node]
    stride, half = nodes + size, terms.rows[node] / 2
    covariances, variances = size * stride, (size + 1) * stride
    for other in range(nodes):
        work[covariances + other] = products[start + node * nodes + other]
        work[variances + other] = 1.0
    for place in range(nodes, stride):
        work[covariances + place] = work[variances + place] = 0.0
    for step in range(size):
        parent, row = terms.parents[step], step * stride
        for other in range(nodes):
            work[row + other] = products[start + parent * nodes + other]
        for place in range(size):
            work[row + nodes + place] = 1.0 if place == step else 0.0
        _eliminate(work, stride, step, parent)
        weight = work[row + node]
        for place in range(stride):
            work[covariances + place] -= weight * work[row + place]
            work[variances + place] -= work[row + place] * work[row + place]
    left = max(work[variances + node], _TINY)
    for other in range(nodes):
        explained = work[covariances + other] ** 2 / max(work[variances + other], _TINY)
        terms.gains[other] = half * explained / max(left - explained, _TINY)
    for other in range(nodes):
        if terms.gains[other] > terms.penalties[node * nodes + other]:  # Most need no logarithm.
            terms.gains[other] = half * log(1 + terms.gains[other] / half)
    for step in range(size):
        lost = work[covariances + nodes + step] ** 2 / max(-work[variances + nodes + step], _TINY)
        terms.gains[terms.parents[step]] = -half * log(1 + lost / left)
    return -half * log(left)


def _blocks_fit(terms: Terms, node: int, size: int) -> float:
    """Several terms a node. What a candidate tells of the node is what the node tells of the candidate."""
    work, first, products, start = terms.work, terms.first, terms.products, terms.products_at[node]
    stride, half = first[terms.nodes], terms.rows[node] / 2
    steps, given, fit = 0, 0, 0.0
    for place in range(size + 1):
        owner = terms.parents[place] if place < size else node
        given = steps
        for term in range(
            first[owner], first[owner + 1] if place < size else first[node] + terms.targets[node]
        ):
            for other in range(stride):
                work[steps * stride + other] = products[start + term * stride + other]
            left = _eliminate(work, stride, steps, term)
            steps += 1
            if place == size and products[start + term * stride + term] > 0:
                fit -= half * log(left)
    for other in range(terms.nodes):
        terms.gains[other] = half * _shared(terms, start, other, given, steps)
    for place in range(size):
        terms.gains[terms.parents[place]] = _fit_without(terms, node, size, place) - fit
    return fit


def _shared(terms: Terms, start: int, other: int, given: int, steps: int) -> float:
    """How far the rows of the factor from `given` to `steps` shrink the log-determinant of a candidate's block."""
    work, stride, lowest = terms.work, terms.first[terms.nodes], terms.first[other]
    width = terms.first[other + 1] - lowest
    before = steps * stride
    after = before + width * width
    for a in range(width):
        for b in range(a + 1):
            value = terms.products[start + (lowest + a) * stride + lowest + b]
            for step in range(given):
                value -= work[step * stride + lowest + a] * work[step * stride + lowest + b]
            work[before + a * width + b] = value
            for step in range(given, steps):
                value -= work[step * stride + lowest + a] * work[step * stride + lowest + b]
            work[after + a * width + b] = value
    _factorise(work, before, width)
    _factorise(work, after, width)
    ratio = 1.0
    for a in range(width):
        ratio *= work[before + a * width + a] / work[after + a * width + a]
    return log(ratio)


def _factorise(work: Reals, at: int, width: int) -> None:
    """Leaves on the diagonal the variance of each term given those before it. It reads the lower triangle."""
    for pivot in range(width):
        left = work[at + pivot * width + pivot]
        if left <= _TINY:
            work[at + pivot * width + pivot] = _TINY
            continue
        for a in range(pivot + 1, width):
            weight = work[at + a * width + pivot] / left
            for b in range(pivot + 1, a + 1):
                work[at + a * width + b] -= weight * work[at + b * width + pivot]


def _fit_without(terms: Terms, node: int, size: int, dropped: int) -> float:
    first, listed, start = terms.first, terms.counts, terms.products_at[node]
    stride, width = first[terms.nodes], 0
    for place in range(size + 1):
        owner = terms.parents[place] if place < size else node
        for term in range(
            first[owner], first[owner + 1] if place < size else first[node] + terms.targets[node]
        ):
            if place != dropped:
                listed[width] = term
                width += 1
    for a in range(width):
        for b in range(a + 1):
            terms.work[a * width + b] = terms.products[start + listed[a] * stride + listed[b]]
    _factorise(terms.work, 0 * width, width)
    fit = 0.0
    for a in range(width - terms.targets[node], width):
        if terms.products[start + listed[a] * (stride + 1)] > 0:
            fit -= terms.rows[node] / 2 * log(terms.work[a * width + a])
    return fit


def _log_rising(base: float, count: int) -> float:
    """log Γ(base + count) − log Γ(base): a product for the first factors, and Stirling's series for the rest."""
    product = 1.0
    for step in range(min(count, 8)):
        product *= base + step
    if count <= 8:
        return log(product)
    low, high = base + 8, base + count
    series = (1 / high - 1 / low) / 12 - (1 / high**3 - 1 / low**3) / 360 + (1 / high**5 - 1 / low**5) / 1260
    return log(product) + (high - 0.5) * log(high) - (low - 0.5) * log(low) - (high - low) + series


def _stratum_fit(terms: Terms, node: int, prior: float, at: int, step: int) -> float:
    """The Dirichlet-multinomial likelihood of the node's counts, which lie `step` apart."""
    fit, total = 0.0, 0
    for level in range(terms.first[node + 1] - terms.first[node]):
        count = terms.counts[at + level * step]
        if count:
            fit += _log_rising(prior * terms.priors[terms.first[node] + level], count)
            total += count
    return fit - _log_rising(prior, total) if total else 0.0


def _stratify(terms: Terms, size: int, dropped: int, rows: Ints, at: int, count: int, into: int) -> int:
    """Numbers the combinations of the parents' levels that some rows have, and puts each one's prior in `work`."""
    counts, work, length = terms.counts, terms.work, terms.length
    numbers, strata = 5 * length, 1
    for place in range(count):
        counts[into + place] = 0
    work[0] = 1.0
    for step in range(size):
        if step == dropped:
            continue
        parent = terms.parents[step]
        levels = terms.first[parent + 1] - terms.first[parent]
        for stratum in range(strata):
            work[length + stratum] = work[stratum]
        for key in range(strata * levels):
            counts[numbers + key] = -1
        strata = 0
        for place in range(count):
            old, level = counts[into + place], terms.codes[parent * length + rows[at + place]]
            key = numbers + old * levels + level
            if counts[key] < 0:
                counts[key] = strata
                work[strata] = work[length + old] * terms.priors[terms.first[parent] + level]
                strata += 1
            counts[into + place] = counts[key]
    return strata


def _table_fit(terms: Terms, node: int, size: int) -> float:
    """`counts` holds five lists as long as a column, then the node's table, then a table for one change."""
    counts, length, used, at = terms.counts, terms.length, terms.used, terms.used_at[node]
    cell_of, examples, sizes, merged, table = length, 2 * length, 3 * length, 4 * length, 5 * length
    levels, rows = terms.first[node + 1] - terms.first[node], int(terms.rows[node])
    strata = _stratify(terms, size, size, used, at, rows, 0 * length)
    cells = strata * levels
    for cell in range(cells + 1):
        counts[table + cell] = 0
    for row in range(length):
        counts[cell_of + row] = cells  # a spare cell, for the rows in which the node was set
    filled = 0
    for place in range(rows):
        row = used[at + place]
        cell = counts[place] * levels + terms.codes[node * length + row]
        counts[cell_of + row] = cell
        if not counts[table + cell]:
            counts[examples + filled] = row
            filled += 1
        counts[table + cell] += 1
    fit = 0.0
    for stratum in range(strata):
        fit += _stratum_fit(terms, node, terms.work[stratum], table + stratum * levels, 1)
    for other in range(terms.nodes):
        is_open = terms.penalties[node * terms.nodes + other] < 1e300 and 4 * strata <= rows
        terms.gains[other] = _fit_with(terms, node, other, strata) - fit if is_open else 0.0
    for place in range(filled):
        counts[sizes + place] = counts[table + counts[cell_of + counts[examples + place]]]
    for dropped in range(size):  # One row stands for each cell.
        strata = _stratify(terms, size, dropped, counts, examples, filled, merged)
        for cell in range(strata * levels):
            counts[table + cell] = 0
        for place in range(filled):
            level = terms.codes[node * length + counts[examples + place]]
            counts[table + counts[merged + place] * levels + level] += counts[sizes + place]
        gain = -fit
        for stratum in range(strata):
            gain += _stratum_fit(terms, node, terms.work[stratum], table + stratum * levels, 1)
        terms.gains[terms.parents[dropped]] = gain
    return fit


def _fit_with(terms: Terms, node: int, other: int, strata: int) -> float:
    """Only the candidate's unusual rows are counted. Its commonest level has the rest."""
    counts, length = terms.counts, terms.length
    levels, splits = terms.first[node + 1] - terms.first[node], terms.first[other + 1] - terms.first[other]
    cells, table = strata * levels, 5 * length
    split = table + cells + 1
    for cell in range((cells + 1) * splits):
        counts[split + cell] = 0
    for place in range(terms.unusual_at[other], terms.unusual_at[other + 1]):
        row = terms.unusual[place]
        counts[split + counts[length + row] * splits + terms.codes[other * length + row]] += 1
    for cell in range(cells):
        rest = counts[table + cell]
        for level in range(1, splits):
            rest -= counts[split + cell * splits + level]
        counts[split + cell * splits] = rest
    fit = 0.0
    for stratum in range(strata):
        for level in range(splits):
            prior = terms.work[stratum] * terms.priors[terms.first[other] + level]
            fit += _stratum_fit(terms, node, prior, split + stratum * levels * splits + level, splits)
    return fit
