"""A module for each estimator. Any `Estimator` that one defines becomes a row of `estimation.table`."""
