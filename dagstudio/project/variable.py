"""What is known of a variable, whichever diagram it is drawn in."""

from typing import Annotated, Literal

from msgspec import Meta

from dagstudio.project.settings import NoiseFamily, Renaming, Saved, revised

Colour = Annotated[str, Meta(pattern="^(#[0-9a-f]{6})?$")]
Shape = Literal["", "ellipse", "hexagon", "diamond"]


def indicator_title(title: str) -> str:
    """The usual name or label of an indicator, from that of its variable."""
    return f"{title} recorded"


class Variable(Saved, frozen=True):
    label: str = ""
    notes: str = ""
    columns: tuple[str, ...] | None = None  # None matches a column by name.
    tier: int | None = None  # Earlier tiers have smaller numbers.
    group: str = ""
    colour: Colour = ""
    shape: Shape = ""
    family: NoiseFamily | None = None
    noise_variance: Annotated[float, Meta(ge=0)] | None = None
    intercept: float | None = None
    indicates: str = ""  # This variable is 1 in the rows where that one is recorded, and needs no column.
    attributes: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it); what a file said that we do not understand

    def renamed(self, new: Renaming) -> "Variable":
        return revised(self, indicates=new(self.indicates) or "") if self.indicates else self
