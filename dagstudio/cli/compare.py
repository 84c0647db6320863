"""`dagstudio compare`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.project import compare
from dagstudio.cli.options import add_ends, add_json, add_model, print_json, read_file, read_model, warn
from dagstudio.graph import QuestionError
from dagstudio.present.words import Words, role_change_text


def configure(parser: ArgumentParser) -> None:
    add_model(parser, "A")
    parser.add_argument("other", nargs="?", metavar="B", help="by default A, for two versions in one file")
    parser.add_argument("--against", metavar="NAME", help="which diagram of B")
    add_ends(parser)
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="cap the sets (default 20; 0 for no cap)"
    )
    add_json(parser)


def run(options: Namespace) -> None:
    if not (options.other or options.against):
        raise QuestionError("Name a second file, or another version of this one with --against.")
    first = read_model(options)
    second = read_file(options.other or options.model, options.against, transpose=False)
    result = compare(first, second, exposure=options.exposure, outcome=options.outcome, limit=options.limit)
    if result.common_sets is None:
        warn(
            "Common sets need an exposure and an outcome that both draw. Name them with --exposure and --outcome."
        )
    if options.json:
        print_json(result)
        return
    words = Words()
    lists = {
        "Added": list(map(words.edge, result.added)),
        "Removed": list(map(words.edge, result.removed)),
        "Reversed, as A has them": list(map(words.edge, result.reversed)),
        "Variables only in A": result.removed_variables,
        "Variables only in B": result.added_variables,
        "In B": [role_change_text(change, words) for change in result.changed_roles],
    }
    if len(first.diagrams) > 1 or len(second.diagrams) > 1:
        print(f"From “{first.diagram.name}” (A) to “{second.diagram.name}” (B).")
    if not any(lists.values()):
        print("The diagrams are the same.")
    if result.common_sets is not None:
        sets = [words.set(names) or "Nothing: the empty set" for names in result.common_sets]
        more = ["… and more; raise --limit to see them"] if result.truncated else []
        lists["Minimal sets that are valid in both"] = [*sets, *more] or ["None can work."]
    for title, entries in lists.items():
        if entries:
            print(f"{title}:", *entries, sep="\n  ")
