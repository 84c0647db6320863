"""The frozen document, and edits as functions from document to document."""

from dagstudio.project.model import DEFAULT_SCALE, Document, EdgeInfo, NodeInfo
from dagstudio.project.point import Point
from dagstudio.project.settings import Study

__all__ = ["DEFAULT_SCALE", "Document", "EdgeInfo", "NodeInfo", "Point", "Study"]
