"""The window. Only this package uses Qt widgets."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide hooks every import, and reads each module's source to see if it asks for a `__feature__`. None of ours does.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
