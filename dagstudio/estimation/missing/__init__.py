"""Estimates from rows with gaps: by imputation, by weights, or both, as the diagram allows."""
