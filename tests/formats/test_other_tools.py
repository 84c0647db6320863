import contextlib
import random
import time

import pytest

import dagstudio
from dagstudio import formats
from dagstudio.graph import FormatError
from tests.formats.test_scripts import FORK, ONE_DIAGRAM, edges, read, roles

BIF = """// a net
network "n" { property x = "}"; }
variable a { type discrete [2] { lo, hi }; }
variable "b c" { type discrete [2] { lo, hi }; }
probability ( a ) { table 0.5, 0.5; }
/* probability ( a | "b c" ) { } */
probability ( "b c" | a ) { (lo) 0.1, 0.9; (hi) 0.2, 0.8; }
"""


def graphml(keys, body):
    return f'<graphml xmlns:y="y">{keys}<graph edgedefault="directed">{body}</graph></graphml>'


def yed(source, target):
    node = (
        '<node id="n{}"><data key="k"><y:ShapeNode><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data></node>'
    )
    arrows = f'<y:BezierEdge><y:Arrows source="{source}" target="{target}"/></y:BezierEdge>'
    edge = f'<edge source="n0" target="n1"><data key="k">{arrows}</data></edge>'
    return graphml('<key id="k"/>', node.format(0, "a") + node.format(1, "b") + edge)


READABLE = [
    (
        "flowchart TD\n a[One] -- why --> b(Two) & c{Three}\n c -.-> d; d ==>|so| e",
        "a -> b, a -> c, c -> d, d -> e",
    ),
    (
        "---\ntitle: T\n---\n%% a --> z\ngraph LR\n a <--> b --- c ~~~ d\n style a fill:#fff",
        "a <-> b, b -- c",
    ),
    ("graph TB\n subgraph s [Base line]\n  ox-->IL-6\n end\n endo-->ox", "endo -> ox, ox -> IL-6"),
    ('flowchart LR\n a@{ shape: circle, label: "A" } e1@--> b(("B (x)"))\n e1@{ animate: true }', "a -> b"),
    (
        "f =~ NA*p + 0.5*q # loadings\n y ~ start(1)*f +\n  0*p; p ~~ q + p\n y ~ 1",
        "f -> p, f -> q, f -> y, p <-> q",
    ),
    (
        "y + z ~ c(a, b)*x\n + x:w\n d := a *\n b\n a > 0\n y | t1\n y ~~ 0*z",
        "w -> y, w -> z, x -> y, x -> z",
    ),
    ('f <~ equal("g=~p")*p', "p -> f"),
    ('[1] "[a][b c|a]\n[d|a:b c]"', "a -> b c, a -> d, b c -> d"),
    (BIF, "a -> b c"),
    ("digraph { 'a b' -> c [label = 'it\\'s'] }", "a b -> c"),
    (yed("standard", "delta"), "a <-> b"),
    (yed("standard", "none"), "b -> a"),
    (yed("none", "none"), "a -- b"),
    (
        'graph [ directed 1 node [ id 0 label "a" ] node [ id 1 label "b" ]'
        ' edge [ source 0 target 1 graphics [ sourceArrow "standard" ] ] ]',
        "b -> a",
    ),
    (graphml("", '<node id="a"/><node id="b"/><edge source="a" target="b" directed="false"/>'), "a -- b"),
    ("from,to\na,b\nb,a\nb,c", "a -- b, b -> c"),
    ("from,to,kind\na,b,directed\nb,a,directed", "a -> b, b -> a"),
    ("  a b\na 0 1\nb 0 0", "a -> b"),
    ("from,to\na,b\xa0c\nb c\0,d", "a -> b c, b c -> d"),
    ("```csv\nfrom,to\na,b\n```", "a -> b"),
    ("| from | to |\n|---|:--|\n| a | b |", "a -> b"),
    (",a,b,\na,0,−1,\nb,0,0,", "a -> b"),
    ('     from to\n[1,] "a"  "b"\n[2,] "b"  "c"', "a -> b, b -> c"),
    ("b ~ 1e+2*a", "a -> b"),
    ("dag { a b -> c }", "b -> c"),
]


@pytest.mark.parametrize(("text", "expected"), READABLE, ids=range(len(READABLE)))
def test_edges(text, expected):
    assert edges(read("", text)[0]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "u =~ a + b",
        "graph LR\n u:::latent --> a:::pretty",
        'digraph { u [label="Unobserved confounders"]; u -> a }',
        graphml(
            '<key id="k" for="node" attr.name="observed"><default>false</default></key>',
            '<node id="u"/><node id="a"><data key="k">true</data></node>',
        ),
    ],
)
def test_unobserved_variables(text):
    assert roles(read("", text)[0]) == {"latent": ["u"]}


@pytest.mark.parametrize("name", ["dot", "gml", "graphml"])
def test_dowhys_name_does_not_hide_a_variable_that_we_wrote_as_observed(name):
    model, _ = read("", '"Unobserved Confounders" -> a')
    assert roles(read("", formats.render(model, formats.FORMATS[name]).decode())[0]) == {}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dag { a [exposrue] a -> b }", "Did you mean “exposure”"),
        ("dag { a [confounder] a -> b }", "“confounder” is not a role"),
        ("digraph { a [role=latnet] }", "latnet"),
        ("digraph { a [unmeasured=true] }", "Did you mean “latent”"),
        ("digraph { a [observed=nein] }", "nein"),
        ("graph LR\n a:::outcom", "outcom"),
        ('{"edges": [["a", "->", "b"]], "latents": ["a"]}', "latents"),
        ("dag { unmeasured_ses -> b }", "not marked as unobserved"),
        ("dag {\n Heart rate -> Falls\n}", "line 2: “Heart rate”"),
        ("digraph { age -> heart rate -> falls\n heart rate -> death }", "“heart rate”"),
        ("age -> heart rate -> falls", "“heart rate”"),
        ("from,to\nage,falls\nAge,death", "“age” and “Age”"),
        ("from,to\na,b\nb;c", "line 3: This row has one name"),
        ("Age -> Vitamin D -> Falls", "“Vitamin D”"),
        ('dag { "old age", sex -> falls }', "“old age” does not share the arrow"),
        ("y ~ a + b", "a ~~ b"),
        ("from,to\na,b\nb,a", "undirected"),
        ("from,to,weight\na,b,0", "weight is 0"),
        (",a,b\na,0,2\nb,0,0", "transpose"),
    ],
)
def test_doubts_are_warned_of_and_not_saved(text, words):
    document, said = read("", text)
    assert words in said
    assert document.notes == ""


@pytest.mark.parametrize(
    "text",
    [
        "dag { tea -> sleep noise -> stress }",
        "dag { a; b -> c }",
        "a -> { b c }",
        "dag { a b a -> b b -> c }",
    ],
)
def test_ordinary_text_gives_no_warning(text):
    assert read("", text)[1] == ""


def test_a_matrix_can_be_transposed():
    document, said = read("", ",a,b,c\na,0,0,0\nb,0.5,0,0\nc,0,2,0", transpose=True)
    assert {" ".join(edge): info.coefficient for edge, info in document.edges.items()} == {
        "a -> b": 0.5,
        "b -> c": 2,
    }
    assert "Each column" in said
    with pytest.raises(FormatError, match="Only an adjacency matrix"):
        dagstudio.parse("a -> b", transpose=True)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("", "Age -> Body mass index", "“Body mass index”"),
        ("m.csv", ",a,b\na,1,0.3\nb,0.3,1", "correlation matrix"),
        ("m.csv", ",a,b\na,2,\nb,0.3,4", "covariance"),
        ("m.txt", "200\na b c\n1\n0.2 1\n0.1 0.3 1", "covariance"),
        ("m.txt", "0 1\n0 0", "no names"),
        ("m.csv", "0.0;1.0\n0.0;0.0", "no names"),
        ("", "     [,1] [,2]\n[1,]    0    1\n[2,]    0    0", "no names"),
        ("", "[[0 1]\n [0 0]]", "no names"),
        ("m.csv", "age,sex\n" + "51,f\n" * 9, "table of data"),
        ("m.txt", "age dose\n" + "51 2\n" * 9, "table of data"),
        ("m.csv", "source,target,age\n" + "web,yes,51\n" * 9, "table of data"),
        ("", "level: 1\n y ~ x\nlevel: 2\n y ~ w", "each level"),
        ("m.csv", ",a,b\na,0,NA\nb,0,0", "“NA” is not one"),
        ("m.csv", ",a,b\na,0,1\nB,0,0", "no column is named “B”"),
        ("m.csv", "age,dose\n" + "51,2\n" * 9, "table of data"),
        ("m.csv", ",a,b\na,,0.3\nb,0.3,", "correlation matrix"),
        ("", "y ~ a b", "joined by"),
        ("", "graph LR\n subgraph s\n a\n end\n s --> b", "subgraph"),
        ("", "graph LR\n a --x b", "cross"),
        ("m.mmd", "sequenceDiagram\n a->>b: hi", "only a flowchart"),
        ("", "[a][b][c|a,b]", "Colons"),
        ("", BIF.rpartition("probability")[0], "parents are unknown"),
    ],
)
def test_refusals_name_the_cause(name, text, words):
    with pytest.raises(FormatError, match=words):
        read(name, text)


SAMPLES = [*ONE_DIAGRAM, *(("", text) for text, _ in READABLE), ("a.R", FORK + "latents(g) <- c('u')")]


@pytest.mark.parametrize(("name", "text"), SAMPLES, ids=range(len(SAMPLES)))
def test_mangled_files_give_a_graph_or_a_format_error(name, text):
    rng = random.Random(2)
    for _ in range(120):
        start = rng.randrange(len(text))
        filler = rng.choice(["", *"\"'`{}[]()\n\\,\0<-~=|#%", "<-", "1e999", text[start // 2 : start]])
        with contextlib.suppress(FormatError):
            read(name, text[:start] + filler + text[start + rng.randrange(4) :])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.R", "a <- 'dag {'\n" + "a <- paste(a, a)\n" * 60),
        ("a.R", "a <- 'x'\n" + "a <- c(a, a)\n" * 60),
        ("a.R", "f(" * 50_000),
        ("a.R", "dagify(b ~ a)\n" * 1_001),
        ("a.py", "a = 'x'\n" + "a = [a, a]\n" * 60),
        ("a.py", "a = 'x'\n" + "a += a\n" * 60),
        ("", "graph LR\n" + " --> ".join([" & ".join(f"{side}{n}" for n in range(999)) for side in "ab"])),
        ("", " ~ ".join([" + ".join(f"{side}{n}" for n in range(999)) for side in "ab"])),
        ("", "".join(f"[v{n}]" for n in range(10_001))),
    ],
    ids=range(9),
)
def test_limits_are_met_quickly(name, text):
    start = time.process_time()
    with pytest.raises(FormatError, match=r"limit|more text"):
        read(name, text)
    assert time.process_time() - start < 10
