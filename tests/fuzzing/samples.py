"""Good inputs for each reader, which between them use most of its grammar."""

import json
from pathlib import Path

import dagstudio
from dagstudio import formats
from dagstudio.formats.table import NATIVE

_R = [
    'library(dagitty)\ng <- dagitty("dag { a -> b [beta=0.5]; c -> {a b} }") # why\nexposures(g) <- "a"\n'
    'latents(g) <- c(latents(g), "c")\ncoordinates(g) <- list(x = c(a = 1, b = -2), y = c(a = 0, b = 1e3))\n',
    'd <- ggdag::dagify(y ~ x + z, x ~ z, x ~~ y, exposure = "x", labels = c(x = "X\\u00e9"),\n'
    '  coords = tribble(~name, ~x, ~y, "x", 0, 1)) %>% tidy_dagitty() |> adjust_for("z")\nd -> e\n',
    's <- paste0("dag {", \'a -> b\', "}")\ns <- paste(s, s, sep = "\\n")\nv <- c("f =~ a + b", "y ~ f")\n'
    'v <- c(v, v)\nif (ok) { sem(v) } else for (i in 1:3) m <- model2network(r"([a][b|a])")\n`a b` <- function(s) s\n',
]
_PYTHON = [
    'import networkx as nx\nedges = [("a", "b"), ("b", "c")]\nedges = edges + edges\ng = nx.DiGraph(edges)\n'
    'g.add_edge("c", "d", weight=2)\nh = g.copy()\nfor n in h:\n    h.remove_node(n)\n'
    'CausalModel(data, treatment="a", outcome=["c"], graph=g)\n',
    '%pip install x\ntext = """digraph { a -> b; }"""\ntext += f"{text}" + "".join(["x", "y"])\n'
    'graphs = {"one": text.replace("\\n", " "), "two": DAG([("u", "v")], latents={"u"})}\n'
    'p = q = [edges, edges]\nif p:\n    pass\nelif q:\n    g = Digraph()\n    g.node("a", "A")\n    g.edge("a", "b")\n',
]
_MERMAID = [
    '---\ntitle: t\n---\n%%{init: {}}%%\nflowchart LR\n  subgraph s ["S #amp; T"]\n  a(["A<br>a"]):::exposure & b[B] -->|why| c{C}\n'
    '  end\n  a <-.-> c; c -- so --> d@{ label: "D" }\n  d e1@==> e ~~~ f\n  classDef latent stroke-dasharray:4 3\n'
    '  class b,d latent\n  linkStyle 0,1 stroke:#f00,stroke-width:4px\n  %% n1 is "x"\n',
    "graph TD;A-->B;B o--o C;style A fill:#fff",
]
_LAVAAN = [
    "# m\nf =~ a + 0.5*b + c(1, 1)*c\ny + z ~ lab*f + start(1e+2)*a:b +\n  w ! no\na ~~ 0*b; d := lab*2\ny ~ 1\n"
]
_BIF = [
    'network "n" { }\n// c\nvariable a { type discrete [ 2 ] { x, y }; }\nvariable "b c" { property "p"; }\n'
    '/* d */ probability ( a ) { table 0.5, 0.5; }\nprobability ( "b c" | a ) { (x) 1, 0; }\n'
]
_BNLEARN = ['# m\n[1] "[a][b c][d|a:b c]"\n', "[a][b|a]\n[c|a:b]"]
_MARKDOWN = [
    f"# T\n\n```{{r first, eval=FALSE}}\n{_R[0]}```\n<!-- no\n-->\n> ~~~mermaid\n> {_MERMAID[1]}\n> ~~~\n\n    a -> b\n\n"
    f"`x` text\n```python\n#| label: two\n{_PYTHON[0]}```\n"
]
_CELLS = [("code", _PYTHON[0]), ("markdown", "```dot\ndigraph { a -> b }\n```"), ("code", f"%%R\n{_R[0]}")]
_NOTEBOOK = {
    "cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in _CELLS],
    "metadata": {"kernelspec": {"language": "python"}},
}


def _projects():
    examples = sorted((Path(__file__).parents[2] / "resources" / "examples").glob("*.dagstudio"))
    migrated = dagstudio.read(Path(__file__).parents[1] / "formats" / "version-1-results.dagstudio")
    return [formats.render(migrated, NATIVE).decode(), *(path.read_text("utf-8") for path in examples)]


SAMPLES = {
    "expression": [
        "ifelse(a >= 1 & !is.na(`b c`), log(a + 1) ^ 2, -a %% 3 / 1e3)",
        'recode(group, c("red", "Blue"), "warm", "cold") == \'warm\' or a not in (1, 2)',
        'cut(a, c(-Inf, 0, 1.5, Inf), right = FALSE, labels = c("x", "y", "z"))',
        'day - date("2020-01-01") + round(max(a, 2, `b c`), 2) * between(a, 0, 1)',
        'coalesce(date(a, origin = "1970-01-01"), excel_date(a * 9), day) + 30',
        "0 < a <= 2 | inlist(a, 1, 2) | a < . | T",
        "day + a",
    ],
    "query": [
        "P(y | do(x), z)",
        "P(y[x=0]=1 | x=1, y=0)",
        "E[y[x=1, m[x=0]] | \"b c\"='a b']",
        "Pr(y_{x=-1.50}, m(x) | do(w=1, `z`))",
    ],
    "source": ["P(y, m | do(x), z=1)", "P(x, y, z, w, m)", "P(y[x], z)"],
    "label": [
        r"Dose at $t_0$ and $\hat{\beta}_{x,1}^{2} \le \text{a b}$",
        'CO$_2$ costs $5-$10 & "more" <b> 50% #1 \\ {x}\nnext ~ é א',
        r"$X'^*_{\bar y_1} \mathit{\Delta t}$",
    ],
    "r": _R,
    "python": _PYTHON,
    "markdown": _MARKDOWN,
    "notebook": [json.dumps(_NOTEBOOK, indent=1)],
    "mermaid": _MERMAID,
    "lavaan": _LAVAAN,
    "bif": _BIF,
    "bnlearn": _BNLEARN,
    "pasted": [*_R, *_PYTHON, *_MERMAID, *_LAVAAN, *_BIF, *_BNLEARN, *_MARKDOWN],
    "project": _projects(),
}
