import json
import warnings
from pathlib import Path

import pytest

import dagstudio
from dagstudio.graph import FormatError


def read(name, text, **options):
    """The model, and what was said while reading it."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        document = dagstudio.parse(text, Path(name) if name else None, **options)
    return document, "\n".join(str(warning.message) for warning in said)


def edges(document):
    return ", ".join(" ".join(edge) for edge in document.graph.edges)


def roles(document):
    return {role: sorted(names) for role, names in document.graph.roles._asdict().items() if names}


def notebook(*cells, language="python"):
    cells = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=1)


ONE_DIAGRAM = [
    ("a.R", "# old <- dagitty('dag { p -> q }')\ng <- dagitty('dag { a -> b }') # it's final"),
    ("a.R", "graph <- dagitty::dagitty(x = 'a -> b')"),
    ("a.R", "dag = dagitty(\"dag {\na -> b\n}\")\nfit <- lm('b ~ a', d)"),
    ("a.R", 'text <- r"(dag { "a" -> b })"\ng <- dagitty(text)\nplot(g)'),
    ("a.R", "dagitty(paste0('dag {', ' a -> b ',\n '}')) -> g"),
    ("a.R", "g <- dagitty(paste('dag {', paste(c('a', '->', 'b'), collapse = ' '), '}'))"),
    ("a.R", "'dag { a -> b }' |>\n dagitty() %>%\n tidy_dagitty() %>% ggdag() + theme_dag()"),
    ("a.R", "draw <- function(size = 2) {\n  ggdag(dagify(b ~ a), size)\n}"),
    ("a.R", "sem(c('b ~~ b', 'b ~ a'), d)"),
    ("a.R", "net <- bnlearn::model2network('[a][b|a]')"),
    ("a.R", "m <- 'b ~ slope * a'\nsem(m, d)\nsem(model = m, data = e)"),
    ("a.R", "DiagrammeR::grViz(\"digraph {\n a [label = 'The cause']\n a -> b }\")"),
    ("a.R", "DiagrammeR::mermaid('graph LR\n a --> b')"),
    ("a.Rmd", "---\ntitle: Bo's\n---\n<!--\n```{r}\ndagify(q ~ p)\n```\n-->\n```{r x}\ndagify(b ~ a)\n```"),
    ("a.qmd", "```{mermaid}\n%%| label: fig-a\nflowchart LR\n a --> b\n```\n```{mermaid}\npie\n```"),
    ("a.md", "```mermaid\n%%{init: {\n}}%%\nflowchart\n a[Cause]\n a --> b\n```"),
    ("a.qmd", "```{dot}\n//| echo: false\ndigraph { a -> b }\n```"),
    ("a.md", "1. Draft\n\n   ~~~\n   a -> b\n   ~~~\n\n```sh\nls -> out\n```"),
    ("a.md", "It's this:\n\n    dag {\n      a -> b\n    }\n\nThanks."),
    ("a.py", '"""digraph { p -> q }"""\n# g = "digraph { r -> s }"\ngraph = "digraph {" "a -> b" + "}"'),
    ("a.py", 'cause = "a"\ng = f"digraph {{ {cause} -> b }}"'),
    ("a.py", 'g = "digraph {"\ng += "a -> b;"\ng += "}"'),
    ("a.py", 'import networkx as nx\narcs = [("a", "b")]\ng = nx.DiGraph(arcs)\nprint(g.edges())'),
    ("a.py", 'import graphviz\ng = graphviz.Digraph("name")\ng.node("a", "The cause")\ng.edge("a", "b")'),
    ("a.py", 'def main():\n    g = nx.DiGraph()\n    g.add_edges_from([("a", "b")])'),
    ("a.ipynb", notebook(("code", "%pip install dowhy\n!ls\ng = 'digraph { a -> b }'"), ("code", "oops ("))),
    ("a.ipynb", notebook(("markdown", "Bo's"), ("code", "g <- dagify(b ~ a)"), language="R")),
    ("a.ipynb", notebook(("code", "%%R -i d\ng <- dagify(b ~ a)"))),
]


@pytest.mark.parametrize(("name", "text"), ONE_DIAGRAM, ids=range(len(ONE_DIAGRAM)))
def test_the_one_diagram_is_found_in_a_file_and_in_pasted_text(name, text):
    document, said = read(name, text)
    assert (edges(document), document.graph.nodes, said) == ("a -> b", ("a", "b"), "")
    if not text.startswith("It's"):
        assert edges(read("", text)[0]) == "a -> b"


def test_several_are_named_and_one_can_be_picked():
    text = "early <- dagitty('dag { a -> b }')\n\nlate <- dagify(c ~ a)\nplot(dagitty('d -> e'))"
    with pytest.raises(FormatError, match=r"(?s)1. early \(line 1\).*2. late \(line 3\).*3. unnamed"):
        read("a.R", text)
    picked = [edges(read("a.R", text, diagram=wanted)[0]) for wanted in ("early", "late", 3, "1")]
    assert picked == ["a -> b", "a -> c", "d -> e", "a -> b"]
    for wanted in ("last", 0, 4):
        with pytest.raises(FormatError, match="There is no diagram"):
            read("a.R", text, diagram=wanted)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.R", "all <- list(one = dagify(b ~ a), two = dagify(d ~ c))"),
        ("a.py", "all = {'one': 'digraph { a -> b }', 'two': 'digraph { c -> d }'}"),
        ("a.Rmd", "```{r one}\nplot(dagify(b ~ a))\n```\n```{r two, echo=FALSE}\nplot(dagify(d ~ c))\n```"),
    ],
)
def test_keys_and_chunk_labels_are_names(name, text):
    assert edges(read(name, text, diagram="two")[0]) == "c -> d"


def test_a_name_that_is_used_twice_picks_neither():
    with pytest.raises(FormatError, match="2 diagrams are named “g”"):
        read("a.R", "g <- dagify(b ~ a)\ng <- dagify(c ~ a)", diagram="g")


def test_a_broken_diagram_still_counts():
    text = "good <- dagitty('dag { a -> b }')\nbad <- dagitty('dag {\n a -> }')"
    with pytest.raises(FormatError, match="2 diagrams"):
        read("a.R", text)
    assert edges(read("a.R", text, diagram="good")[0]) == "a -> b"


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("a.R", "x <- 1\ng <- dagitty('dag {\\n\\n a -> b\n c -> }')", 3, "name should"),
        ("a.R", "g <- dagify(b ~ a,\n\n c ~ log(a))", 3, "formula"),
        ("a.R", "g <- dagify(b ~ a,\n latent = pick())", 2, "written out"),
        ("a.R", "g <- dagify(b ~ a,\n latnet = 'a')", 2, "latnet"),
        ("a.R", "g <- dagify(b ~ a,\n c ~ a", 1, "never closed"),
        ("a.R", "g <- dagify(b ~ a)\nlatents(g) <- 'aa'", 2, "no variable named “aa”"),
        ("a.R", "\ng <- dagitty(sprintf('dag { %s -> b }', v))", 2, "never run"),
        ("a.R", "\ng <- dagitty(paste('dag { a -> b', more, '}'))", 2, "never run"),
        ("a.Rmd", "Text\n\n```{r}\n\ndagitty('dag {\n -> }')\n```", 6, "cannot stand"),
        ("a.md", "Text\n\n```mermaid\ngraph LR\n a --> b c\n```", 5, "Expected a link"),
        ("a.py", 'import os\ng = """\\\ndigraph {\n a -> ;\n}"""', 4, "name should"),
        ("a.py", 'x = 1\ng = f"digraph {{ {v} -> b }}"', 2, "never run"),
        ("a.py", 'g = nx.DiGraph([("a", "b")])\nfor v in more:\n    g.add_edge(v, "b")', 3, "never run"),
        ("a.py", 'g = nx.DiGraph([("a", "b")])\ng.remove_edge("a", "b")', 2, "never run"),
        ("a.py", 'g = "digraph { a -> b }"\nprint "old"', 2, "Python code"),
        (
            "a.ipynb",
            notebook(("code", "x = 1"), ("code", 'g = """digraph {\n a -> ;\n}"""')),
            13,
            "name should",
        ),
        ("a.py", "print('hello')", 0, "No diagram"),
    ],
)
def test_errors_have_the_line_of_the_host_file(name, text, line, words):
    with pytest.raises(FormatError, match=words) as caught:
        read(name, text)
    assert caught.value.line == line


FORK = "g <- dagitty('dag { x <- u -> y  x <- w -> y }')\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("dagitty::latents(g) = c('u',\n 'w')", {"latent": ["u", "w"]}),
        ("hidden <- 'u'; latents(g) <- hidden", {"latent": ["u"]}),
        ("latents(g) <- 'u'\nlatents(g) <- c(latents(g), 'w')", {"latent": ["u", "w"]}),
        ("'x' -> exposures(g)\noutcomes( g ) <-\n list('y')", {"exposures": ["x"], "outcomes": ["y"]}),
        ("adjustedNodes(g) <- 'w'\n# latents(g) <- 'u'", {"adjusted": ["w"]}),
        ("g <- setVariableStatus(g, 'latent', 'u')", {"latent": ["u"]}),
        ("g <- g |> setVariableStatus(value = 'w', status = 'adjustedNode')", {"adjusted": ["w"]}),
        ("g <- g %>% `latents<-`('u')", {"latent": ["u"]}),
        ("g <- graphLayout(g)\nlatents(g) <- 'u'", {"latent": ["u"]}),
    ],
)
def test_roles_that_r_sets_afterwards(code, expected):
    document, said = read("a.R", FORK + code)
    assert (roles(document), said) == (expected, "")


@pytest.mark.parametrize(
    "code",
    [
        "latents(g) <- setdiff(names(g), names(d))",
        "if (strict) latents(g) <- 'u'",
        "if (strict) {latents(g) <- 'u'}",
        "v <- 'w'; for (v in hidden) { g <- setVariableStatus(g, 'latent', v) }",
        "v <- 'w'; if (strict) v <- 'u'; latents(g) <- v",
        "v <- 'w'; v[2] <- 'u'; latents(g) <- v",
        "latents(all[[1]]) <- 'u'",
        "latents(g)[1] <- 'u'",
        "g <- hide(g, 'u')",
        "setVariableStatus(g, 'latent', 'u')",
        "sets <- adjustmentSets(setVariableStatus(g, 'latent', 'u'))",
        "h <- set.arc(g, 'x', 'y')",
        "g %<>% hide('u')",
        "unmeasured <- c('u')",
    ],
)
def test_a_role_that_cannot_be_worked_out_is_warned_of(code):
    document, said = read("a.R", FORK + code)
    assert roles(document) == {}
    assert said.startswith("line 2: ")


@pytest.mark.parametrize("code", ["h <- g\nlatents(h) <- 'u'", "h <- setVariableStatus(g, 'latent', 'u')"])
def test_a_changed_copy_is_another_diagram(code):
    text = FORK + code
    assert read("a.R", text, diagram="g")[1] == ""
    assert [roles(read("a.R", text, diagram=name)[0]) for name in "gh"] == [{}, {"latent": ["u"]}]


def test_a_role_that_is_set_again_replaces_the_first_and_says_so():
    document, said = read("a.R", FORK + "latents(g) <- 'u'\nlatents(g) <- 'w'")
    assert roles(document) == {"latent": ["w"]}
    assert "line 3" in said and "“u”" in said


@pytest.mark.parametrize(
    ("code", "b_is_below"),
    [
        ("g <- dagitty('a -> b')\ncoordinates(g) <- list(x = c(a = 0, b = -1), y = c(a = 0, b = 1))", True),
        ("at <- tribble(~name, ~x, ~y, 'a', 0, 0, 'b', -1, 1, 'c', 3, 3)\ndagify(b ~ a, coords = at)", False),
        ("dagify(b ~ a, coords = data.frame(name = c('a', 'b'), x = c(0, -1), y = c(0, 1)))", False),
    ],
)
def test_coordinates(code, b_is_below):
    document, said = read("a.R", code)
    assert (document.graph.nodes, said) == (("a", "b"), "")
    assert document.position("b").x < 0
    assert (document.position("b").y > 0) == b_is_below


def test_roles_that_python_gives():
    text = """graph = '''digraph { U [label="Unobserved Confounders"]; U -> x; U -> y; x -> y }'''\n"""
    text += "cause = ['x']\ndowhy.CausalModel(df, cause, outcome='y', graph=graph.replace('\\n', ' '))"
    assert roles(read("a.py", text)[0]) == {"exposures": ["x"], "outcomes": ["y"], "latent": ["U"]}
    assert "line 3: “treatment”" in read("a.py", text.replace("['x']", "pick()"))[1]
    assert "“z”" in read("a.py", text.replace("['x']", "'z'"))[1]
    assert roles(read("a.py", "m = DAG([('u', 'x')], latents={'u'})")[0]) == {"latent": ["u"]}
    assert roles(read("a.py", "g = DiGraph()\ng.add_node('u', observed='no')")[0]) == {"latent": ["u"]}


@pytest.mark.parametrize("package", ["dagitty", "ggdag", "pgmpy"])
def test_our_own_scripts_can_be_read_back(package):
    model = dagstudio.parse('dag { "x 1" [e] y [o] u [latent] "x 1" -> y <- u -> "x 1" }')
    assert read("", dagstudio.code(model, package=package))[0].graph == model.graph


def test_a_changed_copy_of_a_python_graph_is_another_diagram():
    text = "g = nx.DiGraph([('a', 'b')])\nh = g.copy()\nh.add_edge('b', 'c')\nk = nx.DiGraph(g)\nk.add_edge('b', 'd')"
    assert [edges(read("a.py", text, diagram=name)[0]) for name in "ghk"] == [
        "a -> b",
        "a -> b, b -> c",
        "a -> b, b -> d",
    ]


def test_an_edge_added_out_of_sight_is_warned_of():
    text = "g = nx.DiGraph([('a', 'b')])\ndef extend(graph):\n    graph.add_edge('b', 'c')\nextend(g)"
    assert "line 3: “add_edge" in read("a.py", text)[1]


def test_nothing_is_run(tmp_path):
    read("a.py", f"open({str(tmp_path / 'ran')!r}, 'w')\ng = 'digraph {{ a -> b }}'")
    assert not list(tmp_path.iterdir())
