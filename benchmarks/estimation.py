"""python -m benchmarks.estimation

Estimation against statsmodels' TreatmentEffect and, if it is installed, DoWhy; and how it grows.
"""

import importlib.util
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from statsmodels.treatment.treatment_effects import TreatmentEffect

import dagstudio
from benchmarks.measure import heading, report, seconds
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.estimation.refutation import refute
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings

MODEL = dagstudio.parse("x [e,family=binary] y [o] {a b c} -> {x y} x -> y")


def with_placebos(frame) -> None:
    model = edits.update_question(MODEL, settings=EstimateSettings("regression"))
    estimation = Analysis(model, load(frame)).estimation
    refute("placebo", estimation.task, estimation.effects)


def dowhy_with_placebos(frame) -> None:
    from dowhy import CausalModel

    model = CausalModel(frame, "x", "y", graph=dagstudio.to_networkx(MODEL))
    estimand = model.identify_effect()
    estimate = model.estimate_effect(estimand, "backdoor.linear_regression")
    model.refute_estimate(
        estimand, estimate, "placebo_treatment_refuter", placebo_type="permute", num_simulations=100
    )


def statsmodels_aipw(frame) -> None:
    design = sm.add_constant(frame[["a", "b", "c"]].to_numpy())
    selection = sm.Logit(frame.x.to_numpy(), design).fit(disp=False)
    TreatmentEffect(sm.OLS(frame.y.to_numpy(), design), frame.x.to_numpy(), results_select=selection).aipw()


def flexible_growth() -> None:
    """Ten covariates, which confound through a curve, a product and a corner. The true effect is 1."""
    names = [f"z{number}" for number in range(10)]
    model = dagstudio.parse(f"x [e] y [o] {{{' '.join(names)}}} -> {{x y}} x -> y")
    print("\n| Flexible, rows | Seconds | Estimate | Standard error |\n| --: | --: | --: | --: |")
    for rows in (10_000, 1_000_000):
        rng = np.random.default_rng(0)
        z = rng.normal(size=(10, rows))
        shared = abs(z[0]) + z[1] * z[2] / 2 + (z[3] > 0) * (z[4] > 0) - 1
        x = 1 * (rng.random(rows) < 1 / (1 + np.exp(-0.7 * shared)))
        frame = pd.DataFrame(
            dict(zip(names, z, strict=True), x=x, y=x + shared + z[5:].sum(0) + rng.normal(size=rows))
        )
        found = dagstudio.estimate(model, frame)
        taken = seconds(partial(dagstudio.estimate, model, frame), 1, warm=False)
        print(f"| {rows:,} | {taken:.1f} | {found.estimate:.3f} | {found.std_error:.3f} |")


def main() -> None:
    frame = dagstudio.simulate(MODEL, 10_000)
    heading("Peer")
    if importlib.util.find_spec("dowhy"):
        report(
            "Linear estimate and 100 placebos, against DoWhy",
            seconds(partial(with_placebos, frame)),
            seconds(partial(dowhy_with_placebos, frame), 4),
        )
    aipw = partial(dagstudio.estimate, MODEL, method="aipw", second_opinion=False)
    report(
        "AIPW, against TreatmentEffect",
        seconds(partial(aipw, frame)),
        seconds(partial(statsmodels_aipw, frame), 3),
    )
    print("\n| AIPW, rows | Microseconds a row | Peak memory ÷ frame |\n| --: | --: | --: |")
    for rows in (10_000, 100_000, 1_000_000):
        frame = dagstudio.simulate(MODEL, rows)
        taken = seconds(partial(aipw, frame), warm=False)
        tracemalloc.start()
        aipw(frame)
        print(
            f"| {rows:,} | {taken / rows * 1e6:.1f} | {tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum():.0f} |"
        )
        tracemalloc.stop()
    flexible_growth()


if __name__ == "__main__":
    main()
