"""Random use of the whole window.

For a longer run, set DAGSTUDIO_MONKEY_SEEDS to a range such as 0:200, and DAGSTUDIO_MONKEY_STEPS.
A seed repeats its run under the same PYTHONHASHSEED.
"""

import os
import random

import pytest

import dagstudio
from dagstudio.present.actions import MenuItem
from dagstudio.ui.files import examples
from dagstudio.ui.window import MainWindow
from tests.ui.monkey.background import Background
from tests.ui.monkey.run import Monkey
from tests.ui.user import User

SEEDS = range(*map(int, os.environ.get("DAGSTUDIO_MONKEY_SEEDS", "0:2").split(":")))
STEPS = int(os.environ.get("DAGSTUDIO_MONKEY_STEPS", 120))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_breaks_and_loses_nothing(qtbot, monkeypatch, tmp_path, caplog, seed):
    monkeypatch.setattr(random, "randint", random.Random(seed).randint)  # for the exercises
    background = Background(monkeypatch, seconds=1)
    user = User(qtbot, MainWindow())
    monkey = Monkey(user, background, tmp_path, seed)
    choices = [path for path in examples() if seed % 3 or "nsw" in path.name or "bounds" in path.name]
    user.load(dagstudio.read(monkey.rng.choice(choices)))
    start = user.session.document
    try:
        with qtbot.captureExceptions() as exceptions:
            if seed % 4 and start.source is None:
                user.window.menus.actions["simulate"].trigger()
            user.window.show_task(monkey.rng.choice(["Estimate", "Discover", *user.window.tasks.titles]))
            if start.data and seed % 2:
                user.window.menus.actions["prepare_data"].trigger()
            for step in range(1, STEPS + 1):
                monkey.step()
                if step % 15 == 0:
                    monkey.check_at_rest(thoroughly=step == STEPS)
                if exceptions:
                    raise exceptions[0][1]
            monkey.check_undoing(start)
            monkey.check_at_rest()
        if exceptions:
            raise exceptions[0][1]
    finally:
        print(*monkey.log[-25:], sep="\n")
        print(f"{step} steps, {background.delivered} replies, {monkey.interruptions} interruptions")
    assert not [record for record in caplog.records if record.exc_info]


def test_every_item_that_a_row_can_choose_is_a_command(user):
    assert set(MenuItem) <= set(user.window.menus.commands)
