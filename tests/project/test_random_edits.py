"""Any series of edits leaves a document that holds together, and that opens as it was saved."""

import random
from contextlib import suppress

import pytest

import dagstudio
from dagstudio.graph import DagStudioError
from dagstudio.project import Document, edits, indicators
from tests.project.consistency import assert_consistent, reopened
from tests.project.random_edits import random_edit


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_keep_a_document_whole(seed):
    rng, past = random.Random(seed), [Document()]
    for _ in range(150):
        name, edit = random_edit(past[-1], rng, rng.choice(past))
        print(name)
        with suppress(DagStudioError):
            past.append(edit())
        assert_consistent(past[-1])
        reopened(past[-1])
    assert len(past) > 75


def test_a_variable_merged_with_its_indicator_is_an_ordinary_one():
    document = indicators.draw(dagstudio.parse("a -> b"), ["a"])
    assert not edits.renamed(document, {"a recorded": "a"}).graph.indicators


def test_merging_leaves_no_arrow_both_required_and_forbidden():
    document = edits.toggle_knowledge(dagstudio.parse("a -> b; c"), [("a", "b")], "required")
    document = edits.toggle_knowledge(document, [("c", "b"), ("b", "c")], "forbidden")
    discovery = edits.renamed(document, {"c": "a"}).discovery
    assert (discovery.required, discovery.forbidden) == ((("a", "b"),), (("b", "a"),))
