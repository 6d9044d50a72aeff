"""Graphs of stages: editing, cooking, saving and upgrading them."""

from .graph import AnyStage, Graph, GraphError, Node, configured

__all__ = ["AnyStage", "Graph", "GraphError", "Node", "configured"]
