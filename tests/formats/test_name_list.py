import pytest

from dagstudio.formats.name_list import names_in_list


@pytest.mark.parametrize(
    "text",
    [
        "Age\nBlood pressure\nIncome (net, weekly)",
        "Age\r\n\r\nBlood  pressure\r\nIncome (net, weekly)\r\nAge\r\n",
        "Age\tBlood pressure\tIncome (net, weekly)\n",
        "Age, Blood pressure, and Income (net, weekly)",
        '"Age"; "Blood pressure"; "Income (net, weekly)"',
        'c("Age", "Blood pressure",\n  "Income (net, weekly)")',
        "['Age', 'Blood pressure', 'Income (net, weekly)']",
        "Age + Blood pressure + Income (net, weekly)",
        "• Age\n• Blood pressure\n• Income (net, weekly)",
        "1. Age,\n2. Blood pressure,\n3. Income (net, weekly)",
    ],
)
def test_a_list_as_people_copy_it(text):
    assert names_in_list(text) == ["Age", "Blood pressure", "Income (net, weekly)"]


@pytest.mark.parametrize(
    "text", ["", "a -> b", "from,to\na,b", "a\tb\n1\t2", "dag { a b }", "a [exposure]", "y ~ x", "word " * 99]
)
def test_other_text_is_no_list(text):
    assert names_in_list(text) == []
