"""Effects from data, by the strategy that the graph justifies."""
