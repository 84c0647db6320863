"""Direct and indirect effects through chosen mediators: their plan, their estimators and their result."""
