"""python -m benchmarks.mediation [RSCRIPT]

Natural effects against R's `mediation`, with the same regressions and data; and the default, where they are wrong.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import dagstudio

MODEL = dagstudio.parse("x [e] y [o] {a b c} -> {x m y}  x -> m -> y  x -> y")
# It reports the time of its fits and of `mediate` with its usual 1,000 draws, and none for starting R.
_PEER = """
suppressMessages(library(mediation))
d <- read.csv(commandArgs(TRUE)[1])
set.seed(1)
spent <- system.time({
  inner <- lm(m ~ x + a + b + c, d)
  outer <- if (all(d$y %in% 0:1)) glm(y ~ x * m + a + b + c, binomial, d) else lm(y ~ x * m + a + b + c, d)
  found <- mediate(inner, outer, treat = "x", mediator = "m")
})
cat(spent[[1]] + spent[[2]], found$d1, found$d1.ci)
"""


def mean_outcome(kind: str, x, m, a, b):
    line = 0.5 * x + 0.6 * m + 0.3 * x * m + 0.5 * a - 0.3 * b
    return {"linear": line, "binary": expit(line - 1), "curved": line + 2 * np.cos(1.5 * m) + a**2}[kind]


def drawn(kind: str, rows: int) -> tuple[pd.DataFrame, float]:
    """A sample, and the true natural indirect effect."""
    rng = np.random.default_rng(0)
    a, b, c, noise = rng.normal(size=(4, 1_000_000))
    x, unexposed = 1 * (rng.random(len(a)) < expit(0.4 * a + 0.3 * c)), 0.4 * a + 0.3 * c + noise
    truth = (mean_outcome(kind, 1, unexposed + 0.8, a, b) - mean_outcome(kind, 1, unexposed, a, b)).mean()
    m = unexposed + 0.8 * x
    mean = mean_outcome(kind, x, m, a, b)
    y = 1 * (rng.random(len(a)) < mean) if kind == "binary" else mean + rng.normal(size=len(a))
    return pd.DataFrame({"a": a, "b": b, "c": c, "x": x, "m": m, "y": y})[:rows], float(truth)


def ours(frame: pd.DataFrame, method: str) -> list[float]:
    start = time.process_time()
    result = dagstudio.estimate(MODEL, frame, effect="natural-indirect", method=method, second_opinion=False)
    assert result.ci
    return [time.process_time() - start, result.estimate, *result.ci]


def peer(frame: pd.DataFrame, rscript: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "data.csv"), Path(folder, "peer.R")
        frame.to_csv(data, index=False)
        script.write_text(_PEER, "utf-8")
        output = subprocess.run([rscript, script, data], capture_output=True, text=True, check=True).stdout
    return list(map(float, output.split()))


def main() -> None:
    rscript = shutil.which(sys.argv[1] if len(sys.argv) > 1 else "Rscript")
    if rscript is None:
        sys.exit("This needs Rscript, with the package mediation.")
    ours(drawn("binary", 300)[0], "flexible")  # The first estimate loads the libraries.
    print("| Outcome | Rows | Method | CPU seconds | Peer ÷ ours | Indirect effect (95% CI) | Truth |")
    print("| --- | --: | --- | --: | --: | --- | --: |")
    for kind, rows in (("linear", 1000), ("binary", 1000), ("curved", 1000), ("linear", 10_000)):
        frame, truth = drawn(kind, rows)
        found = {"mediation": peer(frame, rscript)} | {
            name: ours(frame, name) for name in ("regression", "flexible")
        }
        for name, (seconds, estimate, low, high) in found.items():
            print(
                f"| {kind} | {rows:,} | {name} | {seconds:.3f} | {found['mediation'][0] / seconds:,.0f} "
                f"| {estimate:.3f} ({low:.3f} to {high:.3f}) | {truth:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
