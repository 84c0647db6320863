"""`dagstudio discover`."""

from argparse import ArgumentParser, Namespace
from collections import deque

from dagstudio.api.discovery import DiscoveryResult, discover
from dagstudio.cli.convert import save
from dagstudio.cli.data_options import add_reading, chosen, progress_line, table_from
from dagstudio.cli.options import add_json, print_json, read_file, warn
from dagstudio.discovery.table import SEARCHES, search_named
from dagstudio.graph import Edge, Kind
from dagstudio.present.searches import (
    EITHER_WAY,
    GROUNDS,
    experiments_text,
    reach_text,
    run_title,
    score_text,
)
from dagstudio.present.words import Words, counted
from dagstudio.project import Document
from dagstudio.project.settings import SCORES, SEARCH_TESTS


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA")
    searches = "; ".join(f"{row.name}: {row.citation}" for row in SEARCHES.values())
    add("--algorithm", choices=SEARCHES, help=f"by default the order search. {searches}")
    add("--hidden-causes", action="store_true", help="allow for unmeasured common causes, and return a PAG")
    add(
        "--start",
        dest="model",
        metavar="MODEL",
        help="start from this diagram, and list the changes that the data most want",
    )
    add("--regime", metavar="COLUMN", help="says which experiment each row is from")
    add("--intervened", action="append", nargs=2, metavar=("LEVEL", "V"), help="at this level, V was set")
    add("--score", choices=SCORES, help="by default, the one that suits the data")
    add("--restarts", type=int, metavar="N", help="by default, until 20 in a row bring nothing")
    add("--test", choices=SEARCH_TESTS)
    add("--alpha", type=float, metavar="A", help="the tests' significance level (default 0.05)")
    add("--column", dest="columns", action="append", metavar="COLUMN", help="search only these")
    add("--forbid", action="append", nargs=2, metavar=("A", "B"), help="no arrow A → B")
    add("--require", action="append", nargs=2, metavar=("A", "B"), help="an arrow A → B")
    add("--tier", action="append", metavar="V,V,…", help="variables of one time, earliest first")
    add("--bootstrap", type=int, metavar="N", help="resamples, for each edge's stability")
    add("--seed", type=int, metavar="S")
    add("--scheduler", metavar="ADDRESS", help="send the data and the resampling to this Dask cluster")
    add("-o", "--output", metavar="OUT", help="write the graph to a model file")
    add_json(parser)
    add_reading(parser)


def run(options: Namespace) -> None:
    table = table_from(options)
    tiers = [
        [text] if text in table.columns else [name.strip() for name in text.split(",") if name.strip()]
        for text in options.tier or ()
    ]
    settings = chosen(
        options,
        "algorithm",
        "alpha",
        "test",
        "score",
        "columns",
        "forbid",
        "require",
        "bootstrap",
        "seed",
        "scheduler",
        "hidden_causes",
        "regime",
        "intervened",
        "restarts",
    )
    start = read_file(options.model, None, transpose=False) if options.model else None
    latest: deque[DiscoveryResult] = deque(maxlen=1)
    try:
        with progress_line():
            result = discover(table, tier=tiers, start=start, watch=latest.append, **settings)
    except KeyboardInterrupt:
        if not latest:
            raise
        result = latest[0]
        warn("Stopped. This is the best graph that had been found.")
    for note in result.notes:
        warn(note)
    if options.output:
        save(Document.of(result.graph), options.output)
    if options.json:
        print_json(result)
    elif options.output != "-":
        _print(result)


def _arrow(cause: str, effect: str) -> str:
    return Words().edge(Edge(cause, Kind.DIRECTED, effect))


def _print(result: DiscoveryResult) -> None:
    print(
        f"{run_title(result.run)}: {counted(len(result.graph.edges), 'edge')} from {counted(result.n, 'row')}."
    )
    assumptions = search_named(result.algorithm or "").assumptions
    print(*filter(None, [assumptions, score_text(result.run), experiments_text(result.run)]))
    shares = {frozenset((one.a, one.b)): f"  {one.frequency:.0%}" for one in result.stability or ()}
    remarks = {frozenset(pair): "  (the tests conflict on its direction)" for pair in result.conflicts}
    for one in result.directions:
        remarks[frozenset((one.cause, one.effect))] = (
            f"  ({GROUNDS[one.rests_on]} favours {_arrow(one.cause, one.effect)}, z = {one.z:g})"
        )
    for edge in result.graph.edges:
        pair = frozenset(edge[::2])
        print(f"  {Words().edge(edge)}{shares.get(pair, '')}{remarks.get(pair, '')}")
    if result.changes is not None:
        print(
            "The changes that the data most want:"
            if result.changes
            else "No single change improves the diagram."
        )
        for change in result.changes:
            loose = Edge.of(change.cause, Kind.UNDIRECTED, change.effect)
            aside = EITHER_WAY if change.change == "add" and loose in result.graph.edges else ""
            print(
                f"  {change.change} {_arrow(change.cause, change.effect)}{aside}  (gains {change.gain:,.1f})"
            )
    for best in result.next_experiments[:1]:
        print(f"The best next experiment sets {best.variable}, which would orient {reach_text(best)}.")
