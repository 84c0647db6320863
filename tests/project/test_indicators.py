"""An indicator follows its variable through edits and files."""

from dataclasses import replace

import pytest

import dagstudio
from dagstudio.drawing.figure import figure
from dagstudio.drawing.marks import Text
from dagstudio.drawing.placement import placed
from dagstudio.graph import GraphError, Role
from dagstudio.project import edits, indicators, pasting, versions
from dagstudio.project.settings import FigureSettings

PLAIN = "dag { x [exposure] y [outcome] u [latent] x -> y <- u }"


def drawn():
    return placed(indicators.draw(placed(dagstudio.parse(PLAIN)), ["y"]))


def test_asking_twice_draws_one_indicator_beside_its_variable():
    model = drawn()
    assert model.graph.indicated == {"y recorded": "y"}
    assert indicators.draw(model, ["y"]) == model
    assert model.position("y recorded").x == model.position("y").x


@pytest.mark.parametrize("name", ["u", "y recorded"])
def test_only_a_measured_variable_has_gaps(name):
    with pytest.raises(GraphError, match="missing"):
        indicators.draw(drawn(), [name])


def test_it_follows_a_new_name_and_label_until_it_has_its_own():
    model = edits.rename(drawn(), "y", "pain")
    assert model.graph.indicated == {"pain recorded": "pain"}
    model = edits.update_variables(model, ["pain"], label="Pain score")
    assert model.caption("pain recorded") == "Pain score recorded"
    model = edits.update_variables(edits.rename(model, "pain recorded", "seen"), ["seen"], label="Came back")
    model = edits.update_variables(edits.rename(model, "pain", "y"), ["y"], label="Y")
    assert (model.graph.indicated, model.caption("seen")) == ({"seen": "y"}, "Came back")


def test_it_goes_with_its_variable_but_not_the_other_way_round():
    assert set(edits.delete(drawn(), ["y"]).nodes) == {"x", "u"}
    assert set(edits.delete(drawn(), ["y recorded"]).nodes) == {"x", "y", "u"}


def test_another_version_gets_the_same_indicator():
    model = edits.delete(versions.duplicate(drawn(), "Second"), ["y recorded"])
    assert not model.graph.indicators
    assert indicators.draw(model, ["y"]).variables == model.variables


def test_copies_indicate_each_other():
    model = drawn()
    copies = pasting.as_copies(model, pasting.excerpt(model, {"y", "y recorded"}))
    assert pasting.paste(model, copies).graph.indicated == {"y recorded": "y", "y recorded2": "y2"}


@pytest.mark.parametrize("role", Role)
def test_it_takes_no_role(role):
    with pytest.raises(GraphError, match="indicator"):
        edits.toggle_role(drawn(), ["y recorded"], role)


def test_a_drawn_node_becomes_an_indicator_and_loses_its_role():
    model = indicators.assign(dagstudio.parse("dag { x -> y -> s  s [selected] t }"), "s", "y")
    assert model.graph.indicated == {"s": "y"} and not model.graph.roles.selected
    with pytest.raises(GraphError, match="already has"):
        indicators.assign(model, "t", "y")
    assert not indicators.assign(model, "s", "").graph.indicators


@pytest.mark.parametrize("format", ["dagstudio", "dagitty", "dot", "graphml", "gml"])
def test_it_survives_a_file(format, tmp_path):
    dagstudio.write(drawn(), tmp_path / f"model.{format}")
    assert dagstudio.read(tmp_path / f"model.{format}").graph.indicated == {"y recorded": "y"}


def test_a_misspelt_variable_is_pointed_out():
    with pytest.warns(dagstudio.ReadingWarning, match="“r” indicates “yy”"):
        dagstudio.parse("dag { x -> y -> r  r [indicates=yy] }")


@pytest.mark.parametrize("style", ["screen", "journal", "plain"])
def test_a_figure_marks_it_and_explains_the_mark(style):
    marks = figure(replace(drawn(), figure=FigureSettings(style=style, legend=True))).marks
    texts = [mark.text for mark in marks if isinstance(mark, Text)]
    assert texts.count("R") == 2 and "whether recorded" in texts
