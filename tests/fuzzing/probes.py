"""Inputs that are built to be costly, each as a function of a count."""


def _each(template, count, separator=""):
    return separator.join(template.replace("@", str(number)) for number in range(count))


def _nested(opening, core, closing, count):
    return opening * count + core + closing * count


_R_DAG = 'g <- dagitty("dag { a -> b }")\n'
_PROJECT = '{"format": "dagstudio", "version": 2, "diagrams": [%s], "questions": [%s]}'
_DIAGRAM = '{"name": "d@", "type": "dag", "nodes": [{"name": "v@"}], "edges": []}'

PROBES = {
    "expression": {
        "brackets": lambda n: _nested("(", "a", ")", n),
        "signs": lambda n: "-" * n + "a",
        "powers": lambda n: "9^" * n + "9",
        "rounding that doubles": lambda n: _nested("round(a, ", "1", ")", min(n, 55)),
        "recoding that doubles": lambda n: _nested("recode(", "a", ", 1, 2, 3, 4)", min(n, 55)),
        "a far date": lambda n: f"day + 9e{min(n, 300)}",
    },
    "query": {
        "worlds in worlds": lambda n: "P(" + _nested("y[", "x", "]", n) + ")",
        "many worlds": lambda n: "P(" + _each("y[x=@]=@", min(n, 249), ", ") + ")",
        "many nested worlds": lambda n: "P(" + _each("y[x=@, m[x=1@, z[w=@]]]=@", min(n, 80), ", ") + ")",
        "free worlds": lambda n: "P(y | " + _each("m[x=@]", min(n, 249), ", ") + ")",
        "a long name": lambda n: "P(" + "a b-c " * n + "!)",
    },
    "label": {
        "a long word": lambda n: "w" * n,
        "words": lambda n: "two words " * (n // 10),
        "dollars": lambda n: "$" * n,
        "formulas": lambda n: "$x_1$ " * (n // 6),
        "braces": lambda n: "$" + _nested("x_{", "1", "}", n // 4) + "$",
        "lines": lambda n: "a\n" * (n // 2),
    },
    "r": {
        "brackets": lambda n: _nested("f(", "1", ")", n),
        "branches": lambda n: _nested("if (a) x <- function() {", "1", "}", min(n, 49)),
        "text that doubles": lambda n: 's <- "dag { a }"\n' + "s <- paste(s, s)\n" * n,
        "a vector that doubles": lambda n: 'v <- c("a", "b")\n' + "v <- c(v, v)\n" * n,
        "lists in lists": lambda n: 'v <- "a"\n' + "v <- list(v)\n" * n + _R_DAG + "latents(g) <- v",
        "backticks": lambda n: "`\\" * n,
        "chained names": lambda n: _each("v@ <- ", n) + "c(" + _each('"a@"', n, ",") + ")",
        "one name again": lambda n: _R_DAG + "g <- " * n + "f(" + "a," * n + "g)",
        "aliases": lambda n: _R_DAG + _each("h@ <- g\n", n),
        "changes": lambda n: _R_DAG + 'latents(g) <- "a"\n' * n,
        "copies": lambda n: _R_DAG + 'adjust_for(g, "a")\n' * n,
        "kept copies": lambda n: _R_DAG + _each('h@ <- adjust_for(g, "a")\n', n),
        "a text used again": lambda n: (
            f's <- "dag {{ {_each("a@ ", n // 8)} }}"\n' + "dagitty(s)\n" * (n // 2000 + 1)
        ),
        "a formula tested again": lambda n: f's <- "y ~ {"a + " * n}b"\n' + "c(s, 1)\n" * n,
        "a table": lambda n: "tribble(" + "~a," * n + "1," * n + ")",
        "fits": lambda n: f's <- "{"word " * n}"\n' + "sem(s)\n" * n,
    },
    "python": {
        "brackets": lambda n: _nested("[", "1", "]", n),
        "attributes": lambda n: "a" + ".b" * n,
        "text that doubles": lambda n: 's = "dag { a }"\n' + "s = s + s\n" * n,
        "a list that doubles": lambda n: "v = [1]\n" + "v = [v, v]\n" * n,
        "lists in lists": lambda n: "v = [1]\n" + "v = [v]\n" * n,
        "chained names": lambda n: _each("v@ = ", n) + "[" + _each('"a@"', n, ",") + "]",
        "graph copies": lambda n: f"g = DiGraph([{_each('(0, @),', n // 8)}])\n" + "g.copy()\n" * n,
        "huge numbers": lambda n: f"x = 9 ** 9 ** 9 * 'a' * {'9' * n}",
        "branches": lambda n: "if a: pass\n" + "elif a: pass\n" * n,
    },
    "markdown": {
        "fences": lambda n: "```\n" * n,
        "open comments": lambda n: "<!--\n" * n,
        "diagrams": lambda n: "```dot\ndigraph { a -> b }\n```\n" * (n // 10),
        "indented blocks": lambda n: "    a\n\nb\n\n" * n,
        "arrows": lambda n: "```\n" + "a b -> " * n + "!\n```",
    },
    "notebook": {
        "cells": lambda n: '{"cells": [' + _each('{"cell_type": "code", "source": "x@"}', n, ",") + "]}",
        "nesting": lambda n: '{"cells": ' + _nested("[", '{"cell_type": 1}', "]", n) + "}",
    },
    "mermaid": {
        "open directives": lambda n: "%%{\n" * n + "flowchart LR\na --> b",
        "open front matter": lambda n: "---\n" * n + "flowchart",
        "boxes in boxes": lambda n: "flowchart LR\n" + _nested("subgraph s\n", "a\n", "end\n", n),
        "all to all": lambda n: "flowchart LR\n" + _each("a@", n, " & ") + " --> " + _each("b@", n, " & "),
        "a label on many": lambda n: f"flowchart LR\na -->|{'w ' * n}| " + _each("b@", n // 8, " & "),
        "open links": lambda n: "flowchart LR\na " + "-- b " * n,
        "a chain": lambda n: "flowchart LR\n" + _each("a@", n // 8, " --> "),
    },
    "lavaan": {
        "all to all": lambda n: _each("a@", n // 2000 + 1, " + ") + " ~ " + _each("b@", n // 8, " + "),
        "modifiers": lambda n: "y ~ " + "a*" * n + "x",
        "a long coefficient": lambda n: _each("a@", n // 8, " + ") + f" ~ 0.{'1' * n}*x",
        "interactions": lambda n: "y ~ " + "a:" * n + "x",
        "continued lines": lambda n: "y ~ x\n" + "+ z\n" * n,
    },
    "bif": {
        "braces": lambda n: "network n " + _nested("{", "", "}", n),
        "open comments": lambda n: "network n { }\n" + "/* " * n,
        "parents": lambda n: (
            "network n {} variable a {} variable b {} probability (a | " + "b, " * n + ") {}"
        ),
    },
    "bnlearn": {
        "parents": lambda n: "[a][b|" + "a:" * n + "a]",
        "a chain": lambda n: "[a]" + _each("[b@|a]", n // 8),
        "brackets": lambda n: "[a]" + "[" * n,
    },
    "pasted": {
        "open directives": lambda n: "%%{\n" * n,
        "quotes": lambda n: "x = " + "'a' " * n,
        "spaces": lambda n: "a" + " " * n + "b",
        "blank lines": lambda n: "\n" * n + "!",
        "comments": lambda n: "/**/" * n + "!",
        "pairs of words": lambda n: "a 1 " * n + "!",
        "numbers": lambda n: "a,b\n" + "1,2\n" * n + "!",
        "graph after graph": lambda n: "graph\n" * n,
    },
    "project": {
        "nesting": lambda n: _PROJECT % (_nested("[", "", "]", n), "{}"),
        "versions": lambda n: _PROJECT % (_each(_DIAGRAM, n // 8, ","), "{}"),
        "questions": lambda n: _PROJECT % (_each(_DIAGRAM, 1), _each('{"name": "q@"}', n // 8, ",")),
    },
}
