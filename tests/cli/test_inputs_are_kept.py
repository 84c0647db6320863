import os
import subprocess
import sys
from dataclasses import replace

import pytest

import dagstudio
from dagstudio.formats import files
from dagstudio.project import edits
from dagstudio.project.settings import DataLink
from tests.links import linked

MODEL = "dag { x [exposure] y [outcome] x <- z -> y  x -> y }"


@pytest.fixture
def folder(tmp_path):
    model = dagstudio.parse(MODEL)
    dagstudio.simulate(model, 200).to_csv(tmp_path / "trial.csv", index=False)
    study = replace(model, data=DataLink(str(tmp_path / "trial.csv")))
    dagstudio.write(study, tmp_path / "study.dagstudio")
    (tmp_path / "inner").mkdir()
    for name in ("soft.csv", "soft.html"):
        if not linked(tmp_path / name, tmp_path / "trial.csv"):
            os.link(tmp_path / "trial.csv", tmp_path / name)
    os.link(tmp_path / "trial.csv", tmp_path / "hard.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "discover trial.csv -o trial.csv",
        "discover trial.csv -o inner/../trial.csv",
        "discover soft.csv -o hard.csv",
        "simulate study.dagstudio -o trial.csv",
        "simulate study.dagstudio -o soft.csv",
        "convert study.dagstudio hard.csv",
        "convert study.dagstudio ./study.dagstudio --view moral",
        "report study.dagstudio -o soft.html",
        "report study.dagstudio trial.csv -o soft.html",
    ],
)
def test_no_command_writes_over_what_it_reads(cli, folder, command):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    status, _, errors = cli(*command.split())
    assert status == 1
    assert "never written over" in errors
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_the_api_spares_the_data_too(folder):
    with pytest.raises(dagstudio.DagStudioError, match="linked data"):
        dagstudio.write(dagstudio.read(folder / "study.dagstudio"), folder / "trial.csv")
    with pytest.raises(dagstudio.DagStudioError, match="data file"):
        dagstudio.report(dagstudio.parse(MODEL), folder / "soft.html", folder / "trial.csv")


def test_what_is_written_can_be_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2000)
    model = edits.update_variables(dagstudio.parse(MODEL), ["x"], notes="long " * 1000)
    dagstudio.write(model, tmp_path / "m.dagstudio")
    assert dagstudio.read(tmp_path / "m.dagstudio").variables["x"].notes == model.variables["x"].notes
    with pytest.raises(dagstudio.DagStudioError, match="could not be opened again"):
        dagstudio.write(model, tmp_path / "m.dot")
    assert not (tmp_path / "m.dot").exists()


RESAMPLING = """
import time, joblib
from dagstudio.stats import resampling
with resampling._pool(None) as pool:
    pool(joblib.delayed(abs)(number) for number in range(4))
    print(flush=True)
    pool(joblib.delayed(time.sleep)(600) for _ in range(4))
"""


def test_no_resampling_process_outlives_a_killed_command():
    with subprocess.Popen([sys.executable, "-c", RESAMPLING], stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        command.kill()
        assert command.communicate(timeout=60)[0] == b""  # The pipe closes only when they are all gone.


@pytest.mark.parametrize(
    ("name", "content"),
    [("d.csv", "x,y\n1,2.5\n3,4\n"), ("s.R", "g <- dagitty('dag { a -> b }')\nd <- read.csv('d.csv')\n")],
)
def test_a_diagram_replaces_only_a_diagram(name, content, tmp_path):
    model, path = dagstudio.parse(MODEL), tmp_path / name
    for _ in range(2):
        dagstudio.write(model, path)
    path.write_text(content)
    with pytest.raises(dagstudio.DagStudioError, match="never written over"):
        dagstudio.write(model, path)
    assert path.read_text("utf-8") == content
