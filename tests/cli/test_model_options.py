import sys

import pytest

from dagstudio.cli import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["dagstudio", *arguments])
        return main(), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "command",
    ["analyze", "convert -", "simulate", "check", "estimate", "report -o r.html", "code --for dagitty"],
)
def test_every_command_names_the_diagrams_and_takes_one(run, tmp_path, command):
    (tmp_path / "m.R").write_text("one <- dagify(b ~ a)\ntwo <- dagitty('dag { a -> }')")
    name, *options = command.split()
    status, _, said = run(name, "m.R", *options)
    assert status == 1 and "1. one" in said and "2. two" in said
    assert "m.R, line 2" in run(name, "m.R", *options, "--diagram", "two")[2]


def test_warnings_go_to_standard_error(run, tmp_path):
    (tmp_path / "m.csv").write_text(",a,b\na,0,1\nb,0,0\n")
    status, written, said = run("convert", "m.csv", "-")
    assert status == 0 and "a -> b" in written and "--transpose" in said
    assert "b -> a" in run("convert", "m.csv", "-", "--transpose")[1]
