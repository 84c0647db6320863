"""A module for each search. Any `Search` that one defines becomes a row of `discovery.table`."""
