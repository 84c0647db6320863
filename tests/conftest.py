import os
import sys

import pytest
from hypothesis import settings

import dagstudio
from dagstudio.cli import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The tests already run side by side, on small matrices.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command in a scratch folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["dagstudio", *map(str, arguments)])
        return (main(), *capsys.readouterr())

    return run


@pytest.fixture
def model_file(tmp_path):
    def write(text, name="model.dagitty"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def example():
    from dagstudio.ui.files import examples

    return lambda name: dagstudio.read(next(path for path in examples() if path.stem[3:] == name))
