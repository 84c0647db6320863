import contextlib
import random

import pytest

import dagstudio
from dagstudio import formats
from dagstudio.graph import FormatError

pytestmark = pytest.mark.filterwarnings("ignore::dagstudio.ReadingWarning")


def edges(text):
    return ", ".join(" ".join(edge) for edge in dagstudio.parse(text).graph.edges)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PDAG my_name { p -- q <- r }", "p -- q, r -> q"),
        ("u -> { v -> w }; w <-> u", "u -> v, u -> w, u <-> w, v -> w"),
        ('dag { "HbA" + "1c" -> TNF-α, é # note\n }', "HbA1c -> TNF-α"),
        ("“blood pressure” → stroke –> death", "blood pressure -> stroke, stroke -> death"),
        ('library(dagitty)\ng <- dagitty("dag { \\"a b\\" -> c }")\nplot(g)', "a b -> c"),
        ("g = 'dag { a --> b }'", "a -> b"),
        ("pag { a --@ b <-@ c }", "b @-- a, c @-> b"),
        ("x E\ny O\n\nx y\ny x", "x <-> y"),
        ("graph G { a -- b }", "a -- b"),
        ("digraph { edge [dir=back]; a -> b; { edge [dir=both] c -> d } e -> f }", "b -> a, c <-> d, f -> e"),
        ("digraph { a, b -> c:n:ne; c -> d [style=invis] }", "a -> c, b -> c"),
        ("digraph { a -> b [dir=both, arrowtail=none, arrowhead=normal] }", "a -> b"),
    ],
)
def test_text_as_people_write_it(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "m.txt").write_bytes("dag {\r\n Größe -> Café\r\n}".encode(encoding))
    assert dagstudio.read(tmp_path / "m.txt").graph.nodes == ("Café", "Größe")


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("dag {\n a -> b\n c -> }", 3, 7, "name should stand"),
        ('dag {\n a -> "b\n}', 2, 7, "never closed"),
        ('dag {\n a [pos="x"] }', 2, 2, "not a position"),
        ("dag {\n a -> b [adjusted] }", 2, 4, "for a variable"),
        ("dag { a -> b", 1, 12, "“}” is missing"),
        ("digraph {\n a -> b\n c -> ; }", 3, 7, "name should stand"),
        ("x E\ny O\n\nx z", 4, 3, "“z”"),
        ('{"format": "dagstudio",\n "version" 1}', 2, 12, "delimiter"),
    ],
)
def test_errors_have_their_place(text, line, column, words):
    with pytest.raises(FormatError, match=words) as caught:
        dagstudio.parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)


def group(prefix, count):
    return "{" + " ".join(f"{prefix}{number}" for number in range(count)) + "}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format": "dagstudio", "version": 99, "novel": 1}', "version 99"),
        ("Dear colleague, here is the model", "not a model"),
        ("dag" + "{" * 5000 + "}" * 5000, "nested"),
        ("digraph" + "{" * 5000 + "}" * 5000, "nested"),
        ('{"edges": ' + "[" * 100_000, "nested"),
        (f"{group('a', 2000)} -> {group('b', 2000)}", "100,000 edges"),
        ("dag" + group("a", 10_001), "10,000 variables"),
    ],
    ids=range(7),
)
def test_refusals(text, words):
    with pytest.raises(FormatError, match=words):
        dagstudio.parse(text)


@pytest.mark.parametrize(
    "entry", [entry for entry in formats.WRITABLE.values() if entry.signature], ids=lambda e: e.name
)
def test_mangled_files_give_a_graph_or_a_clear_error(entry):
    model = dagstudio.parse(
        'a [e,pos="0,0"] "b c" [o,pos="1,1",label=B] d [pos="2,0"] a -> "b c" [pos="1,0"] d -> a'
    )
    text, rng, read = formats.render(model, entry).decode(), random.Random(1), 0
    for _ in range(400):
        start = rng.randrange(len(text))
        filler = rng.choice(
            [
                "",
                "",
                '"',
                "{",
                "}",
                "[",
                "]",
                "\n",
                "\\",
                "1e999",
                "nan",
                ",",
                "\0",
                "<",
                "-",
                text[start // 2 : start],
            ]
        )
        with contextlib.suppress(FormatError):
            document = dagstudio.parse(text[:start] + filler + text[start + rng.randrange(4) :])
            assert (
                dagstudio.parse(formats.render(document, formats.FORMATS["dagstudio"]).decode()).graph
                == document.graph
            )
            read += 1
    assert 0 < read < 400


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from,to\n1,2\n2,3", "1 -> 2, 2 -> 3"),
        ("from,to\n0,1\n1,0", "0 -- 1"),
        ('"","from","to"\n"1","a","b"\n"2","c",NA', "a -> b"),
        (",from,to\n0,a,b\n1,b,c", "a -> b, b -> c"),
        (",from,to\nfrom,0,1\nto,0,0", "from -> to"),
        (",a,b\na,0.0,1.0\nb,0.0,0.0", "a -> b"),
        (",a,b\na,FALSE,TRUE\nb,FALSE,FALSE", "a -> b"),
        (
            'graph [ directed 1 node [ id 0 name "a" ] node [ id 1 name "b" ] edge [ source 0 target 1 ] ]',
            "a -> b",
        ),
        ("dagify(`Caf\\u00e9` ~ x)", "x -> Café"),
    ],
)
def test_graphs_as_other_tools_write_them(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.r", "a <- dagify(y ~ x)\nb <- dagify(x ~ y)", "2 diagrams"),
        ("m.csv", "from,to,strength,direction\na,b,0.9,0.5\nb,a,0.9,0.5", "not one graph"),
        ("m.csv", "0,1,0\n0,0,0\n1,0,0", "names"),
    ],
)
def test_files_that_are_not_one_graph_are_refused(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(FormatError, match=words):
        dagstudio.read(tmp_path / name)
