"""Results as words, rows and plots, for the window, the command line and the report."""
