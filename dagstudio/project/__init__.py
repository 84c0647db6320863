"""What is saved: a frozen document of variables, diagrams and questions, and edits from document to document."""

from dagstudio.project.diagram import DEFAULT_SCALE, Diagram, EdgeInfo
from dagstudio.project.model import Document
from dagstudio.project.point import Point
from dagstudio.project.question import StudyQuestion
from dagstudio.project.variable import Variable

__all__ = ["DEFAULT_SCALE", "Diagram", "Document", "EdgeInfo", "Point", "StudyQuestion", "Variable"]
