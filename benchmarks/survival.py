"""python -m benchmarks.survival

Risks by a horizon against R's riskRegression::ate, with the same logistic and Cox models. It needs Rscript on the
path, with the packages survival and riskRegression. Both sides fit their models, and give standard errors.
Times are those of the processor, after a first run.
"""

import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.estimation.contrasts import Contrast
from dagstudio.project import Document, edits
from dagstudio.project.question import Estimand, EstimateSettings

NAMES = [f"z{number}" for number in range(5)]
MODEL = dagstudio.parse(f"x [e] y [o] {{{' '.join(NAMES)}}} -> {{x y}} x -> y")
HORIZON = 5
PEER = """
suppressMessages({library(survival); library(riskRegression)})
arguments <- commandArgs(TRUE)
whole <- read.csv(arguments[1]); whole$x <- factor(whole$x)
run <- function() {
  event <- coxph(Surv(time, y) ~ strata(x) + z0 + z1 + z2 + z3 + z4, d, x = TRUE, y = TRUE)
  censor <- coxph(Surv(time, y == 0) ~ strata(x) + z0 + z1 + z2 + z3 + z4, d, x = TRUE, y = TRUE)
  treatment <- glm(x ~ z0 + z1 + z2 + z3 + z4, binomial, d)
  ate(event, treatment, censor, data = d, times = 5, cause = 1, estimator = "AIPTW",
      known.nuisance = as.logical(arguments[2]), verbose = FALSE)$diffRisk
}
d <- whole[1:300, ]; invisible(run())
d <- whole; taken <- sum(system.time(found <- run())[1:2])
cat(taken, found$estimate, found$se)
"""


def cohort(rows: int) -> tuple[pd.DataFrame, float]:
    """With the true difference in risk."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(len(NAMES), rows))
    frailty = z.sum(0) / 4
    x = 1 * (rng.random(rows) < 1 / (1 + np.exp(-frailty)))
    event, censoring = (
        rng.exponential(8 * np.exp(0.4 * x - frailty)),
        rng.exponential(15 * np.exp(-frailty / 2)),
    )
    columns = dict(
        zip(NAMES, z, strict=True), x=x, time=np.minimum(event, censoring), y=1 * (event <= censoring)
    )
    rates = HORIZON / 8 * np.exp(rng.normal(size=1_000_000) * len(NAMES) ** 0.5 / 4)
    return pd.DataFrame(columns), float(np.mean(np.exp(-rates) - np.exp(-rates * np.exp(-0.4))))


def asking(method: str) -> Document:
    estimand = Estimand(time="time", horizon=HORIZON)
    return edits.update_question(MODEL, estimand=estimand, settings=EstimateSettings(method))


def fitted(frame: pd.DataFrame, method: str) -> Contrast:
    """With its curves, restricted mean and hazard ratio, but without a second opinion."""
    return Analysis(asking(method), load(frame)).estimation.effects.contrasts[0]


def peer(frame: pd.DataFrame, models_as_known: bool) -> list[float]:
    """Its seconds, estimate and standard error."""
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "ate.R"), Path(folder, "cohort.csv")
        script.write_text(PEER)
        frame.to_csv(data, index=False)
        command = ["Rscript", str(script), str(data), str(models_as_known).upper()]
        return list(
            map(float, subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
        )


def main() -> None:
    print("| Rows | Method | Seconds | Estimate | Standard error | Truth | Seconds ÷ our AIPW's |")
    print("| --: | --- | --: | --: | --: | --: | --: |")
    for rows in (1000, 10_000):
        frame, truth = cohort(rows)
        lines = {}
        for title, run in (
            ("aipw", partial(fitted, frame, "aipw")),
            ("flexible", partial(fitted, frame, "flexible")),
            ("aipw, checked by flexible", partial(dagstudio.estimate, asking("aipw"), frame)),
        ):
            run()
            start = time.process_time()
            found = run()
            lines[title] = [time.process_time() - start, found.estimate, found.std_error]
        # Taking the models as known is the peer's quick setting, and gives the same standard error as ours.
        lines["ate, models as known"] = peer(frame, models_as_known=True)
        if rows <= 1000:
            lines["ate, as it comes"] = peer(frame, models_as_known=False)
        for method, (taken, estimate, error) in lines.items():
            ratio = taken / lines["aipw"][0]
            print(
                f"| {rows:,} | {method} | {taken:.2f} | {estimate:.4f} | {error:.4f} | {truth:.4f} | {ratio:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
