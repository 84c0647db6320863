"""Bounds on an effect that is not identified, and on the probabilities of causation."""
