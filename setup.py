"""Finds the packages, and compiles while installing, so that no search waits for it. The rest is in pyproject.toml."""

import subprocess
import sys
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        # A failure is no reason not to install: the first search would then compile it.
        folder = Path(__file__).parent if self.editable_mode else self.build_lib
        subprocess.run([sys.executable, "-B", "-m", "dagstudio.discovery.kernels"], cwd=folder, check=False)


setup(
    packages=[*find_packages(include=["dagstudio", "dagstudio.*"]), "dagstudio.resources"],
    cmdclass={"build_py": BuildWithKernels},
)
