"""The manual's pictures. Each module works through a page's example in the real window, with real events."""
