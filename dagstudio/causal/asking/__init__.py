"""Any question of probability, asked of a diagram and of the distributions at hand."""
