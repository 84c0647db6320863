"""An effect, divided into what passes through the mediators and what goes round them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, inf, log

from dagstudio.estimation.contrasts import Contrast, Ratio
from dagstudio.stats.pooling import Pooled, pooled


@dataclass(frozen=True)
class Decomposition:
    """For one change in the exposure."""

    direct: Contrast
    indirect: Contrast
    both: Contrast  # their sum, which for interventional effects need not be the total
    total: Contrast
    share: Contrast  # the indirect effect over `both`

    @property
    def has_share(self) -> bool:
        """A share of an effect that may be zero has no bounds, and one of parts that cancel has no meaning."""
        return _sign(self.both) != 0 and _sign(self.direct) * _sign(self.indirect) >= 0


def _sign(contrast: Contrast) -> int:
    """0 unless the interval settles it."""
    low, high = contrast.ci or (0, 0)
    return (low > 0) - (high < 0)


def pooled_decomposition(imputed: Sequence[Decomposition], freedom: float = inf) -> Decomposition:
    parts = zip(*(vars(one).values() for one in imputed), strict=True)
    return Decomposition(*(_pooled_contrast(part, freedom) for part in parts))


def _pooled_contrast(imputed: Sequence[Contrast], freedom: float) -> Contrast:
    found: Pooled = pooled(
        [one.estimate for one in imputed], [one.std_error or 0.0 for one in imputed], freedom
    )
    return replace(
        imputed[0],
        **found._asdict(),
        influence=None,
        risk_ratio=_pooled_ratio([one.risk_ratio for one in imputed], freedom),
        odds_ratio=_pooled_ratio([one.odds_ratio for one in imputed], freedom),
    )


def _pooled_ratio(imputed: Sequence[Ratio | None], freedom: float) -> Ratio | None:
    """On the scale of its logarithm, on which its interval was made."""
    known = [(ratio.estimate, ratio.ci) for ratio in imputed if ratio and ratio.ci]
    if len(known) < len(imputed):
        return None
    critical = pooled([0.0], [1.0], freedom).ci[1]
    errors = [log(high / estimate) / critical for estimate, (_, high) in known]
    found = pooled([log(estimate) for estimate, _ in known], errors, freedom)
    return Ratio(exp(found.estimate), (exp(found.ci[0]), exp(min(found.ci[1], 700))))
