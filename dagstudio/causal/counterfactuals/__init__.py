"""Probabilities that compare or nest worlds, and whether the observed distribution determines them."""
