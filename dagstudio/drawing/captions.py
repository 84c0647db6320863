"""Text on a diagram besides its nodes: annotations, time tiers and small tags."""

import re
from itertools import pairwise

from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, Box, Mark, Text, text_block
from dagstudio.drawing.text import text_width, typeset
from dagstudio.drawing.theme import Theme
from dagstudio.project import Point, tiers
from dagstudio.project.settings import Annotation


def annotation_marks(note: Annotation, theme: Theme) -> list[Mark]:
    return [*text_block(Point(note.x, note.y), typeset(note.text, 220), theme.muted, 13)]


def tag(centre: Point, text: str, fill: str, ink: str) -> list[Mark]:
    return [
        Box(centre, max(17, text_width(text, 11) + 10), 17, 8.5, fill, None),
        Text(centre, text, ink, 11, bold=True),
    ]


def tier_marks(geometry: Geometry, theme: Theme) -> list[Mark]:
    """Labelled bands where the tiers stand apart, and otherwise a caption above each node."""
    document, groups = geometry.document, tiers.groups(geometry.document)

    def around(names: list[str]) -> Bounds:
        shapes = (geometry.nodes[name] for name in names)
        return Bounds.around(
            s.centre.shifted(side * s.width / 2, side * s.height / 2) for s in shapes for side in (-1, 1)
        ).padded(12)

    def says_its_tier(name: str, number: int) -> bool:
        """As a collapsed group does that is named after it."""
        title = re.escape(tiers.title(document, number))
        return bool(re.fullmatch(rf"{title} \(\d+\)", document.variables[name].label))

    if not groups:
        return []
    areas, whole = {number: around(names) for number, names in groups.items()}, around(list(geometry.nodes))
    if all(a.right <= b.left for a, b in pairwise(areas.values())):
        bands = {n: Bounds(area.left, whole.top - 26, area.right, whole.bottom) for n, area in areas.items()}
    elif all(a.bottom + 20 <= b.top for a, b in pairwise(areas.values())):
        bands = {n: Bounds(whole.left, area.top - 20, whole.right, area.bottom) for n, area in areas.items()}
    else:
        shapes = (
            (number, geometry.nodes[name])
            for number, names in groups.items()
            for name in names
            if not says_its_tier(name, number)
        )
        return [
            Text(s.centre.shifted(0, -s.height / 2 - 9), tiers.title(document, n), theme.muted, 11)
            for n, s in shapes
        ]
    marks: list[Mark] = []
    for number, band in bands.items():
        title = Text(
            Point(band.centre.x, band.top + 15), tiers.title(document, number), theme.muted, 13, bold=True
        )
        marks.append(Box(band.centre, band.width, band.height, 8, theme.panel, None))
        if not all(says_its_tier(name, number) for name in groups[number]):
            marks.append(title)
    return marks
