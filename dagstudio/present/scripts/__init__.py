"""R and Python scripts that repeat an analysis."""
