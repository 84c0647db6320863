"""Tables with a row in each module of a package, so that adding a row is writing one module."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import TypeVar

Row = TypeVar("Row")


def rows_in(package: str, kind: type[Row]) -> Iterator[Row]:
    """Every module-level value of this kind. One that several modules import comes more than once."""
    for module in pkgutil.iter_modules(import_module(package).__path__):
        values = vars(import_module(f"{package}.{module.name}")).values()
        yield from (value for value in values if isinstance(value, kind))
