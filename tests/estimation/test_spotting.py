import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.api.loading import load
from dagstudio.estimation.survival.spotting import unheeded_time

RNG = np.random.default_rng(0)
FLAG, OTHER = RNG.integers(0, 2, (2, 200))
NUMBER = RNG.exponential(30, 200).round(1)
START = pd.date_range("2010", periods=200)


def spotted(outcome, **columns):
    found = unheeded_time(load(pd.DataFrame(columns)), outcome, frozenset())
    return found and (found.time, found.entry, found.status, found.is_clear)


@pytest.mark.parametrize(
    "time", ["time", "futime", "dtime", "survTime", "OS_MONTHS", "follow_up_days", "days_to_death"]
)
def test_an_event_and_its_time_are_found_from_either(time):
    columns = {time: NUMBER, "status": FLAG, "marital_status": OTHER, "age_years": NUMBER + 20}
    assert spotted("status", **columns) == spotted(time, **columns) == (time, None, "status", True)


@pytest.mark.parametrize(
    "name",
    [
        "smokeyrs",
        "years_of_education",
        "reaction_time",
        "times_married",
        "income",
        "year",
        "death_score_24_months",
    ],
)
def test_other_numbers_are_passed_over(name):
    assert spotted("death", death=FLAG, **{name: NUMBER}) is None
    assert spotted(name, death=FLAG, **{name: NUMBER}) is None


def test_each_event_gets_its_own_time():
    columns = {"rtime": NUMBER, "recur": FLAG, "dtime": NUMBER + 1, "death": OTHER}
    assert [spotted(name, **columns)[0] for name in ("recur", "death")] == ["rtime", "dtime"]


def test_dates_of_entry_and_exit():
    dates = {
        "birth_date": START - pd.Timedelta(days=9000),
        "enrolled": START,
        "last_seen": START + pd.to_timedelta(NUMBER, "D"),
    }
    assert spotted("died", died=FLAG, **dates) == ("last_seen", "enrolled", "died", True)
    assert spotted("voted", voted=FLAG, **dates) is None


def test_a_time_as_outcome_is_refused_and_an_event_loses_its_tick():
    frame = pd.DataFrame({"x": OTHER, "death": FLAG, "time": NUMBER})
    time, event = (dagstudio.parse(f"x [e] {name} [o] x -> {name}") for name in ("time", "death"))
    with pytest.raises(dagstudio.DagStudioError, match="ignores censoring"):
        dagstudio.estimate(time, frame)
    assert "ignores censoring" in dagstudio.estimate(event, frame).warnings[0]
    for model in (time, event):
        assert not dagstudio.estimate(model, frame, untimed=True).warnings


def test_a_time_belongs_to_the_column_that_is_named_as_an_event():
    assert spotted("sex", sex=OTHER, status=FLAG, time=NUMBER) is None


@pytest.mark.parametrize(("outcome", "other"), [("death", "dtime"), ("dtime", "death")])
def test_drawing_the_time_or_the_status_as_a_confounder_does_not_hide_it(outcome, other):
    frame = pd.DataFrame({"x": OTHER, "death": FLAG, "dtime": NUMBER * (3 - 2 * FLAG) + 1, "z": NUMBER})
    assert unheeded_time(load(frame), outcome, frozenset([other, "z"])).time == "dtime"
    model = dagstudio.parse(f"x [e] {outcome} [o] x -> {outcome} {other} -> {{x {outcome}}}")
    with pytest.raises(dagstudio.DagStudioError, match=other):
        dagstudio.estimate(model, frame, time="dtime", status="death" if outcome == "dtime" else None)
