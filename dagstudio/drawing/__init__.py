"""Geometry and appearance. The canvas and every picture format draw the same marks."""
