from functools import partial

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.graph import Edge, GraphType, Kind
from dagstudio.present.words import Words
from dagstudio.project import edits, groups, proposals
from dagstudio.project.origins import Origin, origins
from dagstudio.project.settings import DiscoverySettings, Run
from dagstudio.tables.table import Column

BOUND = {name: name for name in "abcdxy"}


def arrow(tail, head):
    return Edge(tail, Kind.DIRECTED, head)


@pytest.fixture
def searched():
    document = dagstudio.parse("dag { x [e, tier=2] y [o, tier=3] a [tier=1] b [tier=1] c d }")
    document = edits.update_discovery(document, required=(("a", "x"),), forbidden=(("y", "b"),))
    edges = (arrow("a", "x"), arrow("x", "y"), arrow("c", "y"), Edge("c", Kind.UNDIRECTED, "d"))
    known = proposals.knowledge_of(document, BOUND)
    run = Run(DiscoverySettings("ges"), known, GraphType.PDAG, tuple(BOUND), tuple(map(tuple, edges)), 50)
    return proposals.accept(edits.update_discovery(document, runs=(run,)), [((), one) for one in edges[:3]])


def report_of(document, folder):
    dagstudio.report(document, folder / "r.html")
    return (folder / "r.html").read_text("utf-8")


def test_the_data_get_no_credit_for_what_the_user_said(searched, tmp_path):
    assert not searched.edges[arrow("a", "x")].discovered
    assert origins(proposals.decide(searched, 0, BOUND, arrow("d", "c"))) == {
        arrow("a", "x"): Origin.REQUIRED,
        arrow("x", "y"): Origin.DIRECTED_BY_KNOWLEDGE,
        arrow("c", "y"): Origin.FOUND,
        arrow("d", "c"): Origin.DIRECTED_BY_HAND,
    }
    page = report_of(proposals.settle(searched, 0, BOUND), tmp_path)
    assert "proposed 3 of its 4 edges. We required 1 edge" in page
    assert "so this one is not a finding" in page


def test_a_required_arrow_is_not_listed_as_found(searched):
    bare = edits.remove(searched, edges=searched.edges)
    listed = {one.pair: one.agreement for one in proposals.compare(bare, bare.discovery.runs[0], BOUND)}
    assert (listed["a", "x"], listed["x", "y"]) == ("required", "new")


def test_a_new_name_outdates_no_run_and_reaches_the_report(searched, tmp_path):
    renamed = edits.rename(edits.update_variables(searched, ["b"], columns=("b",)), "b", "Age")
    bound = {"Age": "b"} | {name: name for name in "acdxy"}
    assert proposals.knew_the_same(renamed.discovery.runs[0], renamed, bound)
    moved = edits.update_variables(renamed, ["Age"], tier=2)
    assert not proposals.knew_the_same(moved.discovery.runs[0], moved, bound)
    assert "Forbidden: y → Age" in report_of(renamed, tmp_path)


def test_a_learned_diagram_clears_no_failed_test_at_the_exposure():
    frame = dagstudio.simulate(dagstudio.parse("s -> {x y} [beta=1] x -> y [beta=0.2]"), 500)
    drawn = dagstudio.parse("x [e] y [o] x -> y -> s")
    assert [one.threatens for one in dagstudio.check(drawn, frame).violations] == [False]
    result = dagstudio.check(edits.update_edges(drawn, drawn.edges, discovered=True), frame)
    assert "may threaten" in result.summary


def test_only_few_whole_numbers_named_like_a_code_are_asked_about():
    codes = 101.0 + np.arange(200) % 14
    named = partial(Column, values=codes)
    assert all(named(name).may_be_codes for name in ("store_code", "Site", "clinicID", "centre no"))
    assert not any(named(name).may_be_codes for name in ("lipid", "would_recommend_clinic", "years_school"))
    assert not any(Column("site", values).may_be_codes for values in (codes / 3, np.arange(200.0), codes % 2))
    assert not named("site").as_kind("continuous").may_be_codes
    assert dagstudio.describe(pd.DataFrame({"site": codes})).columns[0].kind == "continuous"


def test_groups_are_listed_in_time_order_and_explained_in_the_caption(searched, tmp_path):
    grouped = groups.assign(groups.assign(searched, ["a", "b"], "6 months"), ["c", "d"], "12 months")
    grouped = edits.update_variables(grouped, ["c", "d"], tier=2)
    assert list(groups.in_time_order(grouped)) == ["6 months", "12 months"]
    assert "“2 of 3”" not in report_of(grouped, tmp_path)
    assert "“2 of 3”" in report_of(groups.collapse(grouped, ["6 months"]), tmp_path)


def test_words_in_full_cut_no_list_short():
    assert Words().names("abcd", 3) == "a, b and 2 more"
    assert Words(in_full=True).names("abcd", 3) == "a, b, c and d"
