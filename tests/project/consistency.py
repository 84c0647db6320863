"""What holds of every document, whatever edits made it."""

import json

from dagstudio import formats
from dagstudio.formats.table import NATIVE
from dagstudio.graph import Graph


def assert_consistent(document):
    drawn = {name for diagram in document.diagrams for name in diagram.positions}
    assert set(document.variables) == drawn, "a variable is in no diagram, or a node is no variable"
    assert 0 <= document.open_diagram < len(document.diagrams)
    assert 0 <= document.open_question < len(document.questions)
    assert len({diagram.name for diagram in document.diagrams}) == len(document.diagrams)
    for diagram in document.diagrams:
        graph = diagram.graph
        assert graph == Graph.of(diagram.positions, diagram.edges, graph.roles, graph.type)
        assert not (graph.roles.exposures or graph.roles.outcomes or graph.roles.adjusted)
    for question in document.questions:
        exposures, outcomes = set(question.exposures), set(question.outcomes)
        assert not exposures & outcomes, "a variable is both exposure and outcome"
        assert not set(question.include) & set(question.exclude), "a variable is pinned both in and out"
        estimand, settings = question.estimand, question.settings
        named = {*exposures, *outcomes, *question.adjusted, *question.include, *question.exclude}
        named |= {*estimand.mediator, *settings.instrument, estimand.by, settings.benchmark}
        named |= {name for name, _ in (*estimand.hold, *estimand.sequence, *estimand.against)}
        assert named - {None} <= drawn, "a question names a variable that is gone"
    discovery = document.discovery
    assert {name for pair in (*discovery.required, *discovery.forbidden) for name in pair} <= drawn
    assert not set(discovery.required) & set(discovery.forbidden), "an arrow is required and forbidden"
    for name, variable in document.variables.items():
        assert variable.indicates != name, "a variable is its own indicator"


def reopened(document):
    """Saving rounds the geometry, and must change nothing else."""
    saved = formats.render(document, NATIVE).decode()
    again = NATIVE.module.read(saved)
    assert again.for_analysis() == document.for_analysis(), "the saved document is another"
    assert again.variables == document.variables
    assert json.loads(formats.render(again, NATIVE)) == json.loads(saved), (
        "saving again writes something else"
    )
    return again
