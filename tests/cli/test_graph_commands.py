import json
import subprocess
import sys
from itertools import pairwise

import pytest

import dagstudio
from dagstudio.api.graph_results import KEYS

MODEL = "dag { x [e] y [o] z [a] x <- z -> y x -> m -> y }"


def test_analyze_prints_words_or_json(cli, model_file):
    path = model_file(MODEL)
    assert "Unbiased: adjusting for z" in cli("analyze", path)[1]
    assert cli("analyze", path, "--only", ",".join(KEYS))[0] == 0
    result = json.loads(cli("analyze", path, "--json")[1])
    assert (result["valid"], result["minimal_sets"], result["truncated"]) == (True, [["z"]], [])
    assert list(result) == [*KEYS, "truncated"]


def test_role_options_replace_the_files(cli, model_file):
    path = model_file(MODEL)
    assert "m is a mediator" in cli("analyze", path, "--adjust", "m")[1]
    assert "x ← z → y is open" in cli("analyze", path, "--adjust")[1]
    assert "effect of z on y" in cli("analyze", path, "--exposure", "z")[1]


def test_exponentially_many_sets_and_paths_are_cut_at_the_limit(cli, model_file):
    doors = " ".join(f"x <- a{n} <- b{n} -> y  x -> m{n} -> n{n} -> y" for n in range(25))
    layers = " ".join(f"{{p{a} q{a}}} -> {{p{b} q{b}}}" for a, b in pairwise(range(30)))
    path = model_file(f"x [e] y [o] {doors} {layers} p0 -> x p29 -> y")
    result = json.loads(cli("analyze", path, "--json", "--limit", "3")[1])
    assert {"paths", "minimal_sets", "frontdoor_sets", "implications"} <= set(result["truncated"])
    assert len(result["minimal_sets"]) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["analyze", "model.dagitty", "--adjust", "Z"], "Did you mean “z”"),
        (["analyze", "model.dagitty", "--only", "sets"], "no key “sets”"),
        (["analyze", "missing.dot"], "missing.dot"),
        (["convert", "model.dagitty", "out.xyz"], "out.xyz"),
        (["convert", "model.dagitty", "no/folder.dot"], "could not be written"),
        (["analyse", "model.dagitty"], "Did you mean “analyze”"),
    ],
)
def test_bad_input_is_named(cli, model_file, arguments, words):
    model_file(MODEL)
    status, _, errors = cli(*arguments)
    assert status == 1
    assert words in errors


def test_pictures_need_no_display_and_the_editor_says_it_does(model_file, monkeypatch, tmp_path):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    command = [sys.executable, "-m", "dagstudio"]
    subprocess.run([*command, "convert", model_file(MODEL), tmp_path / "m.png"], check=True)
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")
    if sys.platform == "linux":
        assert "needs a display" in subprocess.run(command, capture_output=True, text=True, timeout=60).stderr


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "import dagstudio; dagstudio.analyze(dagstudio.parse('a -> b')).implications",
            {"PySide6", "pandas"},
        ),
        ("import dagstudio.ui.application", {"pandas", "scipy", "pyqtgraph", "networkx"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(code, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(loaded.split())


def test_saved_pins_count_unless_an_option_overrules_them():
    model = dagstudio.parse("dag { x [exposure] y [outcome] p [pin=out] x <- p -> q -> r -> y x -> y }")
    assert dagstudio.analyze(model).minimal_sets == [["q"], ["r"]]
    assert dagstudio.analyze(model, exclude="r").minimal_sets == [["q"]]
    assert dagstudio.analyze(model, include="p").minimal_sets == [["p"]]
