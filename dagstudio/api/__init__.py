"""The functions behind `import dagstudio` and the command line."""
