"""An effect, divided into what passes through the mediators and what goes round them."""

from dataclasses import dataclass

from dagstudio.estimation.contrasts import Contrast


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
