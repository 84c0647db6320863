"""Long runs, each reader in a child process with a cap on time and memory. They need Linux or macOS.

python -m tests.fuzzing mutate|scale|probe SECONDS [--seed N] [READER…]
"""

import argparse
import multiprocessing
import random
import resource
import signal
import time
import traceback
import warnings
from contextlib import suppress

from dagstudio.graph import DagStudioError
from tests.fuzzing.mutations import mutated, mutated_json, pump
from tests.fuzzing.probes import PROBES
from tests.fuzzing.samples import SAMPLES
from tests.fuzzing.targets import TARGETS

MEMORY, SECONDS = 2 * 2**30, 3  # for one input
SIZES = (250, 1900, 16_000, 64_000)  # characters
COUNTS = (25, 400, 2000, 10_000)  # for a probe


class OutOfTime(BaseException):
    pass


def _time_up(*_):
    raise OutOfTime


def seconds_for(reader, text):
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        with suppress(DagStudioError):
            TARGETS[reader](text)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


def series(mode, reader, rng):
    """Each is one input, or the same at growing sizes."""
    samples = SAMPLES[reader]
    if mode == "probe":
        for probe in PROBES.get(reader, {}).values():
            yield map(probe, COUNTS)
        return
    while True:
        text = rng.choice(samples)
        if mode == "scale":
            pumped, length = pump(mutated(text, samples, rng) or text if rng.random() < 0.3 else text, rng)
            yield (pumped(size // length + 1) for size in SIZES)
        else:
            is_json = reader in ("project", "notebook") and rng.random() < 0.8
            yield [(mutated_json if is_json else mutated)(text, samples, rng)]


def run(mode, reader, seconds, seed):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, _time_up)
    warnings.simplefilter("ignore")
    seen, count = set(), 0
    for texts in series(mode, reader, random.Random(seed)):
        if time.process_time() > seconds:
            break
        before = None
        for text in texts:
            count += 1
            try:
                taken = seconds_for(reader, text)
            except (Exception, OutOfTime) as fault:
                frames = [one for one in traceback.extract_tb(fault.__traceback__) if one.name != "_time_up"]
                place = " < ".join(f"{one.filename.split('/')[-1]}:{one.lineno}" for one in frames[:-5:-1])
                if mode == "probe" or (place, type(fault)) not in seen:
                    seen.add((place, type(fault)))
                    print(f"{reader}: {fault!r:.200} at {place} on {_brief(text)}", flush=True)
                break
            if before and taken > 0.25 and taken / before[0] > 2.2 * len(text) / before[1]:
                print(f"{reader}: {before[0]:.2f} s grew to {taken:.2f} s on {_brief(text)}", flush=True)
                break
            before = taken + 1e-4, len(text)
    print(f"{reader}: {count} inputs", flush=True)


def _brief(text):
    middle = len(text) // 2
    shown = text if len(text) < 300 else f"{text[:60]} ... {text[middle : middle + 40]} ... {text[-30:]}"
    return f"{len(text):,} characters: {shown!a}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["mutate", "scale", "probe"])
    parser.add_argument("seconds", type=float, help="of CPU time for each reader")
    parser.add_argument("readers", nargs="*", default=list(TARGETS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.readers:
        arguments = (options.mode, name, options.seconds, options.seed)
        child = multiprocessing.get_context("fork").Process(target=run, args=arguments)
        child.start()
        child.join()
        if child.exitcode:
            print(f"{name}: the process ended with {child.exitcode}")
