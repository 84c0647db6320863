"""The frozen document, and edits as functions from document to document."""

from dagstudio.document.model import DEFAULT_SCALE, Document, EdgeInfo, NodeInfo
from dagstudio.document.point import Point
from dagstudio.document.study import Study

__all__ = ["DEFAULT_SCALE", "Document", "EdgeInfo", "NodeInfo", "Point", "Study"]
