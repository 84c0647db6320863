import io
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.estimation.descriptives import baseline_table
from dagstudio.present import participants
from dagstudio.present.words import Words
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings

MODEL = dagstudio.parse("x [e] y [o] {age region} -> {x y} x -> y")


def people(seed, rows=600):
    rng = np.random.default_rng(seed)
    age, region = rng.normal(50, 10, rows), rng.choice(["north", "south", "west"], rows)
    x = rng.random(rows) < 1 / (1 + np.exp(-(age - 50) / 12 - (region == "west")))
    y = rng.random(rows) < 1 / (1 + np.exp(1.5 - (age - 50) / 10 - 0.7 * x))
    return pd.DataFrame(
        {"age": age, "region": region, "x": np.where(x, "yes", "no"), "y": np.where(y, "yes", "no")}
    )


@pytest.mark.parametrize("method", ["regression", "ipw", "aipw", "matching"])
@pytest.mark.parametrize("target", ["all", "treated"])
def test_the_arms_count_the_rows_and_differ_by_the_estimate(method, target):
    frame = people(1)
    result = dagstudio.estimate(MODEL, frame, method=method, target=target)
    counted = frame.assign(y=frame.y == "yes").groupby("x").y.agg(["size", "sum", "mean"])
    assert [(arm.level, arm.n, arm.events) for arm in result.arms] == list(
        counted[["size", "sum"]].itertuples(name=None)
    )
    assert [arm.observed for arm in result.arms] == pytest.approx(list(counted["mean"]))
    assert result.arms[1].mean - result.arms[0].mean == pytest.approx(result.estimate)


def test_the_intervals_of_standardised_risks_cover_the_truth():
    age = np.random.default_rng(0).normal(0, 1, 1_000_000)
    truths = [np.mean(1 / (1 + np.exp(1.5 - age - 0.7 * x))) for x in (0, 1)]
    covered = [
        arm.ci[0] < truth < arm.ci[1]
        for seed in range(100)
        for arm, truth in zip(
            dagstudio.estimate(MODEL, people(seed), method="aipw", second_opinion=False).arms,
            truths,
            strict=True,
        )
    ]
    assert 0.91 <= np.mean(covered) <= 0.99


def test_table_1_is_what_pandas_and_statsmodels_give():
    frame = people(2)
    model = edits.update_question(MODEL, settings=EstimateSettings("ipw"))
    rows = {
        (row.variable, row.level): row for row in baseline_table(Analysis(model, load(frame)).estimation).rows
    }
    treated = frame.x == "yes"
    design = sm.add_constant(pd.get_dummies(frame[["age", "region"]], drop_first=True, dtype=float))
    chance = sm.Logit(treated, design).fit(disp=False).predict()
    weights = np.where(treated, 1 / chance, 1 / (1 - chance))
    assert set(rows) == {("age", None), ("region", "north"), ("region", "south"), ("region", "west")}
    for key, values, ddof in (
        (("age", None), frame.age, 1),
        (("region", "west"), (frame.region == "west") * 1.0, 0),
    ):
        low, high = values[~treated], values[treated]
        spread = np.sqrt((low.var(ddof=ddof) + high.var(ddof=ddof)) / 2)
        after = np.average(high, weights=weights[treated]) - np.average(low, weights=weights[~treated])
        assert [cell.mean for cell in rows[key].cells] == pytest.approx([low.mean(), high.mean()])
        assert (rows[key].before, rows[key].after) == pytest.approx(
            ((high.mean() - low.mean()) / spread, after / spread), abs=1e-5
        )


def test_word_gets_real_tables_and_text_stays_text(tmp_path, qapp):
    frame = people(3)
    frame.loc[:6, "age"] = np.nan
    model = replace(
        edits.update_variables(MODEL, ["age"], label="<w:b/> & age", notes="a\x01b"), title="A <study>"
    )
    dagstudio.report(model, tmp_path / "r.docx", frame)
    word = docx.Document(io.BytesIO((tmp_path / "r.docx").read_bytes()))
    rows = [[cell.text for cell in row.cells] for table in word.tables for row in table.rows]
    assert ["Of those, lacking <w:b/> & age", "7"] in rows and ["Analysed", "600"] in rows
    assert any(row[0] == "<w:b/> & age" and len(row) == 5 for row in rows)
    headings = [one.text for one in word.paragraphs if one.style.name == "Heading 1"]
    assert headings.index("Estimates") < headings.index("Consistency with the data")
    assert word.paragraphs[0].text == "A <study>" and len(word.inline_shapes) > 2


def test_sections_can_be_chosen(cli, tmp_path):
    dagstudio.write(MODEL, tmp_path / "m.dagitty")
    people(4).to_csv(tmp_path / "d.csv", index=False)
    assert (
        cli(
            "report",
            "m.dagitty",
            "d.csv",
            "-o",
            "r.html",
            "--section",
            "participants",
            "--section",
            "methods",
        )[0]
        == 0
    )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count("<h2>") == 2 and "Who was analysed" in page and "Methods paragraph" in page
    with pytest.raises(dagstudio.DagStudioError, match="no section “tables”"):
        dagstudio.report(MODEL, tmp_path / "r.html", section="tables")


def test_bands_of_a_number_are_listed_in_its_order():
    frame = people(0, rows=90).assign(region=["20-50", "<=20", ">50"] * 30)
    table = participants.baseline(Analysis(MODEL, load(frame)), Words())
    assert [row[0].strip() for row in table.rows[1:]] == ["region", "<=20", "20-50", ">50"]
