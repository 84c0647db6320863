"""Colours. None carries a meaning alone: weight, pattern, outline or a letter always repeats it."""

from dataclasses import dataclass, replace
from functools import lru_cache


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    muted: str
    faint: str  # edges on no open path
    node: str
    exposure: str
    outcome: str
    conditioned: str
    causal: str
    biasing: str
    indirect: str
    accent: str
    warning: str
    panel: str
    border: str
    dark: bool = False
    coloured: bool = True
    outlines: bool = True


LIGHT = Theme(
    paper="#ffffff",
    ink="#1d2430",
    muted="#5b6575",
    faint="#8b94a3",
    node="#f7f8fa",
    exposure="#fdeeb8",
    outcome="#cfe4ff",
    conditioned="#e1e4ea",
    causal="#12834a",
    biasing="#c2187e",
    indirect="#0b6fb8",
    accent="#2563d9",
    warning="#a85c00",
    panel="#f4f5f8",
    border="#d5d9e0",
)
DARK = Theme(
    paper="#171a21",
    ink="#e9ecf2",
    muted="#a3acbb",
    faint="#737d8e",
    node="#242934",
    exposure="#5a4a12",
    outcome="#1e416f",
    conditioned="#3c4352",
    causal="#43c985",
    biasing="#ff70c2",
    indirect="#55b9f5",
    accent="#6ea4ff",
    warning="#f2b04f",
    panel="#20242d",
    border="#383f4d",
    dark=True,
)


JOURNAL = replace(
    LIGHT,
    **dict.fromkeys(("ink", "muted", "causal", "biasing", "indirect", "accent", "warning"), "#000000"),  # type: ignore[arg-type]
    **dict.fromkeys(("node", "exposure", "outcome", "conditioned"), "#ffffff"),  # type: ignore[arg-type]
    faint="#707070",
    panel="#f2f2f2",
    border="#d0d0d0",
    coloured=False,
)
STYLES = {"screen": LIGHT, "journal": JOURNAL, "plain": replace(JOURNAL, outlines=False)}


def ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#ffffff"


def contrast_between(first: str, second: str) -> float:
    """WCAG's ratio, from 1 to 21."""
    darker, lighter = sorted((_luminance(first), _luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    shares = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@lru_cache(maxsize=1024)
def visible(colour: str, theme: Theme, contrast: float = 3.0) -> str:
    """The colour, with as much of the theme's ink as it needs to stand out from the paper."""
    shades = (mix(colour, theme.ink, step / 20) for step in range(20))
    return next((shade for shade in shades if contrast_between(shade, theme.paper) >= contrast), theme.ink)


def mix(colour: str, other: str, share: float) -> str:
    """`colour` with a share of `other`; both as #rrggbb."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(first + (second - first) * share) for first, second in pairs).hex()
