import dagstudio

DRAWN = "x [exposure] y [outcome] c [adjusted] {x y} <- c; i -> x -> y"


def test_a_threat_follows_the_adjusted_set_and_the_method_follows_the_test(user, tmp_path):
    truth = dagstudio.parse(f"dag {{ {DRAWN}; i -> y [beta=0.6] }}")
    dagstudio.simulate(truth, 1000).to_csv(tmp_path / "d.csv", index=False)
    user.load(f"dag {{ {DRAWN} }}")
    user.drop(tmp_path / "d.csv")
    user.task("Check")
    user.row("The dependence detected threatens the current set (c).")
    user.row("Each test correlates ranks")
    user.point("c")
    user.press("A")
    user.row("threatens the recommended set (c).")
    user.menu("Study", "Test for Check", "Partial correlation")
    user.row("straight line")
