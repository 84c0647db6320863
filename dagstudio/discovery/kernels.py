"""All the compiled code. `python -m dagstudio.discovery.kernels` stores it, as installing does."""

from typing import Any

from dagstudio.discovery.order.moves import MOVES
from dagstudio.stats.compiled import Kernel
from dagstudio.stats.counting import COUNTING

KERNELS: tuple[Kernel[Any], ...] = (MOVES, COUNTING)


def load_all() -> None:
    for kernel in KERNELS:
        kernel.load()


if __name__ == "__main__":
    load_all()
