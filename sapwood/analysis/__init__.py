"""Measures of a plant, and the readouts, advice and charts that are made from them."""

from . import habit

__all__ = ["habit"]
