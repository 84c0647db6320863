"""An example with data, after a few random edits and settings, and all that the window can ask about it."""

import inspect
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from msgspec import inspect as types

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.estimation.table import ESTIMATORS
from dagstudio.graph import DagStudioError
from dagstudio.jobs import work
from dagstudio.present.panels import compare, identify, paths
from dagstudio.present.rows import Row, page
from dagstudio.present.words import SCRIPTS, Words
from dagstudio.project import edits, mechanisms
from dagstudio.project.settings import Preparation, revised
from tests.project.random_edits import random_edit

EXAMPLES = sorted((Path(__file__).parents[2] / "resources" / "examples").glob("*.dagstudio"))
_RAW = re.compile(r"<dagstudio\.|frozenset\(|np\.float|\bnan\b|\binf\b|^\('|, None\b|“None”|[a-z]\([a-z_]+=")


def _random_value(field, document, columns, rng):
    """One that a control could give, whether or not it suits the data."""
    kind, nodes = field.type, sorted(document.nodes)
    if isinstance(kind, types.UnionType):
        kind = next(one for one in kind.types if not isinstance(one, types.NoneType))
    level, exposures = rng.choice(["0", "1", "1", "2", "-0.5", "a"]), document.question.exposures or nodes
    match field.name, kind:
        case "method", _:
            return rng.choice(list(ESTIMATORS))
        case (("by" | "benchmark"), _):
            return rng.choice(nodes)
        case (("reference" | "event" | "censored"), _):
            return level
        case (("sequence" | "against"), _):
            return ((rng.choice(exposures), level),)
        case "hold", _:
            return ((rng.choice(nodes), level),)
        case _, types.LiteralType():
            return rng.choice(kind.values)
        case _, types.BoolType():
            return True
        case _, types.IntType():
            return rng.choice([0, 1, 2, 10])
        case _, types.FloatType():
            return rng.choice([1e-4, 0.5, 3.0, 1e6])
        case _, types.StrType():
            return rng.choice(columns)
    return (rng.choice(nodes),)


def _with_setting(document, columns, rng):
    part = rng.choice(["estimand", "settings"])
    record = getattr(document.question, part)
    fields = types.type_info(type(record)).fields
    field = rng.choice([*fields, *[one for one in fields if one.name in ("method", "effect")] * 4])
    value = _random_value(field, document, columns, rng)
    return edits.update_question(document, **{part: revised(record, **{field.name: value})})


def _with_filter(document, columns, rng):
    if document.data is None:
        return document
    condition = f"`{rng.choice(columns)}` {rng.choice(['== 1', '== 0', '> 1', '< 26'])}"
    return replace(document, data=revised(document.data, preparation=Preparation((), (condition,))))


def _simulated(document, _columns, rng):
    return replace(document, simulation=mechanisms.simulation(document, rng.choice([3, 12, 60, 300, 300])))


def random_study(rng):
    """Most changes that leave no estimate are taken back, or few studies would get as far as one."""
    example = dagstudio.read(rng.choice(EXAMPLES))
    document = example if example.data else _simulated(example, (), rng)
    document = edits.update_question(document, settings=revised(document.question.settings, bootstrap=10))

    def edited(document, _columns, rng):
        return random_edit(document, rng, example)[1]()

    for _ in range(rng.choice([1, 3, 6, 10])):
        with suppress(DagStudioError):
            columns = [column.name for column in work.describe(document.source).columns]
            change = rng.choice([*[_with_setting, edited] * 4, _with_filter, _simulated])
            changed = change(document, columns, rng)
            if rng.random() < 0.1 or Analysis(changed).has_estimate:
                document = changed
    return document


def assert_worded(answer):
    """A value that nobody put into words shows as Python would print it."""
    rows = [row for row in answer if isinstance(row, Row)] if isinstance(answer, list) else []
    for text in [answer] if isinstance(answer, str) else (f"{row.text} {row.detail}" for row in rows):
        assert not (raw := _RAW.search(text)), text[max(raw.start() - 80, 0) : raw.end() + 80]


def described(document):
    return f"{document.title}: {msgspec.to_builtins(document.question)}"


def jobs_about(document, folder):
    """Each returns, or raises a `DagStudioError`."""
    causal, words = Analysis(document).causal, Words(document.labels)
    topics = [partial(paths.path_sections, causal, words), partial(identify.identify_sections, causal, words)]
    topics += [partial(compare.rows, document, place) for place in range(document.open_diagram)]
    for name, function in vars(work).items():
        if name.endswith("_rows") and list(inspect.signature(function).parameters) == ["document"]:
            topics.append(partial(function, document))
    yield from (partial(page, topic, {}) for topic in topics)
    yield from (partial(work.script, document, package) for package in SCRIPTS)
    yield partial(work.question_results, document, None)
    yield partial(dagstudio.report, document, folder / "report.html")
