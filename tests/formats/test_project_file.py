"""The `.dagstudio` file: version 1 opens whole, and version 2 holds every field."""

import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import msgspec
import pytest

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.graph import Edge, GraphType, Kind
from dagstudio.present.panels.estimate import _kept_rows
from dagstudio.present.words import with_interval
from dagstudio.project import Document, EdgeInfo, Point, Variable, edits, mechanisms, questions, versions
from dagstudio.project.assignment import Assignment
from dagstudio.project.focus import Focus
from dagstudio.project.inquiry import Inquiry
from dagstudio.project.question import Estimand, EstimateSettings, KeptEstimate, StudyQuestion
from dagstudio.project.settings import (
    Annotation,
    DataLink,
    Discovery,
    DiscoverySettings,
    Equation,
    FigureSettings,
    Knowledge,
    Preparation,
    Reading,
    Run,
    Saved,
    revised,
)
from dagstudio.project.slides import Slide

HERE = Path(__file__).parent
OLD = HERE / "version-1.dagstudio"
X_TO_Y = Edge("x", Kind.DIRECTED, "y")


def test_version_1_gives_its_variables_and_diagram():
    model = dagstudio.read(OLD)
    assert (model.title, model.notes) == ("Every field of version 1", "Größe, λ and 日本.")
    assert model.variables == {
        "s": Variable(),
        "u": Variable(),
        "x": Variable(label="Treatment", notes="As prescribed.", family="binary", tier=2),
        "y": Variable(tier=3),
        "z": Variable(colour="#ffd6d6", shape="diamond", tier=1),
    }
    (diagram,) = model.diagrams
    assert diagram.graph.type is GraphType.DAG
    assert diagram.positions == {
        "s": (300, 100),
        "u": (100, 100),
        "x": (0, 0),
        "y": (200, 0),
        "z": (100, -100),
    }
    assert diagram.edges == {
        ("u", "->", "y"): EdgeInfo(),
        ("u", "<->", "z"): EdgeInfo(),
        ("x", "->", "y"): EdgeInfo(notes="The question.", coefficient=0.5),
        ("z", "->", "s"): EdgeInfo(),
        ("z", "->", "x"): EdgeInfo(),
        ("z", "->", "y"): EdgeInfo(bend=(Point(0.5, -0.3),)),
    }
    assert diagram.annotations == (Annotation("A remark", 10, 20),)
    assert model.graph.roles == ({"x"}, {"y"}, {"z"}, {"u"}, {"s"})


def test_version_1_gives_one_question():
    estimand = Estimand(target="treated", reference="0", event="1", by="z", hold=(("z", "1"),))
    settings = EstimateSettings(
        method="aipw",
        form="spline",
        family="linear",
        interactions=True,
        instrument=("z",),
        benchmark="z",
        weights="w",
        cluster="site",
        seed=2,
        bootstrap=50,
    )
    assert dagstudio.read(OLD).questions == (
        StudyQuestion(
            exposures=("x",),
            outcomes=("y",),
            adjusted=("z",),
            estimand=revised(estimand, effect="direct"),
            settings=settings,
            kept=(KeptEstimate("0.5", "By AIPW.", estimand, settings, "00"),),
        ),
    )


def test_version_1_gives_its_data_and_settings():
    model = dagstudio.read(OLD)
    reading = Reading("cp1252", ";", ",", 2, "Sheet1", ("-99",))
    assert model.data == DataLink(str(HERE / "trial.csv"), "sha256:00", reading, (("z", "ordinal"),))
    simulation = model.simulation
    assert (simulation.rows, simulation.seed, simulation.kinds) == (500, 4, (("x", "binary"),))
    assert simulation.model == mechanisms.of(dagstudio.parse("x -> y"))
    assert model.test == "regression"
    assert model.figure == FigureSettings("journal", paths=False, legend=False, transparent=True, dpi=600)
    settings = DiscoverySettings("pc", "fisherz", "bic", 0.01, 20, 3, ("x", "y", "z"))
    required, forbidden = (("z", "x"),), (("y", "x"),)
    run = Run(
        settings=settings,
        knowledge=Knowledge((("z",), ("x",)), required, forbidden),
        type=GraphType.PDAG,
        nodes=("x", "y", "z"),
        edges=(("x", "--", "y"), ("z", "->", "x")),
        rows=100,
        data="sha256:00",
        notes=("A note.",),
        conflicts=(("x", "y"),),
        separators=(("y", "z", ("x",)),),
        stability=(("z", "->", "x", 0.9),),
        rejected=(("y", "z"),),
        decided=(("x", "y"),),
    )
    assert model.discovery == Discovery(settings, required, forbidden, (run,))


def test_version_1_attributes_become_fields_and_the_rest_stay():
    old = json.loads(OLD.read_text("utf-8")) | {"scale": 2.5, "attributes": {"tier1": "Birth", "lab": "Ours"}}
    old["nodes"][0]["attributes"] = {"pin": "out", "tier": "soon"}
    old["nodes"][4]["attributes"] = {"pin": "in", "column": "Z0", "eps": "4", "intercept": "-1"}
    old["edges"][0] |= {"notes": "Proposed by causal discovery, from the data.", "attributes": {"doi": "1"}}
    old["study"]["kept"][0]["detail"] = "The direct effect of x."
    model = dagstudio.parse(json.dumps(old))
    assert (model.tier_names, model.diagram.attributes, model.diagram.scale) == (
        {1: "Birth"},
        {"lab": "Ours"},
        2.5,
    )
    assert (model.question.include, model.question.exclude) == (("z",), ("s",))
    assert model.variables["s"] == Variable(attributes={"tier": "soon"})
    assert model.variables["z"] == Variable(columns=("Z0",), noise_variance=4, intercept=-1)
    assert model.edges["u", "->", "y"] == EdgeInfo(discovered=True, attributes={"doi": "1"})
    assert model.question.kept[0].estimand.effect == "direct"


def test_results_that_version_1_kept_are_still_current(tmp_path):
    """The file was saved by release 0.1.0."""
    dagstudio.write(dagstudio.read(HERE / "version-1-results.dagstudio"), tmp_path / "again.dagstudio")
    model = dagstudio.read(tmp_path / "again.dagstudio")
    analysis = Analysis(model)
    (row,) = _kept_rows(analysis)
    result = dagstudio.estimate(row.actions[0].change(model))  # “Use its settings”
    (kept,), (run,) = model.question.kept, model.discovery.runs
    assert (kept.basis, run.data) == (analysis.basis, analysis.dataset.basis)
    assert kept.summary == with_interval(result.estimate, result.ci)
    assert mechanisms.are_current(model.simulation.model, model)
    assert Analysis(edits.remove(model, edges=[X_TO_Y])).basis != kept.basis


def with_every_field():
    model = dagstudio.read(OLD)
    model = edits.update_variables(
        model,
        ["z"],
        columns=("Z0",),
        group="Baseline",
        noise_variance=2.0,
        intercept=1.0,
        attributes={"a": "b"},
    )
    model = edits.update_variables(edits.add_node(model, "r", None), ["r"], indicates="z")
    model = edits.update_edges(
        model, [X_TO_Y], discovered=True, label="main", colour="#112233", width=2.0, attributes={"doi": "1"}
    )
    slide = Slide(
        numbers=True,
        asks=True,
        caption="Look here.",
        frame=(0.0, 0.0, 300.0, 200.0),
        question=StudyQuestion(exposures=("z",)),
        selected=("s",),
        latent=("y",),
        observed=("x", "z"),
        focus=Focus("neighbours", ("x",), hide=True),
        collapsed=("Baseline",),
        lit=(("x", Kind.DIRECTED, "y"),),
    )
    model = edits.update_diagram(
        versions.duplicate(model, "Draft “2”"),
        collapsed=frozenset({"Baseline"}),
        slides=(slide,),
        scale=2.5,
        attributes={"lab": "Ours"},
    )
    second = StudyQuestion(
        "Second", ("z",), ("y",), include=("x",), exclude=("s",), reported=False, filters=("z > 0",)
    )
    second = revised(second, ask=Inquiry("P(y | do(z))", ("P(x, y, z)",), 500))
    timed = Estimand(time="left", entry="joined", status="died", censored="0", horizon=5.0, untimed=True)
    model = questions.add(model, StudyQuestion("Over time", ("x",), ("y",), estimand=timed))
    second = revised(
        second,
        estimand=Estimand("natural-indirect", mediator=("x",), sequence=(("z", "0"),), against=(("z", "1"),)),
        settings=EstimateSettings(complete_cases=True, bounds=True, monotonic="increasing", no_defiers=True),
    )
    model = edits.update_variables(edits.add_node(model, "seen", Point(9, 9)), ["seen"], indicates="z")
    equations = (
        Equation("x", "binary", 2.0, 1.0, recorded=False, selected=True),
        Equation("y", indicates="x"),
    )
    searched = DiscoverySettings(
        restarts=5, hidden_causes=True, from_diagram=True, regime="arm", intervened=(("dosed", "x"),)
    )
    run = revised(
        model.discovery.runs[0],
        restarts=5,
        stopped=True,
        picked_score=True,
        leanings=(("x", "y", "curve", 4.5),),
        changes=(("reverse", "x", "y", 12.5),),
    )
    model = edits.update_discovery(model, settings=searched, runs=(run,))
    return replace(
        questions.add(edits.add_node(model, "only here", Point(5, 5)), second),
        lesson="Try this.",
        exercise=Assignment("path", 7),
        report_omits=("checks",),
        tier_names={1: "Birth"},
        data=revised(
            model.data,
            reading=model.data.reading.settling([("z", "9")], [("z", "8")]),
            preparation=Preparation((("w", "log(z)"),), ("w > 0",)),
        ),
        simulation=revised(model.simulation, model=revised(model.simulation.model, equations=equations)),
        figure=revised(
            model.figure, width=80.0, height=60.0, font_size=8.0, font="serif", arrangement="down"
        ),
    )


def fields_in_use(value, found):
    """Notes for each field of each record whether it ever differs from its default."""
    if isinstance(value, Saved) or (
        is_dataclass(value) and type(value).__module__.startswith("dagstudio.project")
    ):
        for field in msgspec.structs.fields(value) if isinstance(value, Saved) else fields(value):
            default = field.default_factory() if callable(field.default_factory) else field.default
            key, own = f"{type(value).__name__}.{field.name}", getattr(value, field.name)
            found[key] = found.get(key, False) or own != default
            fields_in_use(own, found)
    elif isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            fields_in_use(part, found)
    return found


def test_version_2_holds_every_field(tmp_path):
    model, path = with_every_field(), tmp_path / "all.dagstudio"
    unused = [name for name, used in fields_in_use(model, {}).items() if not used]
    assert unused == [], "give these a value in with_every_field"
    assert not dagstudio.write(model, path)
    first = path.read_bytes()
    assert json.loads(first)["version"] == 2
    assert dagstudio.read(path) == model
    dagstudio.write(dagstudio.read(path), path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 3}, "newer"),
        ({"open_question": 1}, "not among those listed"),
        ({"open_diagram": 1}, "not among those listed"),
        ({"questions": [{"exposures": ["nobody"]}]}, "“nobody” is in no diagram"),
        ({"diagrams": []}, "diagrams"),
        ({"diagrams": [{"name": "A", "type": "dag", "nodes": [], "edges": []}] * 2}, "listed twice"),
        ({"colour": "red"}, "unknown field"),
    ],
)
def test_a_faulty_file_is_refused(change, words, tmp_path):
    path = tmp_path / "blank.dagstudio"
    dagstudio.write(Document(), path)
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | change), "utf-8")
    with pytest.raises(dagstudio.DagStudioError, match=words):
        dagstudio.read(path)
