"""`dagstudio identify`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.asking import identify
from dagstudio.causal.asking.answer import SEARCH_LIMIT
from dagstudio.causal.asking.query import Rung
from dagstudio.cli.options import add_json, add_model, print_json, read_model
from dagstudio.present.asking import RUNGS


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "query",
        nargs="?",
        metavar="QUERY",
        help="such as “P(y | do(x))” or “P(y[x=0] | x=1)”; by default, the model's own",
    )
    parser.add_argument(
        "--known",
        action="append",
        metavar="P",
        help="a distribution at hand, such as “P(x,y,z | s)”; by default, that of the observed variables",
    )
    parser.add_argument(
        "--limit", type=int, metavar="N", help=f"stop the search after N terms (default {SEARCH_LIMIT})"
    )
    add_json(parser)


def run(options: Namespace) -> None:
    result = identify(read_model(options), options.query, options.known, limit=options.limit)
    if options.json:
        print_json(result)
        return
    print(f"{result.verdict}.")
    print(f"  {result.query}" + (f" = {result.formula}" if result.formula else ""))
    advice = "Raise --limit to look longer." if result.identifiable is None else ""
    print(" ", *filter(None, [f"{RUNGS[Rung(result.rung)]}.", result.reason, advice]))
    lists = {
        "Sources": [f"{number}. {source}" for number, source in enumerate(result.known, 1)],
        "Terms": [f"{one.term} from source {one.source}" for one in result.terms if len(result.known) > 1],
        "Derivation": [
            "\n       ".join(filter(None, [one.step, one.equation, one.reason])) for one in result.derivation
        ],
        "Any one of these would be enough": [f"{one.text}: {one.known}" for one in result.enough],
    }
    for title, entries in lists.items():
        if entries:
            print(f"{title}:", *entries, sep="\n  ")
