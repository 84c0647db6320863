import pytest

import dagstudio
from dagstudio.drawing.geometry import Geometry
from dagstudio.graph import CycleError, Edge, GraphError, Kind, Role
from dagstudio.project import Point, edits
from dagstudio.project.unroll import suggested_lags, unroll


def test_renaming_keeps_roles_notes_and_the_side_of_a_curve():
    document = dagstudio.parse('a [e,pos="0,0",notes=why] b [pos="2,0"] a <-> b [pos="1,1"]')
    renamed = edits.rename(document, "a", "z")
    assert (renamed.graph.roles.exposures, renamed.variables["z"].notes) == ({"z"}, "why")
    before, after = (next(iter(Geometry.of(d).edges.values())).middle for d in (document, renamed))
    assert after == pytest.approx(before, abs=1)


def test_refusals():
    document = dagstudio.parse("a [e] a -> b -> c a -> c")
    with pytest.raises(CycleError, match="c → a → b → c"):
        edits.reverse(document, [Edge("a", Kind.DIRECTED, "c")])
    with pytest.raises(GraphError, match="already a variable"):
        edits.rename(document, "a", " b ")
    with pytest.raises(GraphError, match="is the exposure"):
        edits.toggle_role(document, ["a"], Role.ADJUSTED)


def test_splitting_a_bidirected_edge_draws_its_hidden_cause():
    graph = edits.split(dagstudio.parse("a <-> b"), Edge("a", Kind.BIDIRECTED, "b"), "u", Point(0, 0)).graph
    assert (graph.edges, graph.roles.latent) == ((("u", "->", "a"), ("u", "->", "b")), {"u"})


def test_unrolling_turns_feedback_into_a_dag():
    document = dagstudio.parse("dose [e] lab [o] dose -> lab -> dose")
    graph = unroll(document, 2, [Edge("lab", Kind.DIRECTED, "dose")], carry_over=False).graph
    assert [edge[::2] for edge in graph.edges] == [
        ("dose_1", "lab_1"),
        ("dose_2", "lab_2"),
        ("lab_1", "dose_2"),
    ]
    assert graph.roles[:2] == ({"dose_1"}, {"lab_2"})
    assert not unroll(document, 4, suggested_lags(document.graph)).graph.structure.cycle
    with pytest.raises(CycleError):
        unroll(document, 2, [])
