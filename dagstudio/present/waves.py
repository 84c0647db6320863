"""How a wide table's columns were matched to times, and the choice where that is not clear."""

from collections.abc import Collection, Iterator
from functools import partial

from dagstudio.graph.errors import joined
from dagstudio.present.actions import Edit
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import Words
from dagstudio.project import Document, binding

_OFFERED = 3


def _measuring(names: Collection[str], columns: Collection[str], label: str) -> Edit:
    chosen = {name: [column] for name, column in zip(names, columns, strict=True)}
    return Edit(label, partial(binding.with_measures, chosen=chosen))


def wave_rows(document: Document, columns: Collection[str]) -> Iterator[Row]:
    waves, words = binding.waves_of(document, columns), Words(document.labels)
    if waves.shifted:
        first = waves.shifted[0]
        confirm = _measuring(waves.columns, list(waves.columns.values()), "That is right")
        detail = (
            "The columns number their times differently from the diagram, so they are matched in order: "
            f"{words.name(first)} is “{waves.columns[first]}”, and so on."
        )
        yield Row("", detail, Tone.WARNING, actions=(confirm,))
    for one in waves.unsettled:
        if offered := one.readings[:_OFFERED]:
            spans = [" … ".join(dict.fromkeys([reading[0], reading[-1]])) for reading in offered]
            choices = (
                _measuring(one.variables, reading, f"Use {span}")
                for reading, span in zip(offered, spans, strict=True)
            )
            detail = (
                f"The columns of {joined(map(words.name, one.variables), 4)} may be {' or '.join(spans)}. "
                "None is used until you choose."
            )
            yield Row("", detail, Tone.WARNING, actions=tuple(choices))
