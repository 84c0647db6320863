"""The docks around the canvas, one task each."""
