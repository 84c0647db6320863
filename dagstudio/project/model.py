"""The document: a project's variables, its diagrams, its questions and the source of its data."""

from collections.abc import KeysView, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module

from dagstudio.graph import Edge, Graph, Indicator, Roles
from dagstudio.project.assignment import Assignment
from dagstudio.project.diagram import Diagram, EdgeInfo
from dagstudio.project.point import Point
from dagstudio.project.question import StudyQuestion
from dagstudio.project.report_sections import Section
from dagstudio.project.settings import DataLink, Discovery, FigureSettings, Simulation, TestName, revised
from dagstudio.project.variable import Variable


@dataclass(frozen=True)
class Document:
    """Everything that a user has made. It never changes: an edit returns a new one.

    Get one from `read` or `parse`. One of its diagrams and one of its questions are open, and every
    function works on those unless it is given `diagram` or `question`.

    Attributes:
        graph: The open diagram's `nodes` and `edges`, with its `roles` under the open question.
        variables: What is known of each variable, by name. They are shared by all the diagrams.
        diagrams: The versions of the diagram.
        questions: The questions, each with its exposure, outcome, adjusted set, settings and kept results.

    Example:
        >>> model = dagstudio.parse("dag { tea [exposure] sleep [outcome] tea -> sleep }")
        >>> model.graph.nodes
        ('sleep', 'tea')
        >>> set(model.graph.roles.exposures)
        {'tea'}
    """

    variables: Mapping[str, Variable] = field(default_factory=dict)
    diagrams: tuple[Diagram, ...] = (Diagram(),)
    questions: tuple[StudyQuestion, ...] = (StudyQuestion(),)
    open_diagram: int = 0
    open_question: int = 0
    title: str = ""
    notes: str = ""
    lesson: str = ""  # for whoever opens an example, and so not for its report
    exercise: Assignment | None = None  # The window opens such a file as that exercise.
    tier_names: Mapping[int, str] = field(default_factory=dict)
    data: DataLink | None = None
    simulation: Simulation | None = None  # used in place of `data` while it is there
    test: TestName | None = None
    discovery: Discovery = field(default_factory=Discovery)
    figure: FigureSettings = field(default_factory=FigureSettings)
    report_omits: tuple[Section, ...] = ()

    @staticmethod
    def of(graph: Graph) -> "Document":
        roles = graph.roles
        diagram = Diagram(
            graph=graph.with_roles(Roles(latent=roles.latent, selected=roles.selected)).with_indicators(()),
            positions=dict.fromkeys(graph.nodes),
            edges=dict.fromkeys(graph.edges, EdgeInfo()),
        )
        question = StudyQuestion(
            exposures=tuple(sorted(roles.exposures)),
            outcomes=tuple(sorted(roles.outcomes)),
            adjusted=tuple(sorted(roles.adjusted)),
        )
        variables = dict.fromkeys(graph.nodes, Variable())
        variables.update({name: Variable(indicates=variable) for name, variable in graph.indicators})
        return Document(variables, (diagram,), (question,))

    @property
    def diagram(self) -> Diagram:
        return self.diagrams[self.open_diagram]

    @property
    def question(self) -> StudyQuestion:
        return self.questions[self.open_question]

    @property
    def source(self) -> Simulation | DataLink | None:
        return self.simulation or self.data

    @property
    def nodes(self) -> KeysView[str]:
        """The variables in the open diagram."""
        return self.diagram.positions.keys()

    @property
    def edges(self) -> Mapping[Edge, EdgeInfo]:
        return self.diagram.edges

    @cached_property
    def graph(self) -> Graph:
        drawn, question = self.diagram.graph, self.question
        roles = drawn.roles._replace(
            exposures=self.among_nodes(question.exposures),
            outcomes=self.among_nodes(question.outcomes),
            adjusted=self.among_nodes(question.adjusted),
        )
        graph = drawn.with_roles(roles)
        indicators = [Indicator(name, one.indicates) for name, one in self.variables.items() if one.indicates]
        return graph.with_indicators(indicators) if indicators else graph

    def among_nodes(self, names: tuple[str, ...]) -> frozenset[str]:
        return frozenset(self.nodes & names)

    def position(self, name: str) -> Point:
        return self.diagram.positions[name] or Point(0, 0)

    @property
    def placed(self) -> bool:
        return None not in self.diagram.positions.values()

    def caption(self, name: str) -> str:
        """What the node shows."""
        return self.variables[name].label or name

    @property
    def labels(self) -> dict[str, str]:
        return {name: variable.label for name, variable in self.variables.items() if variable.label}

    def with_diagram(self, diagram: Diagram) -> "Document":
        """In place of the open one. It must draw the same variables; `edits.redrawn` allows others."""
        at = self.open_diagram
        return replace(self, diagrams=(*self.diagrams[:at], diagram, *self.diagrams[at + 1 :]))

    def with_question(self, question: StudyQuestion) -> "Document":
        """In place of the open one."""
        at = self.open_question
        return replace(self, questions=(*self.questions[:at], question, *self.questions[at + 1 :]))

    def for_analysis(self) -> "Document":
        """Without geometry and prose, so that it stays equal through a drag or a note."""
        variables = {
            name: revised(variable, notes="") if variable.notes else variable
            for name, variable in self.variables.items()
        }
        diagrams = tuple(diagram.without_drawing for diagram in self.diagrams)
        return replace(
            self, variables=variables, diagrams=diagrams, title="", notes="", lesson="", report_omits=()
        )

    def _repr_svg_(self) -> str:
        """Jupyter's hook. The formats build on this package, so they are looked up only now."""
        formats = import_module("dagstudio.formats")
        return str(formats.render(self, formats.FORMATS["svg"]).decode())
