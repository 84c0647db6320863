"""The graph as a structural causal model."""
