import numpy as np
import pandas as pd
import pytest

import dagstudio


@pytest.mark.parametrize(
    ("where", "worded"),
    [
        (["a1>=-9&`b b`!='x|==y'"], "Age≥-9 and b b≠'x|==y'"),
        (["a1 > -9 | a1 == 1e1", "abs(a1) <= 9"], "(Age > -9 or Age = 1e1) and abs(Age) ≤ 9"),
    ],
)
def test_filters_are_read_out_with_the_variables_names(where, worded):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(40, 3)), columns=["x", "y", "a1"]).assign(
        **{"b b": ["x|==y", "z"] * 20}
    )
    model = dagstudio.parse('dag { x [exposure] y [outcome] a1 [label="Age"] x -> y a1 -> y }')
    assert (
        f"in the rows where {worded}."
        in dagstudio.estimate(model, data, where=where, method="regression").estimand
    )
