"""Reading tables as people have them, and the kinds of their columns."""
