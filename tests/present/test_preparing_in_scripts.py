"""Scripts must derive the same columns and keep the same rows."""

import io
import random
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.api.loading import load
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings
from tests.tables.random_expressions import FRAME, RandomExpression

MODEL = edits.update_question(
    dagstudio.parse("x [e] gain [o] x -> gain x <- band -> gain x <- area -> gain x <- stay -> gain"),
    settings=EstimateSettings(method="regression", complete_cases=True),
)
STEPS = {
    "derive": [
        ("x", "ifelse(insured & `it's \"dose\"` > 0.3, 'yes', 'no')"),
        ("gain", "round(log(after) - before^2, 2) + coalesce(a, 0) %% 2"),
        ("band", "cut(before, c(-Inf, 0, 0.5, Inf), right = FALSE)"),
        ("area", "recode(group, c('red', 'green'), 'Warm')"),
        ("stay", "left - entered"),
    ],
    "where": ["entered >= '2020-01-05' or missing(a)", "row not in (3, 4)"],
}
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")


@pytest.fixture
def path(tmp_path):
    chance, frame = np.random.default_rng(1), FRAME.copy()
    frame["insured"] = chance.random(60) < 0.7
    frame['it\'s "dose"'] = chance.random(60)
    frame["before"], frame["after"] = chance.normal(size=60), chance.normal(2, 1.2, 60)
    entered = pd.Timestamp("2020-01-01") + pd.to_timedelta(chance.integers(0, 90, 60), "D")
    frame["entered"] = entered.strftime("%m/%d/%Y")
    frame["left"] = entered + pd.to_timedelta(chance.integers(0, 30, 60), "D")
    frame.loc[::5, "group"] = frame.group[::5].str.upper()
    frame.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def in_python(path, steps):
    names = {}
    exec(dagstudio.code(MODEL, "statsmodels", path, **steps), names)
    return names["effect"], names["d"]


def in_r(path, steps):
    script = dagstudio.code(MODEL, "dagitty", path, **steps)
    ending = "write.csv(as.data.frame(columns)[rownames(d), ], row.names = FALSE)"
    path.with_suffix(".R").write_text(script[script.index("raw <-") :] + ending, "utf-8")
    done = subprocess.run(["Rscript", path.with_suffix(".R")], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    effect, _, rows = done.stdout.partition("\n")
    return float(effect.split()[-1]), pd.read_csv(io.StringIO(rows))


@pytest.mark.parametrize("run", [in_python, pytest.param(in_r, marks=needs_r)])
def test_a_script_repeats_the_estimate_and_random_columns(path, run):
    # Languages round differently at the last digit, which % and // would magnify.
    made = (RandomExpression(random.Random(seed), signs="+-*/") for seed in range(80))
    extra = [(f"e{place}", maker.number(3)[0]) for place, maker in enumerate(made)]
    steps = STEPS | {"derive": STEPS["derive"] + extra}
    effect, rows = run(path, steps)
    result, table = dagstudio.estimate(MODEL, path, **steps), load(path, **steps)
    assert 30 < result.n == len(rows) < 60
    assert effect == pytest.approx(result.estimate, rel=1e-5)
    used = np.isin(table.columns["row"].values, rows["row"])
    for name, expression in extra:
        np.testing.assert_allclose(
            rows[name].astype(float), table.columns[name].values[used], 1e-9, 1e-12, err_msg=expression
        )
