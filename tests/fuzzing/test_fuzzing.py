"""Short seeded runs of the fuzzers. `python -m tests.fuzzing` runs them for longer, and watches the time."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

import dagstudio
from dagstudio.graph import DagStudioError, FormatError
from tests.fuzzing.mutations import mutated, mutated_json
from tests.fuzzing.probes import PROBES
from tests.fuzzing.samples import SAMPLES
from tests.fuzzing.targets import TARGETS
from tests.project.consistency import reopened


@pytest.mark.parametrize("reader", TARGETS)
def test_a_spoilt_input_gives_a_result_or_a_refusal(reader):
    rng, samples, accepted = random.Random(0), SAMPLES[reader], 0
    mutate = mutated_json if reader in ("project", "notebook") else mutated
    for _ in range(20 if reader in ("label", "markdown") else 60):
        with suppress(DagStudioError):
            TARGETS[reader](mutate(rng.choice(samples), samples, rng))
            accepted += 1
    assert accepted, "no input got past the first check"


@pytest.mark.parametrize("reader", PROBES)
def test_a_costly_input_gives_a_result_or_a_refusal(reader):
    for name, probe in PROBES[reader].items():
        if (
            not name.endswith("that doubles") or reader == "expression"
        ):  # In a script, those are slow to refuse.
            with suppress(DagStudioError):
                TARGETS[reader](probe(70))


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("model.R", f's <- "{"a" * 200_000}"\n' + "print(s)\n" * 400),
        ("model.R", "v <- " * 400 + f'"{"a" * 200_000}"'),
        ("model.py", "v = " * 400 + f'"{"a" * 200_000}"'),
    ],
    ids=["used again", "named again", "named again in Python"],
)
def test_a_long_text_counts_towards_the_limit_each_time(name, script):
    with pytest.raises(FormatError, match="more text than a model may have"):
        dagstudio.parse(script, Path(name))


def test_half_a_character_does_not_stop_a_project_from_being_saved():
    content = json.loads(SAMPLES["project"][1]) | {"notes": "a\ud83d \\ud83d 😀"}
    assert reopened(dagstudio.parse(json.dumps(content))).notes == "a\ufffd \\ud83d 😀"


def test_half_a_character_does_not_stop_a_script_s_diagram_from_being_saved():
    document = dagstudio.parse("""g = 'digraph { a [label="A\\ud83d"] a -> b }'""", Path("model.py"))
    assert reopened(document).labels == {"a": "A\ufffd"}


def test_a_simulation_with_an_edge_from_nowhere_is_refused():
    model = {"equations": [{"name": "a"}], "coefficients": [["b", "->", "a", 1]]}
    content = json.loads(SAMPLES["project"][1]) | {"simulation": {"model": model}}
    with pytest.raises(FormatError, match="no equation for “b”"):
        dagstudio.parse(json.dumps(content))


def test_a_long_label_is_not_copied_to_any_number_of_links():
    with pytest.raises(FormatError, match="copies to many links"):
        dagstudio.parse(PROBES["mermaid"]["a label on many"](10_000))


def test_front_matter_may_have_spaces_after_its_dashes():
    text = "--- \ntitle: t \n--- \nflowchart LR \na --> b "
    assert dagstudio.parse(text, Path("model.mmd")).graph.nodes == ("a", "b")
