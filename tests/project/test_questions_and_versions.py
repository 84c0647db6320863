import pytest

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.causal.versions import EdgeChange, differences
from dagstudio.graph import CycleError, Edge, Kind, Role
from dagstudio.project import StudyQuestion, binding, edits, pasting, questions, versions
from dagstudio.project.question import Estimand, EstimateSettings
from dagstudio.project.unroll import unroll


@pytest.fixture
def study():
    model = dagstudio.parse("x [exposure] y [outcome] z [adjusted]  x <- z -> y  x -> m -> y")
    return questions.add(model, questions.like(model.question, "m"))


def edges(model):
    return {" ".join(edge) for edge in model.graph.edges}


def test_each_question_keeps_its_own_set_settings_and_results(study):
    table = load(dagstudio.simulate(study, 50))
    changed = edits.update_question(edits.adjust_for(study, ["x"]), settings=EstimateSettings(form="spline"))
    first = questions.switch(changed, 0)
    assert (changed.graph.roles.adjusted, first.graph.roles.adjusted) == ({"x"}, {"z"})
    assert first.question == study.questions[0]
    assert Analysis(first, table).basis == Analysis(questions.switch(study, 0), table).basis


def test_a_new_question_keeps_the_outcome_and_the_design_only():
    settings = EstimateSettings(method="ipw", weights="w", cluster="site")
    old = StudyQuestion(
        "Main", ("x",), ("y",), ("z",), estimand=Estimand(event="1", reference="0"), settings=settings
    )
    assert questions.like(old, "z") == StudyQuestion(
        exposures=("z",),
        outcomes=("y",),
        estimand=Estimand(event="1"),
        settings=EstimateSettings(weights="w", cluster="site"),
    )


def test_a_question_is_found_by_name_or_number(study):
    assert [questions.opened(study, one).open_question for one in ("X -> y", "m → y", 1, "2")] == [0, 1, 0, 1]
    with pytest.raises(dagstudio.DagStudioError, match=r"(?s)no question “3”.*2\. m → y"):
        questions.opened(study, 3)
    with pytest.raises(dagstudio.DagStudioError, match="2 questions are named"):
        questions.opened(questions.duplicate(study), "m -> y")


def test_tabs_name_a_shared_outcome_once(study):
    study = questions.switch(questions.add(study, StudyQuestion(exposures=("z",), outcomes=("x",))), 0)
    assert questions.short_titles(study) == ["x → y", "m →", "z → x"]
    first = study.question
    for question in (questions.in_subgroups(first, "z"), questions.for_outcome(first, "m"), first, first):
        study = questions.add(study, question)
    assert questions.short_titles(study)[3:] == ["By z", "→ m", "Variant", "Variant 2"]
    assert questions.title(study.questions[3]) == "x → y, by z"


def test_the_follow_up_goes_with_its_outcome(study):
    timed = Estimand(time="days", event="dead", horizon=365, reference="0")
    study = edits.update_question(questions.switch(study, 0), estimand=timed)
    assert questions.like(study.question, "z").estimand == Estimand(time="days", event="dead", horizon=365)
    assert questions.for_outcome(study.question, "m").estimand == Estimand(reference="0")
    assert edits.toggle_role(study, ["z"], Role.ADJUSTED).question.estimand == timed
    other = edits.toggle_role(edits.toggle_role(study, ["m"], Role.OUTCOME), ["y"], Role.OUTCOME)
    assert other.question.estimand == Estimand(reference="0")


def test_removing_questions_leaves_one_open(study):
    assert questions.remove(study, 0).question == study.question
    assert questions.remove(study, 1).question == study.questions[0]
    assert questions.remove(questions.remove(study, 0), 0).questions == (StudyQuestion(),)


def test_a_name_changes_everywhere_and_an_edge_in_one_version(study):
    draft = edits.remove(versions.duplicate(study, "Draft"), edges=[Edge("z", Kind.DIRECTED, "x")])
    draft = edits.rename(draft, "z", "age")
    assert edges(versions.opened(draft, "diagram")) - edges(draft) == {"age -> x"}
    assert draft.questions[0].adjusted == ("age",)


def test_a_variable_lasts_as_long_as_some_version_draws_it(study):
    draft = edits.remove(versions.duplicate(questions.switch(study, 0), "Draft"), nodes=["z"])
    assert (draft.graph.roles.adjusted, versions.switch(draft, 0).graph.roles.adjusted) == (set(), {"z"})
    alone = versions.remove(draft, 0)
    assert "z" not in alone.variables and alone.question.adjusted == ()
    with pytest.raises(dagstudio.DagStudioError, match="only version"):
        versions.remove(alone, 0)


def test_versions_have_different_names(study):
    twice = versions.duplicate(study, "Diagram")
    assert [diagram.name for diagram in twice.diagrams] == ["Diagram", "Diagram 2"]
    for name in ("Diagram", " "):
        with pytest.raises(dagstudio.DagStudioError):
            versions.rename(twice, 1, name)


def test_another_file_is_matched_by_name_and_accepted_with_its_notes(study):
    theirs = dagstudio.parse('U [latent]  X <- Z -> Y  X -> Y [notes="Trial"]  U -> Y')
    both = versions.take_in(study, theirs, "Theirs")
    assert set(both.variables) == {"x", "y", "z", "m", "U"} and both.graph == study.graph
    accepted = versions.accept(both, differences(*(one.graph for one in both.diagrams)), 1)
    assert accepted.diagram.graph == both.diagrams[1].graph
    assert accepted.edges["x", "->", "y"].notes == "Trial"


def test_another_file_is_matched_by_labels_and_indicators_and_takes_our_positions():
    ours = dagstudio.parse(
        'q [label="Quit smoking", pos="1,2"] y [pos="3,4"] R [indicates=y, pos="5,6"]  q -> y'
    )
    theirs = dagstudio.parse('quit_smoking [pos="9,9"] seen [indicates=y]  quit_smoking -> y')
    assert versions.take_in(ours, theirs, "Theirs").diagrams[1].positions == ours.diagram.positions


def test_merging_keeps_the_earlier_versions_name_whichever_is_open(study):
    both = versions.take_in(study, dagstudio.parse("x <- years -> y  x -> m -> y"), "Theirs")
    for merged in (
        versions.merge(both, "z", "years", 1),
        versions.merge(versions.switch(both, 1), "years", "z", 0),
    ):
        assert set(merged.variables) == {"x", "y", "z", "m"}


def test_accepting_never_closes_a_cycle(study):
    both = versions.take_in(study, dagstudio.parse("y -> x"), "Theirs")
    with pytest.raises(CycleError):
        versions.accept(both, [EdgeChange(None, Edge("y", Kind.DIRECTED, "x"))], 1)


def test_merged_variables_have_the_edges_and_notes_of_both():
    model = dagstudio.parse('a [exposure, notes="One"] b [adjusted, notes="Two"]  a -> y  z -> b  a -> b')
    merged = edits.renamed(model, {"b": "a"})
    assert edges(merged) == {"a -> y", "z -> a"}
    assert merged.variables["a"].notes.split() == ["One", "Two"]
    assert (merged.question.exposures, merged.question.adjusted) == (("a",), ())


def test_pasting_merges_or_copies(study):
    piece = dagstudio.parse("x -> z  w -> x")
    assert edges(pasting.paste(study, piece)) - edges(study) == {"w -> x"}
    assert edges(pasting.paste(study, pasting.as_copies(study, piece))) - edges(study) == {
        "x2 -> z2",
        "w -> x2",
    }


def test_unrolled_copies_each_find_their_own_column():
    model = edits.update_variables(
        dagstudio.parse("dose [exposure] pain [outcome] dose -> pain"), ["dose"], columns=("mg",)
    )
    unrolled = unroll(model, 3, ())
    assert binding.bind(unrolled, ["mg", "dose"]) == {}
    assert binding.bind(unrolled, ["mg", "dose_1", "Dose 2"]) == {"dose_1": "dose_1", "dose_2": "Dose 2"}
    assert (unrolled.question.exposures, unrolled.question.outcomes) == (("dose_1",), ("pain_3",))


@pytest.mark.parametrize("stray", ["m", "z"])
def test_a_stray_outcome_leaves_the_follow_up_alone(study, stray):
    timed = Estimand(time="days", horizon=365)
    study = edits.update_question(questions.switch(study, 0), estimand=timed)
    both = edits.rename(edits.toggle_role(study, [stray], Role.OUTCOME), "y", "zz")
    assert edits.toggle_role(both, [stray], Role.OUTCOME).question.estimand == timed
    assert edits.toggle_role(both, ["zz"], Role.OUTCOME).question.estimand == Estimand()
    assert edits.delete(both, ["zz"]).question.estimand == Estimand()


def test_a_tab_says_that_it_is_for_everyone_if_the_first_is_not(study):
    first = study.questions[0]
    study = questions.add(questions.update(study, 0, estimand=Estimand(target="treated")), first)
    study = questions.add(study, questions.in_subgroups(first, "z"))
    assert questions.short_titles(study)[1:] == ["m →, for everyone", "For everyone", "By z, for everyone"]


def test_merged_variables_share_one_indicator():
    ours = dagstudio.parse("x [exposure] y [outcome] seen [indicates=y]  x -> y")
    theirs = dagstudio.parse("R [indicates=gain]  x -> gain  x -> R")
    both = versions.take_in(ours, theirs, "Theirs")
    for merged in (
        versions.merge(both, "y", "gain", 1),
        edits.rename(versions.switch(both, 1), "gain", "y"),
    ):
        assert set(merged.variables) == {"x", "y", "seen"}
        assert edges(versions.switch(merged, 1)) == {"x -> y", "x -> seen"}
