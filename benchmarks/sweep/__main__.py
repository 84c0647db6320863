"""python -m benchmarks.sweep [MODEL ...] [--size SIZE] [--front window|command|api] [--feature PATTERN] [--cpu]

Times every feature on a made-up study, and those that need no data on each model named. The usual size has 40
variables and 10,000 rows. The large one has ten times the variables for the features of the diagram, and ten times
the rows for those of the data. The huge one has both at once, and is run only if it is asked for.
For the window it also gives the longest stall of the event loop. Needs a display, and Linux or macOS.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

from benchmarks.measure import cpu_time
from benchmarks.sweep import study
from benchmarks.sweep.calls import features
from benchmarks.sweep.names import BUSY_PATIENCE, PATIENCE, Case, is_wanted
from dagstudio import DagStudioError

SIZES = {
    "usual": [partial(study.made_up, 40, 10_000)],
    "large": [partial(study.made_up, 400, 0), partial(study.made_up, 40, 100_000, data_only=True)],
    "huge": [partial(study.made_up, 400, 100_000, data_only=True)],
}
Cells = Iterator[tuple[str, str]]
Column = dict[str, str]


def _seconds(seconds: float) -> str:
    return f"{seconds:.2f}" if seconds < 1 else f"{seconds:.1f}"


def _failed(reason: object) -> str:
    print(reason, file=sys.stderr)
    return "refused"


def _give_up(*_: object) -> None:
    raise TimeoutError


def _timed(work: Callable[[], object], by_cpu: bool) -> str:
    clock = cpu_time if by_cpu else time.perf_counter
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(patience := BUSY_PATIENCE if by_cpu else PATIENCE)
    start = clock()
    try:
        work()
    except TimeoutError:
        return f"over {patience}"
    except DagStudioError as error:
        return _failed(error)
    except subprocess.CalledProcessError as error:
        return _failed(error.stderr[-500:])
    finally:
        signal.alarm(0)
    return _seconds(clock() - start)


def by_command(case: Case, pattern: str, by_cpu: bool) -> Cells:
    for feature in features(case):
        if is_wanted(feature.title, pattern):
            command = [sys.executable, "-m", "dagstudio", *map(str, feature.command)]
            run = partial(subprocess.run, command, capture_output=True, check=True, text=True)
            yield feature.title, _timed(run, by_cpu)


def by_api(case: Case, pattern: str, by_cpu: bool) -> Cells:
    for feature in features(case):
        if is_wanted(feature.title, pattern):
            yield feature.title, _timed(feature.call, by_cpu)


def by_window(case: Case, pattern: str, by_cpu: bool) -> Cells:
    program = f"from benchmarks.sweep.window import main; main{(str(case.folder), case.rows, case.data_only, pattern, by_cpu)}"
    private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(case.folder))
    patience = BUSY_PATIENCE if by_cpu else PATIENCE
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, env=os.environ | private
    ) as run:
        for title, seconds, stall, failure in map(json.loads, run.stdout):
            took = f"over {patience}" if seconds > patience else _seconds(seconds)
            yield title, _failed(failure) if failure else f"{took} ({stall * 1000:.0f})"
    if run.returncode:
        sys.exit("The window's process failed.")


FRONT_ENDS = {"Window": by_window, "Command": by_command, "API": by_api}


def _measured(name: str, cases: list[Case], options: argparse.Namespace) -> Iterator[tuple[str, Column]]:
    for front, cells in FRONT_ENDS.items():
        if not options.front or front.lower() in options.front:
            column = {}
            for title, cell in chain.from_iterable(
                cells(case, options.feature, options.cpu) for case in cases
            ):
                column[title] = cell
                print(name, front, title, cell, sep="; ", file=sys.stderr)
            yield f"{front}, {name}", column


def _print_table(columns: dict[str, Column]) -> None:
    print(f"\n| Seconds (longest stall, ms) | {' | '.join(columns)} |\n| --- |{' --: |' * len(columns)}")
    for title in dict.fromkeys(title for column in columns.values() for title in column):
        print(f"| {title} | {' | '.join(column.get(title, '') for column in columns.values())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="diagrams for the features that need no data")
    parser.add_argument("--size", action="append", choices=[*SIZES, "none"])
    parser.add_argument("--front", action="append", choices=[front.lower() for front in FRONT_ENDS])
    parser.add_argument("--feature", default="", help="a regular expression, looked for in the titles")
    parser.add_argument("--cpu", action="store_true", help="time stalls, commands and calls by CPU time")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    studies = {name: SIZES[name] for name in options.size or ("usual", "large") if name != "none"}
    models = {path.stem: [partial(study.from_file, path)] for path in options.models}
    for table in filter(None, (studies, models)):
        columns: dict[str, Column] = {}
        for name, makers in table.items():
            with tempfile.TemporaryDirectory() as folder:
                cases = [make(Path(folder, str(number))) for number, make in enumerate(makers)]
                columns.update(_measured(name, cases, options))
        _print_table(columns)


if __name__ == "__main__":
    main()
