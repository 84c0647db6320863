"""`dagstudio discover`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.discovery import discover
from dagstudio.cli.convert import save
from dagstudio.cli.data_options import add_reading, chosen, progress_line, table_from
from dagstudio.cli.options import add_json, print_json, warn
from dagstudio.discovery.table import SEARCHES, search_named
from dagstudio.present.searches import run_title
from dagstudio.present.words import Words, counted
from dagstudio.project import Document
from dagstudio.project.settings import TESTS


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA")
    searches = "; ".join(f"{row.name}: {row.citation}" for row in SEARCHES.values())
    add("--algorithm", choices=SEARCHES, help=f"by default, one that suits the columns. {searches}")
    add("--alpha", type=float, metavar="A", help="the tests' significance level (default 0.05)")
    add("--test", choices=TESTS)
    add("--score", choices=["bic", "bdeu"])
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
    )
    with progress_line():
        result = discover(table, tier=tiers, **settings)
    for note in result.notes:
        warn(note)
    if options.output:
        save(Document.of(result.graph), options.output)
    if options.json:
        print_json(result)
    elif options.output != "-":
        print(
            f"{run_title(result.run)}: {counted(len(result.graph.edges), 'edge')} from {counted(result.n, 'row')}."
        )
        print(search_named(result.algorithm or "").assumptions)
        shares = {frozenset((one.a, one.b)): f"  {one.frequency:.0%}" for one in result.stability or ()}
        for edge in result.graph.edges:
            is_contested = (edge.tail, edge.head) in result.conflicts
            conflict = "  (the tests conflict on its direction)" if is_contested else ""
            print(f"  {Words().edge(edge)}{shares.get(frozenset(edge[::2]), '')}{conflict}")
