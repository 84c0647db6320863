"""Effects on the time to an event."""
