"""Finding the diagrams in scripts, Markdown and notebooks. Code is parsed, and never run."""
