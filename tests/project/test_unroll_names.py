import dagstudio
from dagstudio.project.unroll import unroll


def test_a_copy_never_takes_the_name_of_a_drawn_variable():
    document = dagstudio.parse("dag { a_2 [exposure] a [outcome] a_2 -> a }")
    roles = unroll(document, 2, ()).graph.roles
    assert (roles.exposures, roles.outcomes) == ({"a_2_t1"}, {"a_t2"})
