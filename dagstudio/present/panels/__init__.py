"""The rows of each panel."""
