"""Tables with a row in each module of a package, so that adding a row is writing one module."""

import pkgutil
from importlib import import_module
from typing import Protocol, TypeVar


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def place(self) -> int: ...


Row = TypeVar("Row", bound=Named)


def rows_in(package: str, kind: type[Row]) -> dict[str, Row]:
    """Every module-level value of this kind, by name and in the order of menus."""
    rows: dict[str, Row] = {}
    for module in pkgutil.iter_modules(import_module(package).__path__):
        for value in vars(import_module(f"{package}.{module.name}")).values():
            if isinstance(value, kind) and rows.setdefault(value.name, value) is not value:
                raise TypeError(f"Two rows of {package} are named “{value.name}”.")
    return dict(sorted(rows.items(), key=lambda item: (item[1].place, item[0])))
