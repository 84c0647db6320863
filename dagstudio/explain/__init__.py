"""Results turned into words, for the window, the command line and the report. Free of Qt."""
