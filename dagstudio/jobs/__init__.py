"""Work that would hold up the window runs in another process."""
