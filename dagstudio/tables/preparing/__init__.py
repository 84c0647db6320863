"""Derived columns and row filters. An expression is parsed, checked against a table, and then evaluated."""
