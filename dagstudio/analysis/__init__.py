"""One object for a document and its open question. Every front end asks it, and it holds the only cache."""

from dagstudio.analysis.causal import CausalAnalysis
from dagstudio.analysis.study import Analysis

__all__ = ["Analysis", "CausalAnalysis"]
