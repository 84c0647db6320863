"""The order search: its compiled moves, the scores that it runs over, and its restarts."""
