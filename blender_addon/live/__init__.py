"""Keeps plants up to date: hears of changes, and runs each cook from sources to output."""
