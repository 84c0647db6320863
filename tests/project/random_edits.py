"""Any edit of a document, chosen at random among few names so that they often meet."""

from dataclasses import replace
from functools import partial

from dagstudio import formats
from dagstudio.causal.versions import differences
from dagstudio.formats.reading import revised as retyped
from dagstudio.graph import Edge, GraphType, Kind, Role
from dagstudio.project import (
    Point,
    connecting,
    edits,
    groups,
    indicators,
    mechanisms,
    pasting,
    questions,
    slide_edits,
    unroll,
    versions,
)
from dagstudio.project.focus import Focus
from dagstudio.project.inquiry import Inquiry
from dagstudio.project.settings import revised

NAMES = [*"abcdxy", "A", "a recorded", "b recorded", "a_1", 'q "r"', "Group"]
EFFECTS = ["total", "direct", "natural-direct", "natural-indirect", "interventional-direct"]


def random_edit(document, rng, earlier):
    """A name and a function. `earlier` is another document to paste from or compare with."""
    nodes = sorted(document.nodes)
    new = rng.choice(NAMES)
    if len(nodes) < 3:
        return f"add {new}", partial(edits.add_node, document, new, Point(0, 0))
    one, other = rng.sample(nodes, 2)
    some = rng.sample(nodes, rng.randint(1, 3))
    kind = rng.choice([Kind.DIRECTED] * 30 + [Kind.BIDIRECTED] * 6 + list(Kind))
    role, group = rng.choice([*Role, Role.EXPOSURE, Role.OUTCOME]), rng.choice(["", "Group", "a", "G › H"])
    version, question = rng.randrange(len(document.diagrams)), rng.randrange(len(document.questions))
    estimand, settings = document.question.estimand, document.question.settings
    piece = partial(pasting.excerpt, earlier, set(rng.sample(NAMES, 7)))

    def accept():
        found = differences(document.graph, versions.switch(document, version).graph)
        return versions.accept(document, [difference for difference in found if rng.random() < 0.6], version)

    def retype_text():
        text = formats.FORMATS["dagitty"].module.write(rng.choice([document, earlier]))
        return retyped(document, text).document

    choices = {
        "add": lambda: edits.add_node(document, new, None, rng.choice([None, role])),
        "rename": lambda: edits.rename(document, one, new),
        "merge": lambda: edits.renamed(document, {one: rng.choice(sorted(document.variables))}),
        "delete": lambda: edits.delete(document, [one]),
        "edge": lambda: edits.add_edge(document, Edge(one, kind, other)),
        "connect": lambda: connecting.connect(document, some, kind, [one, other]),
        "confound": lambda: connecting.confound(document, some),
        "role": lambda: edits.toggle_role(document, [one], role),
        "roles": lambda: edits.toggle_role(document, some, role),
        "pin": lambda: edits.pin(document, [one], [other]),
        "type": lambda: edits.set_type(document, rng.choice([GraphType.DAG] * 9 + list(GraphType))),
        "label": lambda: edits.update_variables(document, [one], label=rng.choice(["", "$x_1$", new])),
        "tier": lambda: edits.update_variables(document, some, tier=rng.choice([None, 1, 2])),
        "know": lambda: edits.toggle_knowledge(
            document, [(one, other)], rng.choice(["required", "forbidden"])
        ),
        "group": lambda: groups.assign(document, some, group),
        "collapse": lambda: groups.collapse(document, [group], rng.random() < 0.8),
        "indicator": lambda: indicators.draw(document, [one]),
        "indicates": lambda: indicators.assign(document, one, rng.choice([other, ""])),
        "new question": lambda: questions.add(document, questions.like(document.question)),
        "copy question": lambda: questions.duplicate(document),
        "drop question": lambda: questions.remove(document, question),
        "open question": lambda: questions.switch(document, question),
        "effect": lambda: questions.asking_for(document, rng.choice(EFFECTS)),
        "mediators": lambda: questions.through(document, some),
        "estimand": lambda: edits.update_question(
            document, estimand=revised(estimand, by=one, hold=((other, "0"),))
        ),
        "settings": lambda: edits.update_question(
            document, settings=revised(settings, instrument=(one,), benchmark=other)
        ),
        "ask": lambda: edits.update_question(document, ask=Inquiry(f"P(`{one}` | do(`{other}`))")),
        "copy version": lambda: versions.duplicate(document, new),
        "drop version": lambda: versions.remove(document, version),
        "name version": lambda: versions.rename(document, version, new),
        "open version": lambda: versions.switch(document, version),
        "take in": lambda: versions.take_in(document, earlier, new),
        "accept": accept,
        "paste": lambda: pasting.paste(document, piece()),
        "paste copies": lambda: pasting.paste(document, pasting.as_copies(document, piece())),
        "text": retype_text,
        "add slide": lambda: slide_edits.put(
            document, 0, slide_edits.captured(document, None, Focus("neighbours", (one,)), document.edges)
        ),
        "simulate": lambda: replace(document, simulation=mechanisms.simulation(document, 200)),
    }
    if document.diagram.slides:
        choices["show slide"] = lambda: slide_edits.restored(document, document.diagram.slides[0])
    if len(nodes) < 6:
        choices["unroll"] = lambda: unroll.unroll(
            document, 2, unroll.suggested_lags(document.graph), repeated=rng.random() < 0.5
        )
    if edge := document.edges and rng.choice(sorted(document.edges)):
        choices["reverse"] = lambda: edits.reverse(document, [edge])
        choices["retype"] = lambda: edits.retype(document, [edge], kind)
        choices["split"] = lambda: edits.split(document, edge, new, Point(0, 0))
        choices["reconnect"] = lambda: connecting.reconnect(document, [edge], [edge.head], some)
    name = "delete" if len(nodes) > 10 else rng.choice([*choices, "edge", "edge", "role", "role", "add"])
    return f"{name} {one, other, new, some}", choices[name]
