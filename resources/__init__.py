"""Files that ship with DAG Studio: examples, icons and help."""
