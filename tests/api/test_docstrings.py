import doctest
import inspect

import pytest

import dagstudio


@pytest.mark.parametrize("name", dagstudio.__all__)
def test_every_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    value = getattr(dagstudio, name)
    text = inspect.cleandoc(value.__doc__ or "")
    example = doctest.DocTestParser().get_doctest(text, {"dagstudio": dagstudio}, name, None, 0)
    assert example.examples, f"{name} has no example"
    assert doctest.DocTestRunner().run(example).failed == 0
    if inspect.isfunction(value):
        described = text.partition("Args:")[2].partition("\n\n")[0]
        assert [one for one in inspect.signature(value).parameters if one not in described] == []
