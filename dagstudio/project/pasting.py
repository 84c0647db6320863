"""Taking a piece out of a document, and putting one in."""

from collections.abc import Container
from dataclasses import replace

from dagstudio.graph import GraphType, Kind, Roles
from dagstudio.project import edits
from dagstudio.project.diagram import Diagram
from dagstudio.project.model import Document
from dagstudio.project.question import StudyQuestion


def excerpt(document: Document, names: Container[str]) -> Document:
    """These nodes, the edges among them and their roles, without the document's own notes and settings."""
    question = document.question
    diagram = Diagram(
        graph=document.diagram.graph, positions=document.diagram.positions, edges=document.edges
    )
    bare = Document(
        document.variables, (diagram,), (StudyQuestion(include=question.include, exclude=question.exclude),)
    )
    bare = edits.with_roles(bare, document.graph.roles)
    return edits.remove(bare, nodes={name for name in document.nodes if name not in names})


def as_copies(document: Document, piece: Document) -> Document:
    """The piece under names that the open diagram does not use. A copy has no column."""
    taken, names = {*document.variables, *piece.variables}, {}
    for name in sorted(piece.nodes & document.nodes):
        names[name] = edits.free_name(taken, name)
        taken.add(names[name])
    return edits.renamed(edits.update_variables(piece, names, columns=None), names)


def with_variables_of(document: Document, piece: Document) -> Document:
    """What the piece knows of its variables fills the gaps in what the document knows."""
    known = {
        name: edits.combined(document.variables[name], piece.variables[name])
        for name in piece.nodes & document.variables.keys()
    }
    return replace(
        document,
        variables={**document.variables, **known},
        tier_names={**piece.tier_names, **document.tier_names},
    )


def paste(document: Document, piece: Document) -> Document:
    """Variables of the same name are merged. Where both join a pair, the document's edge stays."""
    joined = {(frozenset((edge.tail, edge.head)), edge.kind is Kind.BIDIRECTED) for edge in document.edges}
    edges = {
        edge: info
        for edge, info in piece.edges.items()
        if (frozenset((edge.tail, edge.head)), edge.kind is Kind.BIDIRECTED) not in joined
    }
    keeps_type = piece.graph.type is GraphType.DAG and document.nodes
    result = edits.redrawn(
        document,
        {**piece.diagram.positions, **document.diagram.positions},
        {**document.edges, **edges},
        document.graph.type if keeps_type else piece.graph.type,
    )
    new = piece.nodes - document.nodes
    ours = document.graph.roles
    theirs = Roles(*(holders & new for holders in piece.graph.roles))
    roles = Roles(
        exposures=ours.exposures
        or piece.graph.roles.exposures - ours.outcomes,  # A copy is not a second exposure.
        outcomes=ours.outcomes or piece.graph.roles.outcomes - ours.exposures,
        adjusted=ours.adjusted | theirs.adjusted,
        latent=ours.latent | theirs.latent,
        selected=ours.selected | theirs.selected,
    )
    result = edits.with_roles(with_variables_of(result, piece), roles)
    return edits.pin(result, new & set(piece.question.include), new & set(piece.question.exclude))


def replaced_by(document: Document, piece: Document) -> Document:
    """All that model text says comes from the piece. The other versions, questions and settings stay."""
    old = document.diagram
    diagram = replace(
        piece.diagram, name=old.name, annotations=old.annotations, collapsed=old.collapsed, slides=old.slides
    )
    result = edits.with_diagrams(document, document.with_diagram(diagram).diagrams)
    question = result.question
    return edits.update_question(
        replace(
            edits.with_roles(result, piece.graph.roles),
            variables={**result.variables, **piece.variables},
            title=piece.title,
            notes=piece.notes,
            tier_names=piece.tier_names,
        ),
        include=tuple(sorted(set(question.include) - piece.nodes | set(piece.question.include))),
        exclude=tuple(sorted(set(question.exclude) - piece.nodes | set(piece.question.exclude))),
    )
