"""What a reader must know about a check or an estimate whose diagram was learned from the data."""

from collections.abc import Iterator, Mapping

from dagstudio.graph.errors import joined
from dagstudio.present.actions import Choose, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words, counted
from dagstudio.project import Document, learned, proposals, tiers

SAY_WHAT_IS_KNOWN = Choose("Say what is known…", MenuItem.KNOWLEDGE)
NO_CONFIRMATION = (
    "The diagram was learned from data. Passing tests on the rows that were searched confirms nothing."
)
NO_ALLOWANCE = (
    "The diagram was learned from data. The interval does not allow for mistakes in it, "
    "and a search cannot find a confounder that has no column."
)


def _left_out(document: Document, bound: Mapping[str, str]) -> Iterator[Row]:
    runs = document.discovery.runs
    if runs and (waiting := proposals.undecided(document, runs[-1], bound)):
        yield Row(
            "",
            f"The diagram lacks {counted(len(waiting), 'edge')} that the search found without a direction.",
            Tone.WARNING,
            Spotlight.on(edges=waiting),
            (Choose("Settle in Discover", MenuItem.DISCOVER_PANEL),),
        )


def guessed_directions(document: Document) -> Iterator[Row]:
    if guessed := learned.guessed_at_exposure(document):
        words, exposures = Words(document.labels), document.graph.roles.exposures
        others = {end for edge in guessed for end in (edge.tail, edge.head)} - exposures
        yield Row(
            "",
            f"Only the data say whether {words.names(others, 3)} came before or after "
            f"{words.names(exposures)}. If they are wrong about one, the estimate is biased. "
            "Time tiers, under What is known in Discover, settle this.",
            Tone.WARNING,
            Spotlight.on(edges=guessed),
            (SAY_WHAT_IS_KNOWN,),
        )


def backward_row(document: Document) -> Row | None:
    """The diagram then contradicts its own time tiers, so one of the two is wrong."""
    if not (backward := tiers.backward_arrows(document)):
        return None
    listed = joined(map(Words(document.labels).edge, backward), 2)
    is_learned = any(document.edges[edge].discovered for edge in backward)
    return Row(
        "",
        f"{listed} {'runs' if len(backward) == 1 else 'run'} back in time, so the diagram cannot be right as it is.",
        Tone.WARNING,
        Spotlight.on(edges=backward, tone=Tone.WARNING),
        (Choose("Search again in Discover", MenuItem.DISCOVER_PANEL),) if is_learned else (),
    )


def check_rows(document: Document, bound: Mapping[str, str]) -> Iterator[Row]:
    if learned.is_learned(document):
        yield Row("", NO_CONFIRMATION, Tone.WARNING)
        yield from _left_out(document, bound)


def estimate_rows(document: Document, bound: Mapping[str, str]) -> Iterator[Row]:
    yield from filter(None, [backward_row(document)])
    if learned.is_learned(document):
        yield Row("", NO_ALLOWANCE, Tone.WARNING)
        yield from guessed_directions(document)
        yield from _left_out(document, bound)
