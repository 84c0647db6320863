"""Letting the data propose edges."""
