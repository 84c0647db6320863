"""lavaan models that an R script keeps in pieces."""

import pytest

from dagstudio.graph import FormatError
from tests.formats.test_scripts import edges, read

FRAILTY = "age -> falls, frail -> falls, frail -> gait, frail -> grip"


@pytest.mark.parametrize(
    "use", ["", "sem(m, d)", "sem(paste(m, collapse = '\\n'), d)", "m <- paste(m, collapse = ';')"]
)
@pytest.mark.parametrize(
    "vector",
    [
        'c("frail =~ grip + gait",\n "falls ~ frail + age")',
        'c("# paths", "falls ~ frail", "falls ~ age", "frail =~ grip + gait")',
    ],
)
def test_a_vector_of_formulas_is_one_model(vector, use):
    assert edges(read("a.R", f"m <- {vector}\n{use}")[0]) == FRAILTY


def test_plain_regressions_are_a_model_only_where_there_is_no_other():
    paths = 'paths <- c("bmi ~ diet", "sbp ~ bmi")\n'
    assert edges(read("a.R", paths)[0]) == "bmi -> sbp, diet -> bmi"
    assert edges(read("a.R", paths + "g <- dagify(b ~ a)")[0]) == "a -> b"
    with pytest.raises(FormatError, match="No diagram"):
        read("a.R", 'nested <- c("sbp ~ bmi", "sbp ~ bmi + age")')


def test_named_models_stay_apart():
    script = 'models <- c(short = "f =~ a + b", long = "f =~ a + b + c")'
    assert edges(read("a.R", script, diagram="1")[0]) == "f -> a, f -> b"


def test_a_model_joined_in_the_call_answers_to_its_fit():
    script = 'm <- "frail =~ grip + gait"\ns <- "falls ~ frail + age"\nfit <- sem(c(m, s), d)'
    assert edges(read("a.R", script, diagram="fit")[0]) == FRAILTY


@pytest.mark.parametrize(
    "script",
    [
        'm <- "f =~ a + b"\nm[2] <- "y ~ f"',
        'g <- dagify(y ~ x + z) %>%\n dag_label(labels = words) %>% adjust_for("z")',
    ],
)
def test_a_change_that_is_not_followed_is_named(script):
    assert "line 2" in read("a.R", script)[1]


def test_a_path_fixed_to_zero_in_every_group_is_left_out():
    assert edges(read("a.lav", "y ~ c(0, 0)*a + c(0, NA)*b")[0]) == "b -> y"
