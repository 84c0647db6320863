import pytest

from dagstudio.causal.asking.query import Event, Query, Rung, read_query
from dagstudio.graph import DagStudioError, Graph


def test_actions_conditions_and_worlds_are_told_apart():
    assert read_query("P(y,w | z=a, do(x=-1), do(v))") == Query(
        (Event("y"), Event("w")), (Event("x", "-1"), Event("v")), (Event("z", "a"),)
    )
    inner = Event("m", world=(Event("x", "0"),))
    assert read_query("P(y[x=1, m[x=0]])") == Query((Event("y", world=(Event("x", "1"), inner)),))


@pytest.mark.parametrize(
    "name", ["do", "P", "Blood pressure", 'a "b" (c), d|e', "年齢", "do(x)", "1.5", "“a”"]
)
def test_any_name_reads_back(name):
    query = Query((Event(name, name, (Event("x", name),)),), given=(Event(name),))
    assert read_query(str(query)) == query


@pytest.mark.parametrize(
    ("text", "rung"),
    [
        ("P(y | x)", Rung.SEEING),
        ("P(y | do(x), z)", Rung.DOING),
        ("P(y[x=1] | z[x=1])", Rung.DOING),
        ("P(y[x=1] | z)", Rung.IMAGINING),
        ("P(y[x=0] | x=1)", Rung.IMAGINING),
        ("P(y[x=1, m[x=0]])", Rung.IMAGINING),
    ],
)
def test_rungs(text, rung):
    assert read_query(text).rung == rung


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (" ", "is empty"),
        ("y | x", "starts with P"),
        ("P(y | do(x)", "bracket is not closed"),
        ("P(y | x | z)", "one bar"),
        ("P(x y)", "commas"),
        ("P(a+b)", "quotation marks"),
        ("P(y_x)", "as in y"),
        ("P(y > 1)", "variable itself"),
        ("P(y | do(x=1)) - P(y | do(x=0))", "one probability at a time"),
        ("P(y | Y)", "stands twice"),
        ('P("y)', "not closed"),
        ("P(do(x))", "after the bar"),
        ("P(y | do(x), x)", "stands twice"),
        ("P(y[x=0, x=1])", "set twice"),
        ("P(y[m[x=0]=1])", "both to a value"),
        ("P(" + "y[" * 3000 + "x" + "]" * 3000 + ")", "nested"),
        ("P(" + "y," * 600 + "x)", "500 variables"),
        ("P(" + "y" * 30_000 + ")", "characters at most"),
        ("P(yy)", "Did you mean “y”"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(text, complaint):
    with pytest.raises(DagStudioError, match=complaint):
        read_query(text, Graph.of(["x", "y"]))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("p( y ∣ Do(X) )", "P(Y | do(x))"),
        ("E[Y | do(x == 1.0)]", "P(Y | do(x=1))"),
        ("P(Y_{x=0} | x=10)", "P(Y[x=0] | x=10)"),
        ("P(Y(x=a) | x=a')", """P(Y[x=a] | x="a'")"""),
        ("P(blood pressure | do(dose/day), Y)", 'P("Blood pressure" | do("dose/day"), Y)'),
    ],
)
def test_other_usual_spellings_are_read(typed, meant):
    assert str(read_query(typed, Graph.of(["x", "Y", "Blood pressure", "dose/day"]))) == meant
