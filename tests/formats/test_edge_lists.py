import pytest

from dagstudio.graph import FormatError
from tests.formats.test_scripts import edges, read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from,arrow,to\na,->,b\nb,<->,c\nc,<-,d", "a -> b, b <-> c, d -> c"),
        ("from,to,edge_type\na,b,Directed\nb,c,Bidirected", "a -> b, b <-> c"),
        ("from,to,type,link\na,b,biological,→\nb,c,social,↔", "a -> b, b <-> c"),
        ("from,to,bidirected\na,b,FALSE\nb,c,TRUE", "a -> b, b <-> c"),
        ("source,target,directed\na,b,1\nb,c,0", "a -> b, b -- c"),
        ("From;To;Direction\na;b;+\nb;c;-", "a -> b, b -> c"),
        ("from,to,note\na,b,trial\nb,c,--\nc,d,cohort", "a -> b, b -> c, c -> d"),
        ("from,to,note\na,b,trial\nb,c,--", "a -> b, b -> c"),
    ],
)
def test_the_kind_of_edge_is_found_under_any_header(text, expected):
    assert edges(read("a.csv", text)[0]) == expected


def test_an_unknown_kind_among_known_ones_is_refused():
    with pytest.raises(FormatError, match="“bidrected” is not a kind"):
        read("a.csv", "from,to,relation\na,b,directed\nb,c,bidrected")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("child,parent\nsbp,age;bmi\nbmi,age", "“age;bmi” was read as one variable"),
        ("from,to,Include\na,b,yes\nb,c,No", "although “Include” is “No”"),
    ],
)
def test_doubtful_rows_are_named(text, warning):
    assert warning in read("a.csv", text)[1]


def test_a_comma_may_be_part_of_a_name():
    assert not read("a.csv", 'from,to\n"Age, years",bmi')[1]
