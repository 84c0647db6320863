"""Python that repeats any estimate by calling DAG Studio. The whole question goes in, so no setting can be left out."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pprint import pformat

from dagstudio.analysis import Analysis
from dagstudio.formats import dagstudio as project_file
from dagstudio.present.scripts.recipe import comment
from dagstudio.project import Document
from dagstudio.project.diagram import Diagram, EdgeInfo
from dagstudio.project.settings import DataLink, Preparation, revised
from dagstudio.tables.table import Table


def _link(table: Table) -> DataLink:
    derived = tuple((step.name, step.expression) for step in table.steps if step.name)
    filters = tuple(step.expression for step in table.steps if not step.name)
    # Two categories are binary, however many the file had before it was filtered.
    kinds = tuple(
        (name, "categorical" if column.declared == "binary" else column.declared)
        for name, column in table.columns.items()
        if column.declared
    )
    return DataLink(table.path or "data.csv", "", table.reading, kinds, Preparation(derived, filters))


def _study(analysis: Analysis) -> Document:
    """The open diagram and question with their data, less notes and looks."""
    document, dataset = analysis.document, analysis.dataset
    variables = {}
    for name in document.nodes:
        variable, columns = document.variables[name], dataset.measures.get(name, ())
        by_name = variable.columns is None and columns == (name,)
        variables[name] = revised(
            variable, notes="", group="", colour="", shape="", columns=None if by_name else columns
        )
    graph = document.diagram.graph
    diagram = Diagram(
        graph=graph, positions=dict.fromkeys(graph.nodes), edges=dict.fromkeys(graph.edges, EdgeInfo())
    )
    question = revised(document.question, kept=()).renamed(lambda name: name if name in variables else None)
    study = Document(variables, (diagram,), (question,), simulation=analysis.simulation)
    return study if analysis.simulation else replace(study, data=_link(dataset.table))


def call(analysis: Analysis, estimate: float | None) -> Iterator[str]:
    study = json.loads(project_file.write(_study(analysis)))
    yield "\n" + comment(
        "This repeats the estimate that DAG Studio shows, with the same preparation, settings and seed."
    )
    yield "import json\nimport dagstudio\n"
    yield f"study = {pformat(study, width=110, compact=True, sort_dicts=False)}"
    yield "result = dagstudio.estimate(dagstudio.parse(json.dumps(study)))"
    if estimate is None:
        yield "print(result)"
        return
    yield f'print("The estimate:", result.estimate, result.ci)  # DAG Studio: {estimate:.7g}'
    yield f"if not np.isclose(result.estimate, {estimate:.7g}, 1e-4):"
    yield '    print("This differs from the estimate shown. Check the data, and the version of DAG Studio.")'
