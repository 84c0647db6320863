"""Symbolic links, which Windows lets only administrators and developers make."""

from contextlib import suppress


def linked(link, target):
    """Whether the link could be made."""
    with suppress(OSError):
        link.symlink_to(target, target.is_dir())
    return link.is_symlink()
