"""What a graph implies: separation, paths, adjustment and identification."""
