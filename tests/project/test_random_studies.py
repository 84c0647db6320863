"""Whatever the settings, every panel, script and report gives an answer or a reason.

For a longer run, set DAGSTUDIO_MONKEY_SEEDS to a range such as 0:200.
"""

import os
import random

import pytest

from dagstudio.graph import DagStudioError
from tests.project.random_studies import assert_worded, described, jobs_about, random_study


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("DAGSTUDIO_MONKEY_SEEDS", "0:6").split(":"))))
def test_a_random_study_breaks_nothing(tmp_path, seed):
    document, answers = random_study(random.Random(seed)), []
    print(described(document))
    for job in jobs_about(document, tmp_path):
        try:
            answers.append(job())
        except DagStudioError as refusal:
            assert_worded(str(refusal))
    for rows in answers:
        if isinstance(rows, list):
            assert_worded(rows)
    assert any(answers)
