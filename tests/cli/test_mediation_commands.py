"""Direct and indirect effects say the same in every front end."""

import json

import dagstudio
from dagstudio.project import questions
from tests.estimation.mediated import Witness

MODEL = f"dag {{ x [exposure] y [outcome] {Witness.arrows} }}"


def test_analyze_names_the_witness_and_the_way_past_it(cli, model_file):
    def analyzed(effect):
        return json.loads(
            cli("analyze", model_file(MODEL), "--json", "--effect", effect, "--mediator", "m")[1]
        )

    natural, drawn = analyzed("natural-direct"), analyzed("interventional-direct")
    assert "w is a recanting witness" in natural["verdict"]
    assert (natural["mediation"]["witnesses"], natural["mediation"]["identifiable"]) == (["w"], False)
    assert (drawn["mediation"]["recommended_set"], drawn["mediation"]["later_confounders"]) == (["z"], ["w"])
    assert (
        "mediators {m, w}; adjust for {z}"
        in cli("analyze", model_file(MODEL), "--effect", "natural-direct")[1]
    )


def test_estimate_prints_all_the_parts(cli, model_file, tmp_path):
    Witness().frame(190, 0).to_csv(tmp_path / "d.csv", index=False)
    arguments = ("estimate", model_file(MODEL), "d.csv", "--mediator", "m", "--effect")
    status, _, errors = cli(*arguments, "natural-direct")
    assert status and "w is a recanting witness" in errors
    text = cli(*arguments, "interventional-indirect")[1]
    for title in (
        "Interventional direct effect:",
        "Interventional indirect effect:",
        "Total effect:",
        "share mediated",
    ):
        assert title in text
    found = json.loads(cli(*arguments, "interventional-indirect", "--json")[1])
    assert found["mediators"] == ["m"]
    assert found["decomposition"][0]["indirect"]["ci"] == found["ci"]


def test_the_report_and_the_scripts(cli, tmp_path):
    Witness().frame(190, 0).to_csv(tmp_path / "d.csv", index=False)
    model = questions.through(questions.asking_for(dagstudio.parse(MODEL), "natural-direct"), ["m"])

    def report(model):
        dagstudio.write(model, tmp_path / "m.dagstudio")
        assert not cli("report", "m.dagstudio", "d.csv", "-o", "r.html")[0]
        return (tmp_path / "r.html").read_text("utf-8")

    assert "w is a recanting witness" in report(model)
    text = report(questions.interventional(model))
    for words in (
        "other than by w",
        "multiply robust",
        "the interventional indirect effect",
        "Robustness value",
    ):
        assert words in text
    script = cli("code", "m.dagstudio", "d.csv", "--for", "dagitty")[1]
    assert "cannot repeat" in script and "adjustmentSets" not in script
