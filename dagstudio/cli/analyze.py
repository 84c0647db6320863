"""`dagstudio analyze`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from dagstudio.api.graph_records import (
    CovariateDoor,
    Hedge,
    Missingness,
    Screening,
    Selection,
    TimeSet,
)
from dagstudio.api.graph_results import KEYS, analyze
from dagstudio.api.mediation import MediationSummary
from dagstudio.causal.controls import Control
from dagstudio.causal.implications import Implication
from dagstudio.causal.instruments import Instrument
from dagstudio.causal.path import Path
from dagstudio.causal.robustness import Threat
from dagstudio.cli.options import add_effect, add_json, add_model, add_roles, print_json, read_model, warn
from dagstudio.graph import Edge
from dagstudio.present.threats import threat_text
from dagstudio.present.words import Words

_SUMMARY = (
    "verdict", "mediation", "paths", "minimal_sets", "recommended_set", "selection", "missingness", "direct_sets",
    "sequential_sets", "frontdoor_sets", "instruments", "identifiable", "formula", "hedge", "implications",
)  # fmt: skip
_RECOVERED = {"population": "for the population", "strata": "among the selected only", "none": "not at all"}
_PAST_GAPS = {
    "everyone": "for everyone",
    "complete_rows": "among the complete rows only",
    "none": "by no known way",
}
_WORDS = Words()


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    add_roles(parser)
    add_effect(parser)
    parser.add_argument("--include", action="append", metavar="V", help="pin a variable into every set")
    parser.add_argument("--exclude", action="append", metavar="V", help="keep a variable out of every set")
    parser.add_argument(
        "--given", action="append", metavar="V", help="identify the effect within levels of V"
    )
    parser.add_argument("--only", action="append", metavar="KEY,KEY", help=f"any of {', '.join(KEYS)}")
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="cap each list (default 20; 0 for no cap)"
    )
    add_json(parser)


def run(options: Namespace) -> None:
    chosen = {
        key: getattr(options, key)
        for key in (
            "exposure",
            "outcome",
            "adjust",
            "limit",
            "include",
            "exclude",
            "given",
            "effect",
            "mediator",
        )
    }
    analysis = analyze(read_model(options), **chosen)
    only = options.only and [key.strip() for keys in options.only for key in keys.split(",") if key.strip()]
    if not analysis.question.posed:
        warn("Most results need an exposure and an outcome. Name them with --exposure and --outcome.")
    result = analysis.to_json(only or (None if options.json else _SUMMARY))
    if options.json:
        print_json(result)
        return
    for key in result:
        value, title = getattr(analysis, key), key.replace("_", " ").capitalize()
        if key == "truncated" or (value is None and not only):
            continue
        if key.endswith("_sets") and not analysis.question.representative_sample:
            title += " for the whole population"
        if isinstance(value, list) and not key.endswith("_set"):
            print(
                f"{title}:"
                + ("" if value else " none can work" if key.endswith(("_sets", "completions")) else " none")
            )
            for entry in value:
                print(f"  {_text(entry)}")
        else:
            print(f"{title}: {_text(value)}")
        if key in analysis.truncated:
            print("  … and more; raise --limit to see them")


def _text(value: Any) -> str:
    match value:
        case None:
            return "does not apply"
        case bool():
            return "yes" if value else "no"
        case Edge():
            return _WORDS.edge(value)
        case []:
            return "{} (nothing is needed)"
        case list():
            return "{" + ", ".join(map(_text, value)) + "}"
        case Path():
            return f"{_WORDS.path(value)}  ({_WORDS.state(value)})"
        case Implication(a, b, given):
            return _WORDS.independence([a], [b], given)
        case Screening(variable, given, others):
            return _WORDS.independence([variable], others, given)
        case Instrument(subject, given) | CovariateDoor(subject, given):
            return _text(subject) + (f" given {_text(given)}" if given else "")
        case TimeSet(exposure, adds):
            return f"{exposure}: add {_text(adds) if adds else 'nothing'}"
        case Control():
            return f"{value.variable}: {value.label}; {value.grade} control"
        case Threat():
            return threat_text(value, _WORDS)
        case Selection(recovered, sets):
            return f"recovered {_RECOVERED[recovered]}" + "".join(f"\n  {_text(names)}" for names in sets)
        case MediationSummary():
            return _mediation_text(value)
        case Missingness(recovered, _, _, ways, blame):
            lines = [
                f"{way.steps} Adjust for {_text(way.adjusted)}." if way.adjusted else way.steps
                for way in ways
            ]
            lines += [f"To blame: {_WORDS.path(blame)}"] if blame else []
            return "\n  ".join([f"recovered {_PAST_GAPS[recovered]}", *lines])
        case Hedge(nodes, root, measure):
            return f"{_text(nodes)} over {_text(root)}" + "".join(
                f"\n  enough to measure {_text(one)}" for one in measure
            )
    return str(value)


def _mediation_text(found: MediationSummary) -> str:
    named = {
        "mediators": found.mediators,
        "recanting witnesses": found.witnesses,
        "later confounders": found.later_confounders,
    }
    way = "no set works" if found.recommended_set is None else f"adjust for {_text(found.recommended_set)}"
    return "; ".join([*(f"{title} {_text(names)}" for title, names in named.items() if names), way])
