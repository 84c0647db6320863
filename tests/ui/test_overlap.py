import numpy as np
import pandas as pd
import pytest

from dagstudio.present.spotlight import Tone


@pytest.mark.parametrize(
    ("link", "population"),
    [("Leave these rows out", "lymph nodes ≠ 0"), ("Use overlap weights", "could have had either")],
)
def test_one_click_mends_a_failure_of_overlap_and_can_be_undone(user, tmp_path, link, population):
    rng = np.random.default_rng(0)
    nodes = rng.poisson(1, 600)
    x = (nodes > 0) * rng.integers(0, 2, 600)
    pd.DataFrame({"lymph nodes": nodes, "x": x, "y": x + nodes + rng.normal(size=600)}).to_csv(
        tmp_path / "d.csv", index=False
    )
    user.load('x [e] y [o] "lymph nodes" [adjusted] x -> y  x <- "lymph nodes" -> y')
    user.drop(tmp_path / "d.csv")
    user.row("600 rows")
    user.task("Estimate")
    user.act("rows with lymph nodes = 0 has x = 1", link)
    place = user.row(population)
    assert user.list.rows[place].tone is Tone.GOOD
    user.click((20, 20))
    user.press("Ctrl+Z")
    user.row("No overlap")
    assert user.list.rows[0].tone is Tone.WARNING
