"""python -m benchmarks.imputation

Multiple imputation and a pooled regression, against R's mice with its defaults and as many imputations. It needs
Rscript on the path, with the package mice. Times are those of the processor, after a first run.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import dagstudio
from dagstudio.estimation.missing.completion import imputation_count

MODEL = dagstudio.parse("x [e] y [o] {a b c d} -> {x y} x -> y  u [latent] u -> {a b c d}")
PEER = """
suppressMessages(library(mice))
arguments <- commandArgs(TRUE)
whole <- read.csv(arguments[1])
run <- function(d) {
  imputed <- mice(d, m = as.integer(arguments[2]), printFlag = FALSE, seed = 1)
  if (arguments[3] == "linear") fits <- with(imputed, lm(y ~ x + a + b + c + d))
  else fits <- with(imputed, lm(y ~ x + a + I(a^2) + b + I(b^2) + c + I(c^2) + d + I(d^2)))
  summary(pool(fits))
}
invisible(run(whole[1:200, ]))
taken <- sum(system.time(found <- run(whole))[1:2])
cat(taken, found$estimate[2], found$std.error[2])
"""


def cohort(rows: int, form: str) -> pd.DataFrame:
    """The true effect is 1. Each confounder is missing more often where the outcome is high."""
    rng = np.random.default_rng(0)
    z = 0.8 * rng.normal(size=(4, rows)) + 0.6 * rng.normal(size=rows)
    shared = z.sum(0) / 2 + (z[0] ** 2 - 1 if form == "quadratic" else 0)
    x = 1 * (rng.random(rows) < expit(shared / 2))
    y = x + shared + rng.normal(size=rows)
    recorded = np.where(rng.random(z.shape) < expit(1.5 - 0.3 * y), z, np.nan)
    return pd.DataFrame(dict(zip("abcd", recorded, strict=True), x=x, y=y))


def ours(frame: pd.DataFrame, **options: str) -> tuple[float, float, float]:
    dagstudio.estimate(MODEL, frame[:300], second_opinion=False, **options)
    started = time.process_time()
    found = dagstudio.estimate(MODEL, frame, second_opinion=False, **options)
    return time.process_time() - started, found.estimate, found.std_error


def peers(frame: pd.DataFrame, form: str) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "peer.R"), Path(folder, "data.csv")
        script.write_text(PEER)
        frame.to_csv(data, index=False)
        command = [
            "Rscript",
            str(script),
            str(data),
            str(imputation_count(len(frame), frame.isna().any(axis=1).mean())),
            form,
        ]
        return tuple(
            map(float, subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
        )


def main() -> None:
    print("| Confounding | Rows | Method | Seconds | Peer ÷ ours | Estimate | Standard error |")
    print("| --- | --: | --- | --: | --: | --: | --: |")
    for form, rows in (("linear", 1000), ("linear", 10_000), ("quadratic", 10_000)):
        frame = cohort(rows, form)
        results = {
            "mice": peers(frame, form),
            "`regression`": ours(frame, method="regression", form=form),
            "`flexible`": ours(frame),
        }
        for method, (taken, estimate, error) in results.items():
            ratio = results["mice"][0] / taken
            print(
                f"| {form} | {rows:,} | {method} | {taken:.2f} | {ratio:.1f} | {estimate:.3f} | {error:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
