"""python -m benchmarks.data [PATH/TO/Rscript]

Loading against pandas and, given R with dagitty, testing against its localTests. Linux or macOS.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import dagstudio
from benchmarks.measure import heading, random_dag, report, seconds
from dagstudio.project import Document

# Each reader gets a fresh process, and is measured from after its imports.
LOAD = """
import resource, sys, time
{imports}
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
before, start = peak(), time.perf_counter()
{call}(sys.argv[1])
print(time.perf_counter() - start, peak() - before)
"""
OURS = {"imports": "import dagstudio.tables.delimited; from dagstudio import describe", "call": "describe"}
PANDAS = {"imports": "import pandas", "call": "pandas.read_csv"}
LOCAL_TESTS = """
files <- commandArgs(TRUE); g <- dagitty::dagitty(paste(readLines(files[1]), collapse = "\\n")); d <- read.csv(files[2])
cat(system.time(dagitty::localTests(g, d, type = "cis"))[["elapsed"]])
"""


def loading(folder: Path) -> None:
    rows, columns, path = 1_000_000, 30, folder / "large.csv"
    dagstudio.write(Document.of(random_dag(columns, 1)), folder / "large.dagitty")
    subprocess.run(
        [
            sys.executable,
            "-m",
            "dagstudio",
            "simulate",
            folder / "large.dagitty",
            "--rows",
            str(rows),
            "-o",
            path,
        ],
        check=True,
    )
    (mine, memory), (peer, _) = (
        map(float, subprocess.check_output([sys.executable, "-c", LOAD.format(**reader), path]).split())
        for reader in (OURS, PANDAS)
    )
    heading("pandas")
    report("Load and describe a million rows by 30 columns", mine, peer)
    print(f"\nPeak memory: {memory / (rows * columns * 8):.1f} times the frame.")


def testing(folder: Path, rscript: str) -> None:
    model = Document.of(random_dag(24, 1, 1.6))
    frame = dagstudio.simulate(model, 10_000)
    dagstudio.write(model, folder / "m.dagitty")
    frame.to_csv(folder / "d.csv", index=False)
    peer = float(
        subprocess.check_output(
            [rscript, "-e", LOCAL_TESTS.replace("\n", ";").strip(";"), folder / "m.dagitty", folder / "d.csv"]
        )
    )
    heading("localTests")
    report(
        f"{len(dagstudio.check(model, frame, test='fisherz').tests)} partial correlations, 10,000 rows",
        seconds(partial(dagstudio.check, model, frame, test="fisherz"), 2),
        peer,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        loading(Path(scratch))
        for program in sys.argv[1:]:
            testing(Path(scratch), program)
